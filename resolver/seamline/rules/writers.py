"""Finding the entry points whose logs may hold a change to something that another entry point reads."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import firewall_query, query
from seamline.domain.dialects import dialect_of
from seamline.rules.callers import EntryPoint, callers, name_users, names_held
from seamline.rules.context import Project
from seamline.rules.definitions import mentions_any
from seamline.semantics.names import module_scope, resolve_import
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.semantics.users import Mention, mentions
from seamline.source import words
from seamline.source.paths import Language
from seamline.syntax import ir
from seamline.syntax.search import cached_by_node


@query
def units_mentioning(project: Project, language: Language, word: str) -> tuple[Mention, ...]:
    """Outside tests; with the callers of those that use the word on something that they are handed."""
    files = project.files.with_word(language, word, tests=False)
    return _with_callers(project, [found for file in files for found in mentions(project, file, word)], word)


def _with_callers(project: Project, units: list[Mention], member: str) -> tuple[Mention, ...]:
    """A helper that configures its parameter says nothing by itself: its callers know the object."""
    helpers = (EntryPoint(unit.file, unit.unit) for unit in units if _uses_on_parameter(project, unit, member))
    above = [Mention(user.file, user.unit, True) for helper in helpers for user in callers(project, helper, "")]
    return tuple(dict.fromkeys((*units, *above)))


@query
def _uses_on_parameter(project: Project, unit: Mention, member: str) -> bool:
    top = project.unit(unit.file, unit.unit)
    function = top.value if type(top) is ir.Assign else top
    if type(function) is not ir.Func or not function.params:
        return False
    given = {name.id for param in function.params for name in ir.bound_names(param.target)}
    chains = (ir.dotted(node) for node in ir.walk(function) if type(node) is ir.Member and node.name == member)
    return any(chain.partition(".")[0] in given for chain in chains)


@firewall_query
def assigners(project: Project, file: str, name: str) -> tuple[Mention, ...]:
    return tuple(Mention(file, key, True) for key, header in headers(project, file).items() if name in header.assigns)


@firewall_query
def assigning_methods(project: Project, file: str) -> dict[tuple[str, str], list[Anchor]]:
    """By class and field, leaving out constructors."""
    found: dict[tuple[str, str], list[Anchor]] = {}
    for header in headers(project, file).values():
        for name in header.assigns if header.owner and header.name != dialect_of(file).constructor else ():
            found.setdefault((header.owner, name), []).append(Anchor(file, header.key, 0))
    return found


def own_setters(project: Project, literal: Anchor, name: str) -> tuple[str, ...]:
    """The methods of a script's object literal that assign `this.name`."""
    return _setters_by_field(project, literal).get(name, ())


@query
def _setters_by_field(project: Project, literal: Anchor) -> dict[str, tuple[str, ...]]:
    header = headers(project, literal.file).get(literal.unit)
    written = project.node(literal) if header and header.assigns and header.mentions("this") else None
    found: dict[str, tuple[str, ...]] = {}
    for entry in written.entries if type(written) is ir.Fields else ():
        if type(entry) is ir.Entry and type(entry.key) is ir.Str and type(entry.value) is ir.Func:
            targets = (one.target for one in ir.walk(entry.value) if type(one) is ir.Assign)
            for name in {one.name for one in targets if type(one) is ir.Member and ir.dotted(one.obj) == "this"}:
                found[name] = (*found.get(name, ()), entry.key.value)
    return found


@query
def only_resets(project: Project, method: Anchor, name: str) -> bool:
    """Whether all that it assigns to the field are numbers, flags and blanks. It need not be run then."""
    nodes = ir.walk(project.unit(method.file, method.unit))
    stores = (one for one in nodes if type(one) is ir.Assign and _assigned_name(one.target) == name)
    return all(type(one.value) is ir.Lit or (type(one.value) is ir.Str and not one.value.value) for one in stores)


def outer_variables_set(function: ir.Func, file: str) -> list[str]:
    """The variables around a function that it assigns."""
    return _nonlocals(function) if dialect_of(file).explicit_self else _assigned_not_declared(function)


@cached_by_node
def _nonlocals(function: ir.Func) -> list[str]:
    statements = (one for one in ir.walk(function) if type(one) is ir.Other and one.kind == "nonlocal_statement")
    return sorted({ir.dotted(name) for one in statements for name in one.children})


@cached_by_node
def _assigned_not_declared(function: ir.Func) -> list[str]:
    nodes = ir.walk(function)
    assignments = [one for one in nodes if type(one) is ir.Assign]
    assigned = {name.id for one in assignments if not one.declares for name in ir.bound_names(one.target)}
    own = (
        [one for one in nodes if type(one) is ir.Param or (type(one) is ir.Assign and one.declares)] if assigned else []
    )
    return sorted(assigned.difference(name.id for one in own for name in ir.bound_names(one.target)))


def _assigned_name(target: ir.Node) -> str:
    return target.name if type(target) is ir.Member else ir.dotted(target)


@query
def member_assigners(project: Project, name: str, holder: EntryPoint | None) -> tuple[Mention, ...]:
    """The units of scripts that may assign this member of an object that `holder` made, or else of a library's."""
    files = project.files.with_word("typescript", words.assigned(name), tests=False)
    units = (
        [unit for file in files for unit in assigners(project, file, name)]
        if holder is None
        else _reaching(project, name, holder, files)
    )
    return _with_callers(project, [unit for unit in units if not _is_never_called(project, unit)], name)


def _reaching(project: Project, name: str, holder: EntryPoint, files: list[str]) -> list[Mention]:
    """The assigners that can get at the object: in the files that use it, and the functions that those import."""
    if not files:
        return []
    near = _files_using(project, holder).intersection(files)
    units = [unit for file in sorted(near) for unit in assigners(project, file, name)]
    helpers = (
        one
        for file in sorted(_files_imported_by_users(project, holder).intersection(files) - near)
        for one in assigners(project, file, name)
    )
    return units + [unit for unit in helpers if _uses_on_parameter(project, unit, name)]


@query
def _files_using(project: Project, holder: EntryPoint) -> frozenset[str]:
    """Those that name what the unit binds, a module-level value that is made from it, or a function that returns it."""
    units, seen = [holder], {holder}
    for unit in units:
        for name in names_held(project, unit):
            for user in name_users(project, name, False):
                if (entry := EntryPoint(user.file, user.unit)) not in seen:
                    seen.add(entry)
                    units += [entry] if _is_variable(project, entry) or _returns(project, entry, name.name) else []
    return frozenset(entry.file for entry in seen)


def _is_variable(project: Project, unit: EntryPoint) -> bool:
    if headers(project, unit.file)[unit.unit].kind != "statement":
        return False
    node = project.unit(unit.file, unit.unit)
    return type(node) is ir.Assign and not any(type(inner) is ir.Func for inner in ir.walk(node))


@query
def _returns(project: Project, unit: EntryPoint, name: str) -> bool:
    """The name's value, or what a call of it with no arguments gives: alone, or as a member of an object."""
    returned = (one.value for one in ir.walk(project.unit(unit.file, unit.unit)) if type(one) is ir.Return)
    for value in returned:
        entries = value.entries if type(value) is ir.Fields else ()
        for one in (value, *(entry.value for entry in entries if type(entry) is ir.Entry)):
            if ir.dotted(one.callee if type(one) is ir.Call and not one.args else one) == name:
                return True
    return False


@query
def _files_imported_by_users(project: Project, holder: EntryPoint) -> frozenset[str]:
    imports = (
        (file, one) for file in _files_using(project, holder) for one in module_scope(project, file).imports.values()
    )
    symbols = (resolve_import(project, file, imported) for file, imported in imports)
    return frozenset(symbol.file for symbol in symbols if type(symbol) is Declared)


def _is_never_called(project: Project, entry: Mention) -> bool:
    """A named setter that only tests use changes nothing. A default export may be a framework's to call."""
    header = headers(project, entry.file)[entry.unit]
    if header.kind != "function" or module_scope(project, entry.file).exports.get("default") == header.name:
        return False
    holders = project.files.with_word("typescript", header.name, tests=False)
    return holders == [entry.file] and set(mentions(project, entry.file, header.name)) <= {entry}


def uses_router_variable(project: Project, function: Anchor, server_words: tuple[str, ...]) -> bool:
    """Whether it names a module's variable that some function fills with a server, as in `app = express()`."""
    names = _router_variables(project, function.file, server_words)
    return bool(names) and mentions_any(project, function.file, function.unit, names)


@query
def _router_variables(project: Project, file: str, server_words: tuple[str, ...]) -> tuple[str, ...]:
    units = headers(project, file).values()
    variables = {name for one in units if one.kind == "statement" for name in one.binds}
    setters = (one for one in units if variables.intersection(one.assigns) and any(map(one.mentions, server_words)))
    return tuple(sorted(variables.intersection(name for one in setters for name in one.assigns)))


def is_reassigned(project: Project, symbol: Declared) -> bool:
    # In Svelte, markup and parents change a `let` with no assignment to show for it.
    node = project.unit(symbol.file, symbol.name) if symbol.file.endswith(".svelte") else None
    return (type(node) is ir.Assign and node.declares == "let") or bool(assigners(project, symbol.file, symbol.name))
