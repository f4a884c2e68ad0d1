"""The workspace's files, as the inputs of every query.

Start at `files.py`: each read there records a dependency, and each change invalidates one. `word_index.py` tells
which files hold an identifier without parsing any, which is why a first answer needs only a few files. `cache.py` is
the disk cache, and `stored_results.py` keeps queries' results in it from one command to the next.
"""

__all__: list[str] = []
