"""The code in the templates of Vue, Svelte and Angular components, as one unit of IR for each template.

Start at `parts.py`, which says what a template is made of; `vue.py`, `svelte.py` and `angular.py` find those parts,
and `lowering.py` turns them into IR.

All three are HTML with islands of code, and they are read as their own compilers read them: the islands are cut out
first, as code may hold `<` and quotes; HTML's grammar then finds the elements, and TypeScript's reads each island. So
a new kind of block or attribute in a framework costs one island at most, and never the rest of the file.
"""
