"""What a name can stand for."""

from __future__ import annotations

from msgspec import Struct


class Declared(Struct, frozen=True, gc=False, order=True):
    """A name that a module of the workspace binds."""

    file: str
    name: str


class ModuleSymbol(Struct, frozen=True, gc=False):
    """A file, or a folder that is a package with no file of its own. `dotted` is how Python imports it."""

    file: str
    dotted: str = ""


class Foreign(Struct, frozen=True, gc=False):
    """Something outside the workspace, by its import path: `fastapi.APIRouter`, `axios`, `ky.create`."""

    path: str


Symbol = Declared | ModuleSymbol | Foreign
