"""JPQL and HQL. They name entities and associations, not tables, so sqlglot cannot read them."""

from __future__ import annotations

import re

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.frames import Mode
from seamline.domain.texts import Flat, as_text, is_hole
from seamline.domain.values import Class, Piece, Value, literal, present
from seamline.libraries.orms.jpa_entities import entity_named, target_of
from seamline.libraries.orms.jpa_uses import compare_path, join_path, load, use
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import annotation, classes_in, real_files
from seamline.rules.queries import lose_tables
from seamline.syntax import ir

_INERT = re.compile(r"'[^']*'|[:?]#\{[^}]{0,1000}\}|:\w+|\b(?:extract|trim|substring)\s*\([^()]*\)", re.IGNORECASE)
_SOURCE = re.compile(
    r"(?:\b(?P<word>update(?:\s+(?:from|versioned))?|delete\s+from|delete|insert\s+into|from|join(?:\s+fetch)?)\s|,)\s*(?P<path>[^\s,()]+)"
    r"(?=\s+(?:as\s+)?(?P<alias>\w+))?",
    re.IGNORECASE,
)
_SELECTS = re.compile(r"\s*select\s", re.IGNORECASE)
_ONE_SELECTED = re.compile(r"\s*select\s+(?:distinct\s+)?([\w.]+)\s+from\s", re.IGNORECASE)
_PATH = re.compile(r"\b\w+(?:\.\w+)+")
_NAMED = {"NamedQuery": False, "NamedNativeQuery": True}


def run_jpql(call: Call, statement: Value, own: Class | None = None) -> Class | None:
    """Records the uses, and returns the entity that is selected. `own` is what `#{#entityName}` stands for."""
    first = None
    for one in map(as_text, present(statement)):
        at = next((part.at for part in one.parts if type(part) is Piece and part.at), call.at)
        written = Flat(one).string.replace("#{#entityName}", call.run.info(own).name if own else "")
        written = _INERT.sub("0", written)
        aliases: dict[str, Class] = {}
        named: list[Class] = []
        for source in _SOURCE.finditer(written):
            word, (head, *path) = (source["word"] or "").lower(), source["path"].split(".")
            entity = (
                entity_named(call.run.project, [head, *path][-1].rpartition("$")[2], at.file)
                if head not in aliases
                else None
            )
            if entity and (word or named):
                named.append(entity)
                if word.startswith(("update", "delete", "insert")):
                    use(call, entity, "write", f"JPQL changes `{source['path']}`", at)
                elif call.run.mode is Mode.SUMMARY:
                    load(call, entity, f"JPQL names `{source['path']}`", at)
            elif word and head in aliases:
                entity = join_path(call, aliases[head], path, f"JPQL joins `{source['path']}`", at)
            elif word and any(map(is_hole, source["path"])):
                lose_tables(call, "JPQL whose entity could not be evaluated")
            if entity and source["alias"]:
                aliases[source["alias"]] = entity
        for head, *path in (found.split(".") for found in _PATH.findall(written)):
            why = f"JPQL reads `{head}.{'.'.join(path)}`"
            if head in aliases:
                compare_path(call, aliases[head], path, why, at)
            elif len(named) == 1:  # HQL lets the attributes of a single root go unqualified
                compare_path(call, named[0], [head, *path], why, at)
        if not named:
            lose_tables(call, "JPQL that names no known entity")
        selected = _selected(call, written, aliases, at) if _SELECTS.match(written) else next(iter(named), None)
        first = first or selected
    return first


def _selected(call: Call, written: str, aliases: dict[str, Class], at: Anchor) -> Class | None:
    """Selecting an association joins it, though comparing it would not."""
    chosen = _ONE_SELECTED.match(written)
    head, *path = chosen[1].split(".") if chosen else [""]
    if head not in aliases:
        return None
    ends_in_entity = target_of(call.run.project, aliases[head], path) is not None
    return (
        join_path(call, aliases[head], path, f"JPQL selects `{'.'.join((head, *path))}`", at)
        if ends_in_entity
        else None
    )


def run_named(call: Call, name: str) -> bool:
    """Whether a query of this name is declared."""
    found = _named_queries(call.run.project).get(name)
    if found and found[1]:
        run_sql(call, found[0])
    elif found:
        run_jpql(call, found[0])
    return found is not None


@query
def _named_queries(project: Project) -> dict[str, tuple[Value, bool]]:
    """Each one's text, and whether that is SQL."""
    found = {}
    for cls in (cls for file in real_files(project, "java", *_NAMED) for cls in classes_in(project, file)):
        run = project.inspector(cls.at)
        for node in (node for written in run.info(cls).node.decorators for node in ir.walk(written)):
            if type(node) is ir.Call and (kind := ir.dotted(node.callee).rpartition(".")[2]) in _NAMED:
                given = annotation(run, node, run.class_frame(cls))
                found[literal(given.argument(None, "name")) or ""] = (given.argument(None, "query"), _NAMED[kind])
    return found
