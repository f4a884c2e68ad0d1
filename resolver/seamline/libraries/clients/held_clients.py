"""The Python code that uses a client which was made elsewhere: in a field, at a module's top, or by a function.

Such code names no library, so the search for requests would not start there.
"""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.values import RUNTIME, Class, Function, Handle, Instance, Seq, Value, present
from seamline.libraries.clients import aiohttp_client, python_http, python_small_clients, python_urllib
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers
from seamline.rules.context import Context, Project
from seamline.rules.declarations import real_files, with_subclasses
from seamline.rules.definitions import definition_at, mentions_any
from seamline.rules.library import Library
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.semantics.users import all_imports, imports_word, mentions
from seamline.source.paths import Language
from seamline.source.stored_results import rechecked_query, stored
from seamline.syntax import ir

library = Library("python")
_PACKAGES = ("requests", "niquests", "requests_cache", "requests_toolbelt", "httpx", "aiohttp", "urllib3", "httplib2")
_CLASS_NAMES = (
    *("Session", "session", "AsyncSession", "CachedSession", "BaseUrlSession", "Client", "AsyncClient"),
    *("ClientSession", "PoolManager", "ProxyManager", "HTTPConnectionPool", "HTTPSConnectionPool", "Http"),
)
_KINDS = (
    *python_http.CLIENTS,
    aiohttp_client.SESSION,
    python_urllib.MANAGER,
    python_urllib.CONNECTION,
    python_small_clients.HTTP,
)
_SAYING_NOTHING = frozenset({"Any", "object"})
_ENTERING = ("__enter__", "__aenter__")  # `with` calls them, and names neither
_ITSELF = ""  # in the place of a member's name: the unit's own value, or what it returns


@library.senders
def users_of_held_clients(project: Project) -> Iterator[Anchor]:
    return (Anchor(one.file, one.unit, 0) for one in _users(project, "python"))


@rechecked_query(grouped_by=0)
@stored
def _users(project: Project, language: Language) -> tuple[EntryPoint, ...]:
    """A user may hand the client on in its turn."""
    holders, users = list(_makers(project, language)), dict[EntryPoint, None]()
    for holder in holders:  # the list grows
        for member in _places_of_client(project, holder):
            found = _readers(project, holder, member) if member else callers(project, holder, "")
            new = [one for one in dict.fromkeys(found) if one not in users]
            users.update(dict.fromkeys(new))
            holders += new
    return tuple(users)


def _readers(project: Project, holder: EntryPoint, member: str) -> Iterator[EntryPoint]:
    """The units that mention a member: in its class's family, or beside a use of the class or its instance."""
    cls = Class(Anchor(holder.file, headers(project, holder.file)[holder.unit].owner or holder.unit, 0))
    run = project.inspector(cls.at)
    for at in sorted({above.at for one in with_subclasses(project, [cls]) for above in run.info(one).lineage}):
        units = (one.unit for one in mentions(project, at.file, member))
        yield from (EntryPoint(at.file, unit) for unit in units if unit.startswith(at.unit + "."))
    users = callers(project, EntryPoint(cls.at.file, cls.at.unit), "")
    statements = (one for one in users if headers(project, one.file)[one.unit].kind == "statement")
    for one in (*users, *(user for statement in statements for user in callers(project, statement, ""))):
        if member in _ENTERING or mentions_any(project, one.file, one.unit, (member,)):
            yield one


def _makers(project: Project, language: Language) -> Iterator[EntryPoint]:
    """The units that name a client's class, in the files that import its package."""
    files = (
        file
        for package in _PACKAGES
        for file in real_files(project, language, package)
        if imports_word(project, file, package)
    )
    for file in dict.fromkeys(files):
        units = (one for one in headers(project, file).values() if one.kind != "imports")
        names = {*_CLASS_NAMES, *(one.local for one in all_imports(project, file) if one.name in _CLASS_NAMES)}
        yield from (EntryPoint(file, one.key) for one in units if any(map(one.mentions, names)))


@query
@stored
def _places_of_client(project: Project, entry: EntryPoint) -> tuple[str, ...]:
    """Where a unit leaves a client: in these members of its object, or in itself."""
    try:
        return _evaluated_places(project, entry)
    except Exception:  # the unit and its users are then searched, and that run reports the fault
        if isinstance(project, Analysis) and project.strict:
            raise
        return (_ITSELF,)


def _evaluated_places(project: Project, entry: EntryPoint) -> tuple[str, ...]:
    header, node = headers(project, entry.file)[entry.unit], project.unit(entry.file, entry.unit)
    run, defined = project.inspector(Anchor(entry.file, entry.unit, 0)), definition_at(project, entry.file, entry.unit)
    if type(defined) is Class and type(node) is ir.ClassDef:
        declared = tuple(ir.dotted(one.target) for one in node.members if type(one) is ir.Assign)
        is_subclass = any(base in _KINDS for base in run.info(defined).externals)
        return _fields_with_client(run, defined, declared) + (_ITSELF,) * is_subclass
    if type(defined) is Function:
        fields = _fields_with_client(run, defined.owner, header.assigns) if defined.owner else ()
        return fields + (header.name if defined.owner else _ITSELF,) * _gives_client(run, defined)
    values = (project.name_value(Declared(entry.file, name)) for name in header.binds)
    return (_ITSELF,) * any(_is_client(run, value) for value in values)


def _fields_with_client(run: Context, cls: Class, names: tuple[str, ...]) -> tuple[str, ...]:
    instance = run.instance_of(cls)
    return tuple(name for name in names if _is_client(run, run.member(instance, name)))


def _gives_client(run: Context, function: Function) -> bool:
    """Running a function is costly. A declared result is taken at its word, unless it says nothing."""
    node, frame = run.node_of(function), run.frame_at(function.at)
    declared = run.typed(RUNTIME, node.returns, frame)
    if node.returns and not _SAYING_NOTHING.intersection(map(ir.dotted, ir.walk(node.returns))):
        return _is_client(run, declared)
    gives_any = any(isinstance(one, ir.Return | ir.Yield) and one.value for one in ir.walk(node))
    return gives_any and _is_client(run, run.call(run.bound(function), rest=RUNTIME))


def _is_client(run: Context, value: Value) -> bool:
    """A generator gives it by yielding."""
    given = (item for one in present(run.refine(value)) for item in (one.every if type(one) is Seq else (one,)))
    return any(kind in _KINDS for item in given for one in present(item) for kind in _kinds_of(run, one))


def _kinds_of(run: Context, value: Value) -> tuple[str, ...]:
    return (value.kind,) if type(value) is Handle else run.info(value.cls).externals if type(value) is Instance else ()
