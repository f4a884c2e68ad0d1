"""What the clients share that are set up in one place, by a provider or a call, and used through hooks elsewhere."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TypeVar

from seamline.domain.facts import Fact
from seamline.domain.values import Value
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.semantics.script_modules import manifest, package_folder
from seamline.source.formats import table
from seamline.source.paths import folder_of


class SetUp(Fact, frozen=True):
    """Code in `file` gives `value` to a library, for all its hooks."""

    file: str
    value: Value


SomeSetUp = TypeVar("SomeSetUp", bound=SetUp)


def set_up(call: Call, kind: type[SomeSetUp], word: str) -> Sequence[SomeSetUp]:
    """Those of the calling package, if it has any. A shared package is served by all."""
    project, facts = call.run.project, call.run.effects(kind, word)
    package = package_folder(project, folder_of(call.run.entry.file)) if facts else ""
    return [fact for fact in facts if package_folder(project, folder_of(fact.file)) == package] or facts


def major_version(project: Project, file: str, package: str) -> int | None:
    """As the nearest manifest that names the package declares it."""
    manifests = (manifest(project, folder) for folder in project.files.folders_above(file))
    groups = (table(one, group) for one in manifests for group in ("dependencies", "devDependencies"))
    found = re.match(r"[~^=]?(\d+)", next((str(group[package]) for group in groups if package in group), ""))
    return int(found[1]) if found else None
