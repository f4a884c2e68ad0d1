"""MyBatis: the SQL of a mapper's method, from its annotation or from an XML mapper."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from seamline.binding.java.names import file_scope
from seamline.evaluation.declarations import header_frame
from seamline.evaluation.library import ABSTRACT, Analysis, Call, Library
from seamline.evaluation.machine import Mode
from seamline.evaluation.texts import interleaved
from seamline.evaluation.values import Class, Function, Instance, Value, items, literal, text
from seamline.graph.anchors import Anchor
from seamline.libraries.orms.jpa_uses import classes_of, refuse
from seamline.libraries.orms.sql import run_sql, tables_in
from seamline.libraries.wiring.java_annotations import find
from seamline.memo import query
from seamline.syntax import ir

library = Library("java")

_KINDS = ("Select", "Insert", "Update", "Delete")
_ANNOTATIONS = tuple(f"org.apache.ibatis.annotations.{kind}" for kind in _KINDS)
_PROVIDERS = tuple(f"{path}Provider" for path in _ANNOTATIONS)
_SESSIONS = ("org.apache.ibatis.session.SqlSession", "org.mybatis.spring.SqlSessionTemplate")
_NAMESPACE = re.compile(rb"<mapper\s+namespace\s*=\s*[\"']([^\"']+)")
_MAX_DEPTH = 24
_MAX_PARTS = 5_000  # includes can multiply
_MAX_CHOICES = 8

library.declare(*_ANNOTATIONS, *_PROVIDERS)


@query
def _mapper_files(analysis: Analysis) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for file in analysis.files.matching(r"\.xml$"):
        if not analysis.files.is_test(file) and (namespace := _NAMESPACE.search(analysis.files.text(file) or b"")):
            found.setdefault(namespace[1].decode(), []).append(file)
    return found


@query
def _elements(analysis: Analysis, file: str) -> dict[tuple[str, str], list[tuple[Element, Anchor]]]:
    """By tag and id, one for each `databaseId`. All statements have the tag `select` here."""
    written = (analysis.files.text(file) or b"").decode()
    analysis.files.skipped.pop(file, None)
    try:
        mapper = fromstring(written)
    except ParseError as error:
        analysis.files.skipped[file] = f"not readable as a MyBatis mapper: {error}"
        return {}
    found: dict[tuple[str, str], list[tuple[Element, Anchor]]] = {}
    for element in mapper:
        name, tag = element.get("id", ""), "select" if element.tag.title() in _KINDS else element.tag
        opening = re.search(rf"<{re.escape(element.tag)}\s[^>]*?\bid\s*=\s*[\"']{re.escape(name)}[\"']", written)
        at = Anchor.in_text(file, written.count("\n", 0, opening.start() if opening else 0))
        found.setdefault((tag, name), []).append((element, at))
    return found


def _lookup(analysis: Analysis, tag: str, namespace: str, name: str) -> Iterator[tuple[Element, Anchor, str]]:
    """A name is local to its namespace unless it is qualified."""
    for home, local in ((namespace, name), name.rpartition(".")[::2]):
        for file in _mapper_files(analysis).get(home, ()):
            for found in _elements(analysis, file).get((tag, local), ()):
                yield *found, home


class _Rendering:
    """One way that dynamic SQL can come out: with every `if` or none, and the nth arm of each `choose`."""

    def __init__(self, analysis: Analysis, *, conditionals: bool, choice: int) -> None:
        self.analysis, self.conditionals, self.choice = analysis, conditionals, choice
        self.parts = self.most_choices = 0

    def body(self, element: Element, namespace: str, depth: int = 0) -> str:
        inner = (f" {self._tag(child, namespace, depth + 1)} {child.tail or ''}" for child in element)
        return (element.text or "") + "".join(inner)

    def _tag(self, element: Element, namespace: str, depth: int) -> str:
        self.parts += 1
        tag, get = element.tag, element.get
        if depth > _MAX_DEPTH or self.parts > _MAX_PARTS or tag in ("bind", "selectKey"):
            return ""
        if tag == "include":
            found = next(_lookup(self.analysis, "sql", namespace, get("refid", "")), None)
            included = self.body(found[0], found[2], depth) if found else "${missing}"
            for given in element:
                included = included.replace(f"${{{given.get('name')}}}", given.get("value", ""))
            return included
        if tag == "choose":
            self.most_choices = max(self.most_choices, len(element))
            return self.body(element[min(self.choice, len(element) - 1)], namespace, depth) if len(element) else ""
        if tag == "if" and not self.conditionals:
            return ""
        inner = self.body(element, namespace, depth).strip()
        if tag == "foreach":
            return f"{get('open', '')} {inner} {get('close', '')}"
        if tag == "where":
            return _trimmed(inner, "where", "", "and|or", "") if inner else ""
        if tag == "set":
            return _trimmed(inner or "a = 0", "set", "", ",", ",")
        if tag == "trim" and inner:
            return _trimmed(
                inner, *(get(key, "") for key in ("prefix", "suffix", "prefixOverrides", "suffixOverrides"))
            )
        return inner


def _trimmed(sql: str, prefix: str, suffix: str, leading: str, trailing: str) -> str:
    def any_of(words: str) -> str:
        found = [word.strip() for word in words.split("|") if word.strip()]
        return "|".join(re.escape(word) + r"\b" * word.isalpha() for word in found) or "(?!)"

    return f"{prefix} {re.sub(f'(?i)^({any_of(leading)})|({any_of(trailing)})$', '', sql)} {suffix}"


def _run_element(call: Call, element: Element, at: Anchor, namespace: str) -> None:
    choice, choices = 0, 1
    while choice < min(choices, _MAX_CHOICES):
        for conditionals in (True, False):  # conditions that exclude each other may not parse together
            rendering = _Rendering(call.run.analysis, conditionals=conditionals, choice=choice)
            sql = rendering.body(element, namespace)
            if tables_in(sql):
                break
        run_sql(call, text(sql, at))
        choice, choices = choice + 1, max(choices, rendering.most_choices)


def _run_statement(call: Call, namespace: str, name: str) -> bool:
    """With the selects that its result map nests."""
    analysis = call.run.analysis
    pending = list(_lookup(analysis, "select", namespace, name))
    for element, at, home in pending:  # the list may grow
        if element.tag != "resultMap":
            for statement in (element, *element.findall("selectKey")):
                _run_element(call, statement, at, home)
        for inner in element.iter():
            for key, tag in (("resultMap", "resultMap"), ("extends", "resultMap"), ("select", "select")):
                named = _lookup(analysis, tag, home, inner.get(key, "")) if key in inner.attrib else ()
                pending += [one for one in named if one not in pending]
    return bool(pending)


@library.function(ABSTRACT)
def mapper_method(call: Call) -> None:
    run, method, this = call.run, call.argument(0), call.this
    if run.mode is not Mode.SUMMARY or type(method) is not Function or type(this) is not Instance:
        return
    if found := find(run, method, *_ANNOTATIONS):
        _run_annotation(call, interleaved(items(found.argument(0, "value")), text(" ")), found.at)
        _run_nested(call, method.owner or this.cls, method)
    elif find(run, method, *_PROVIDERS):
        refuse(call, "SQL that a MyBatis provider builds")
    elif (name := run.node_of(method).name) and _mapper_files(run.analysis):
        for cls in run.info(this.cls).lineage:
            if _run_statement(call, _namespace(run.analysis, cls), name.id):
                return


def _run_nested(call: Call, owner: Class, method: Function) -> None:
    """The selects that `@One` and `@Many` name: methods of the same mapper, or statements in XML."""
    run, pending, namespace = call.run, [method], _namespace(call.run.analysis, owner)
    for outer in pending:  # the list may grow
        for node in (node for written in run.node_of(outer).decorators for node in ir.walk(written)):
            if type(node) is not ir.Keyword or node.name != "select":
                continue
            name = literal(run.evaluate(node.value, header_frame(run, outer))) or ""
            if _run_statement(call, namespace, name):
                continue
            for own, inner in run.methods(owner):
                is_named = name in (own, f"{namespace}.{own}") and inner not in pending
                if is_named and (found := find(run, inner, *_ANNOTATIONS)):
                    _run_annotation(call, interleaved(items(found.argument(0, "value")), text(" ")), found.at)
                    pending.append(inner)


def _namespace(analysis: Analysis, mapper: Class) -> str:
    return f"{file_scope(analysis, mapper.at.file).package}.{mapper.at.unit}".lstrip(".")


def _run_annotation(call: Call, statement: Value, at: Anchor) -> None:
    written = (literal(statement) or "").strip()
    if not written.startswith("<script>"):
        run_sql(call, statement)
        return
    try:
        _run_element(call, fromstring(written), at, "")
    except ParseError as error:
        refuse(call, f"a MyBatis script that is not XML: {error}")


@library.method(_SESSIONS, "selectOne", "selectList", "selectMap", "selectCursor", "insert", "update", "delete")
def session_statement(call: Call) -> None:
    if call.run.mode is Mode.SUMMARY and not _run_statement(call, "", literal(call.argument(0)) or ""):
        refuse(call, "a MyBatis statement that was not found")


@library.method(_SESSIONS, "getMapper")
def get_mapper(call: Call) -> Value | None:
    return next((call.run.instance_of(cls) for cls in classes_of(call, call.argument(0))), None)
