"""The users of a client whose calls show neither the text of a path nor any word of its library."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.domain.values import Handle, present
from seamline.rules.callers import EntryPoint, name_users, names_held
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.semantics.users import mentions_of_imported


def users_of_made(project: Project, maker: str, kind: str) -> Iterator[Anchor]:
    """The units of scripts that mention `maker`, or a module-level name that holds a handle of this kind."""
    units = [
        EntryPoint(mention.file, mention.unit)
        for file in real_files(project, "typescript", maker)
        for mention in mentions_of_imported(project, file, maker)
    ]
    seen = set(units)
    for unit in units:  # the list grows
        yield Anchor(unit.file, unit.unit, 0)
        for name in names_held(project, unit):
            if any(type(one) is Handle and one.kind == kind for one in present(project.name_value(name))):
                users = dict.fromkeys(EntryPoint(one.file, one.unit) for one in name_users(project, name, False))
                units += [user for user in users if user not in seen]
                seen.update(users)
