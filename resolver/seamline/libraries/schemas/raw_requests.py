"""What Python code reads from a request behind its framework's back."""

from __future__ import annotations

from seamline.base.memo import query
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.semantics.users import nodes_mentioning
from seamline.syntax import ir


@query
def keys_looked_up(project: Project, member: str) -> tuple[str, ...]:
    """The keys that any code looks up in this member of a request, as middleware does for all routes."""
    names = set()
    for file in real_files(project, "python", member):
        for node in nodes_mentioning(project, file, member):
            match node:
                case (
                    ir.Index(obj=ir.Member(name=holder), key=ir.Str(value=name))
                    | ir.Call(callee=ir.Member(obj=ir.Member(name=holder)), args=(ir.Str(value=name), *_))
                ) if holder == member:
                    names.add(name)
    return tuple(sorted(names))
