"""Finds the library modules: any module below this package that has a `library`."""

from __future__ import annotations

import importlib
import pkgutil
from functools import cache

import seamline.libraries
from seamline.rules.analysis import Rules
from seamline.rules.library import Library

_SCHEMAS = "seamline.libraries.schemas."


@cache
def all_rules() -> Rules:
    names = [module.name for module in pkgutil.walk_packages(seamline.libraries.__path__, "seamline.libraries.")]
    ordinary = _libraries([name for name in names if not name.startswith(_SCHEMAS)])
    return Rules(ordinary, lambda: _libraries([name for name in names if name.startswith(_SCHEMAS)]))


def _libraries(module_names: list[str]) -> list[Library]:
    modules = map(importlib.import_module, sorted(module_names))
    libraries = {id(one): one for module in modules if isinstance(one := getattr(module, "library", None), Library)}
    return list(libraries.values())
