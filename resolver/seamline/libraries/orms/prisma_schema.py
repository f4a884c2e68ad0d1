"""Prisma's schema files: models, their tables and their relations."""

from __future__ import annotations

import re

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.libraries.proxies.config_scripts import files_named
from seamline.rules.context import Project
from seamline.source.paths import shared_depth

_BLOCK = re.compile(r"\s*(?:model|view)\s+(\w+)\s*\{")
_FIELD = re.compile(r"\s*(\w+)\s+(\w+)")
_RELATION_NAME = re.compile(r'@relation\((?:\s*|.{0,1000}\bname\s*:\s*)"([^"]*)"')
_MAP = re.compile(r'\s*@@map\(\s*(?:name\s*:\s*)?"([^"]*)"')
_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//.*|/\*[\s\S]*?(?:\*/|\Z)')


class Side(Struct, frozen=True):
    """How a field would take part in a relation. `name` tells apart several relations between two models."""

    is_list: bool
    holds_key: bool
    name: str


class Relation(Struct, frozen=True):
    """`link` is the table that Prisma adds between two lists. With `holds_key`, the near table has the foreign key."""

    target: SchemaModel
    holds_key: bool
    link: str | None


class SchemaModel(Struct, frozen=True):
    """`fields` maps each name to its type's."""

    name: str
    table: str
    at: Anchor
    fields: dict[str, str]
    sides: dict[str, Side] = {}


@query
def schema_models(project: Project) -> dict[str, tuple[SchemaModel, ...]]:
    """By the name of the client's property. Several schemas may each have a model of one name."""
    found: dict[str, tuple[SchemaModel, ...]] = {}
    for file in files_named(project, r"\.prisma$"):
        for model in _models_in((project.files.text(file) or b"").decode(), file):
            found[_property(model.name)] = (*found.get(_property(model.name), ()), model)
    return found


@query
def model_named(project: Project, name: str, near: str) -> SchemaModel | None:
    """By its own name or its property's, in the schema nearest to a file."""
    candidates = schema_models(project).get(_property(name), ())
    return max(candidates, key=lambda model: (model.at.file == near, shared_depth(model.at.file, near)), default=None)


def relation_of(project: Project, model: SchemaModel, field: str) -> Relation | None:
    target = model_named(project, model.fields[field], model.at.file) if field in model.fields else None
    if target is None or target.name != model.fields[field]:
        return None
    near = model.sides[field]
    opposite = (name for name, kind in target.fields.items() if kind == model.name and (target, name) != (model, field))
    is_linked = near.is_list and any(target.sides[name] == near for name in opposite)
    link = "_" + (near.name or "To".join(sorted((model.name, target.name)))) if is_linked else None
    return Relation(target, near.holds_key, link)


def _property(name: str) -> str:
    return name[:1].lower() + name[1:]


def _models_in(schema: str, file: str) -> list[SchemaModel]:
    found: list[SchemaModel] = []
    is_open = False
    bare = _COMMENT.sub(lambda one: one[1] or "\n" * one[0].count("\n"), schema)
    for number, line in enumerate(bare.split("\n")):
        if block := _BLOCK.match(line):
            found.append(SchemaModel(block[1], block[1], Anchor.in_text(file, number), {}))
            is_open = True
        elif line.lstrip().startswith("}"):
            is_open = False
        elif is_open and (mapped := _MAP.match(line)):
            found[-1] = replace(found[-1], table=mapped[1])
        elif is_open and (field := _FIELD.match(line)):
            found[-1].fields[field[1]] = field[2]
            named, rest = _RELATION_NAME.search(line), line[field.end() :]
            found[-1].sides[field[1]] = Side(rest.startswith("[]"), "fields" in rest, named[1] if named else "")
    return found
