"""MyBatis: the SQL of a mapper's method, from its annotation or from an XML mapper."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.domain.frames import Mode
from seamline.domain.texts import interleaved
from seamline.domain.values import Class, Function, Instance, Value, items, literal, literals, text
from seamline.libraries.orms.jpa_uses import classes_of
from seamline.libraries.orms.mybatis_xml import KINDS, lookup, mapper_files, renderings
from seamline.libraries.orms.sql import run_sql
from seamline.libraries.wiring.java_annotations import find
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import classes_in, header_frame, real_files
from seamline.rules.library import ABSTRACT, Library
from seamline.rules.queries import lose_tables
from seamline.semantics.java.names import file_scope
from seamline.syntax import ir

library = Library("java")

_PACKAGE = "org.apache.ibatis.annotations"
_ANNOTATIONS = tuple(f"{_PACKAGE}.{kind}" for kind in KINDS)
_PROVIDERS = tuple(f"{path}Provider" for path in _ANNOTATIONS)
_SELECT_KEY, _RESULTS, _RESULT_MAP = (f"{_PACKAGE}.{name}" for name in ("SelectKey", "Results", "ResultMap"))
_SESSIONS = ("org.apache.ibatis.session.SqlSession", "org.mybatis.spring.SqlSessionTemplate")

_REFERRING = {"resultMap": "resultMap", "extends": "resultMap", "select": "select"}  # by attribute, the tag named

library.declare(*_ANNOTATIONS, *_PROVIDERS, _SELECT_KEY, _RESULTS, _RESULT_MAP)


class _Reference(Struct, frozen=True):
    """To a statement, whose tag is `select` whatever its kind, or to a result map. `home` is where it is written."""

    tag: str
    home: str
    name: str


@library.function(ABSTRACT)
def mapper_method(call: Call) -> None:
    run, method, this = call.run, call.argument(0), call.this
    if run.mode is not Mode.SUMMARY or type(method) is not Function or type(this) is not Instance:
        return
    if find(run, method, *_ANNOTATIONS, *_PROVIDERS):
        _follow(call, _run_annotated(call, method, _namespace(run.project, method.owner or this.cls)))
    elif (name := run.node_of(method).name) and mapper_files(run.project):
        own = (_Reference("select", _namespace(run.project, cls), name.id) for cls in run.info(this.cls).lineage)
        _follow(call, [one for one in own if any(lookup(run.project, one.tag, one.home, one.name))][:1])


def _follow(call: Call, references: list[_Reference]) -> bool:
    """Runs the statements, and the selects that their result maps nest. Returns whether any was found."""
    run, is_found = call.run, False
    for reference in references:  # the list may grow
        further: list[_Reference] = []
        for element, at, home in lookup(run.project, reference.tag, reference.home, reference.name):
            is_found = True
            further += _run_element(call, element, at, home)
        for method, home in _annotated(run, reference):
            is_found = True
            further += _run_annotated(call, method, home) if reference.tag == "select" else _nested(run, method, home)
        references += [one for one in dict.fromkeys(further) if one not in references]
    return is_found


def _run_element(call: Call, element: Element, at: Anchor, home: str) -> list[_Reference]:
    for statement in (element, *element.findall("selectKey")) if element.tag != "resultMap" else ():
        for sql in renderings(call.run.project, statement, home):
            run_sql(call, text(sql, at))
    return [
        _Reference(tag, home, name.strip())
        for inner in element.iter()
        for attribute, tag in _REFERRING.items()
        for name in filter(None, inner.get(attribute, "").split(","))
    ]


def _annotated(run: Context, reference: _Reference) -> Iterator[tuple[Function, str]]:
    """The methods whose annotations declare it, each with its namespace."""
    package, _, local = reference.name.rpartition(".")
    home = package or reference.home
    files = set(real_files(run.project, "java", "ibatis"))
    for file in filter(files.__contains__, real_files(run.project, "java", home.rpartition(".")[2]) if files else ()):
        for cls in (one for one in classes_in(run.project, file) if _namespace(run.project, one) == home):
            for name, method in run.methods(cls):
                if reference.tag == "select":
                    is_meant = name == local and find(run, method, *_ANNOTATIONS, *_PROVIDERS) is not None
                else:
                    results = find(run, method, _RESULTS)
                    is_meant = results is not None and literal(results.argument(None, "id")) == local
                if is_meant:
                    yield method, home


def _run_annotated(call: Call, method: Function, home: str) -> list[_Reference]:
    run = call.run
    if find(run, method, *_PROVIDERS):
        lose_tables(call, "SQL that a MyBatis provider builds")
    for found in filter(None, (find(run, method, *_ANNOTATIONS), find(run, method, _SELECT_KEY))):
        statement = interleaved(items(found.argument(0, "value", "statement")), text(" "))
        written = (literal(statement) or "").strip()
        if not written.startswith("<script>"):
            run_sql(call, statement)
            continue
        try:
            _run_element(call, fromstring(written), found.at, home)
        except ParseError as error:
            lose_tables(call, f"a MyBatis script that is not XML: {error}")
    shared = find(run, method, _RESULT_MAP)
    maps = literals(shared.argument(0, "value")) if shared else []
    return [*(_Reference("resultMap", home, name) for name in maps), *_nested(run, method, home)]


def _nested(run: Context, method: Function, home: str) -> list[_Reference]:
    """What `@One` and `@Many` name."""
    nodes = (node for written in run.node_of(method).decorators for node in ir.walk(written))
    return [
        _Reference(_REFERRING[node.name], home, name)
        for node in nodes
        if type(node) is ir.Keyword and node.name in _REFERRING
        for name in literals(run.evaluate(node.value, header_frame(run, method)))
    ]


def _namespace(project: Project, mapper: Class) -> str:
    return f"{file_scope(project, mapper.at.file).package}.{mapper.at.unit}".lstrip(".")


@library.method(_SESSIONS, "selectOne", "selectList", "selectMap", "selectCursor", "insert", "update", "delete")
def session_statement(call: Call) -> None:
    if call.run.mode is Mode.SUMMARY and not _follow(call, [_Reference("select", "", literal(call.argument(0)) or "")]):
        lose_tables(call, "a MyBatis statement that was not found")


@library.method(_SESSIONS, "getMapper")
def get_mapper(call: Call) -> Value | None:
    return next((call.run.instance_of(cls) for cls in classes_of(call, call.argument(0))), None)
