"""Finds the library modules: any module below this package that has a `library`."""

from __future__ import annotations

import importlib
import pkgutil
from functools import cache

import seamline.libraries
from seamline.rules.analysis import Rules
from seamline.rules.library import Library


@cache
def all_rules() -> Rules:
    names = [module.name for module in pkgutil.walk_packages(seamline.libraries.__path__, "seamline.libraries.")]
    modules = map(importlib.import_module, sorted(names))
    libraries = {id(one): one for module in modules if isinstance(one := getattr(module, "library", None), Library)}
    return Rules(list(libraries.values()))
