"""NestJS's injector: providers, tokens and `@Inject`."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import Injection
from seamline.domain.frames import Frame, Mode
from seamline.domain.values import Class, External, Function, Instance, Unknown, Value, literal, unwrapped
from seamline.libraries.languages.object_literals import written_entries
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Slot, annotations_of, fields, parameters, real_files
from seamline.rules.library import INJECTED, Library
from seamline.semantics.names import lookup
from seamline.semantics.program import headers
from seamline.semantics.script_modules import package_folder
from seamline.semantics.symbols import Declared
from seamline.source.paths import folder_of
from seamline.source.words import longest_word
from seamline.syntax import ir

library = Library("typescript")
_INJECT = "@nestjs/common.Inject"
_MAX_ALIASES = 4


class Token(Struct, frozen=True):
    """A class, a text, or the declaration of any other value, such as a symbol."""

    identity: Class | Declared | str
    member: str = ""


class _Provider(Struct, frozen=True):
    """`at` is the registration, and `source` the class or factory. An `alias` stands for another token."""

    token: Token
    at: Anchor
    source: Anchor | None = None
    made: Class | None = None
    alias: Token | None = None


def _token(run: Context, node: ir.Node, frame: Frame) -> Token | None:
    value = unwrapped(run.evaluate(node, frame))
    if identity := value if type(value) is Class else literal(value):
        return Token(identity)
    first, _, member = ir.dotted(node).partition(".")
    symbol = lookup(run.project, frame.file, first) if first else None
    return Token(symbol, member) if type(symbol) is Declared else None


@query
def _providers_in(project: Project, file: str) -> tuple[_Provider, ...]:
    found: list[_Provider | None] = []
    for key, header in headers(project, file).items():
        at = Anchor(file, key, 0)
        run = project.inspector(at)
        frame = run.frame_at(at)
        for node in ir.walk(project.unit(file, key)) if header.kind != "imports" else ():
            entries = written_entries(node)
            if "provide" in entries:
                found.append(_custom(run, node, entries, frame))
            listed = entries.get("providers")
            for item in listed.items if type(listed) is ir.Items else ():
                if type(item) is ir.Name and type(cls := unwrapped(run.evaluate(item, frame))) is Class:
                    found.append(_Provider(Token(cls), frame.at(item), cls.at, cls))
    return tuple(filter(None, found))


def _custom(run: Context, node: ir.Node, entries: dict[str, ir.Node], frame: Frame) -> _Provider | None:
    token, at = _token(run, entries["provide"], frame), frame.at(node)
    if token is None:
        return None
    if "useExisting" in entries:
        return _Provider(token, at, alias=_token(run, entries["useExisting"], frame))
    written = entries.get("useClass") or entries.get("useFactory") or entries.get("useValue")
    value = unwrapped(run.evaluate(written, frame)) if written else None
    if type(value) is Function and "useFactory" in entries:
        made = run.call(value)
        return _Provider(token, at, value.at, Class(made.cls.at) if type(made) is Instance else None)
    cls = value.cls if type(value) is Instance else value if "useClass" in entries else None
    return _Provider(token, at, cls.at, Class(cls.at)) if type(cls) is Class else _Provider(token, at)


@query
def _registered(project: Project, token: Token) -> tuple[_Provider, ...]:
    files = {*real_files(project, "typescript", "provide")}
    if type(token.identity) is Class:
        files.update(real_files(project, "typescript", "providers"))
    if not isinstance(token.identity, str):  # a text may go by any constant's name
        name = token.identity.at.unit if isinstance(token.identity, Class) else token.identity.name
        files &= {*real_files(project, "typescript", longest_word(name))}
    return tuple(one for file in sorted(files) for one in _providers_in(project, file) if one.token == token)


def _provider(project: Project, token: Token | None, consumer: Class, hops: int = 0) -> _Provider | None:
    """The consumer's own module decides. Failing that, the registrations must agree."""
    found = list(_registered(project, token)) if token and hops < _MAX_ALIASES else []
    package = package_folder(project, folder_of(consumer.at.file)) + "/"
    found = [one for one in found if one.at.file.startswith(package)] or found
    found = [one for one in found if headers(project, one.at.file)[one.at.unit].mentions(consumer.at.unit)] or found
    if len({(one.source, one.alias) for one in found}) != 1:
        return None
    return _provider(project, found[0].alias, consumer, hops + 1) if found[0].alias else found[0]


def _is_managed(run: Context, cls: Class) -> bool:
    return any(one.path.startswith("@nestjs/") for one in annotations_of(run, cls))


def _slots(run: Context, cls: Class) -> Iterator[Slot]:
    found = run.declaration(cls, "constructor")
    if found and type(found[1]) is not ir.Assign:
        yield from parameters(run, Function(run.definition(*found)[0], owner=found[0]))
    yield from (slot for holder in run.info(cls).lineage for slot in fields(run, holder) if slot.node.decorators)


def _asked_for(run: Context, slot: Slot) -> Token | None:
    for written in slot.node.decorators:
        callee = run.evaluate(written.callee, slot.frame) if type(written) is ir.Call else None
        if type(written) is ir.Call and callee == External(_INJECT):
            return _token(run, written.args[0], slot.frame) if written.args else _declared(run, slot)
        if type(callee) is not External or not callee.path.startswith("@nestjs/common."):
            return None  # another library's token
    return _declared(run, slot) if type(slot.node) is ir.Param else None


def _declared(run: Context, slot: Slot) -> Token | None:
    written = slot.node.type.obj if type(slot.node.type) is ir.Index else slot.node.type
    return _token(run, written, slot.frame) if isinstance(written, ir.Name | ir.Member) else None


@query
def nest_injections(project: Project, cls: Class, only_field: str) -> tuple[Injection, ...]:
    """An empty `only_field` asks for all."""
    run, found = project.inspector(cls.at), []
    for slot in _slots(run, cls) if _is_managed(run, cls) else ():
        provider = _provider(project, _asked_for(run, slot), cls) if only_field in ("", slot.name) else None
        if provider and provider.source:
            clues = (Clue(f"asks for `{slot.name}`", slot.at), Clue("provided here", provider.at))
            found.append(Injection(cls.at, slot.name, provider.source, provider.made, clues))
    return tuple(found)


@query
def may_be_replaced(project: Project, cls: Class) -> bool:
    """A cheap test, which reads no module unless one names the class beside a custom provider."""
    files = {*real_files(project, "typescript", "provide")} & {*project.files.with_word("typescript", cls.at.unit)}
    return any(
        one.token == Token(cls) != Token(one.made or "") for file in files for one in _providers_in(project, file)
    )


@library.method(_INJECT, INJECTED)
def injected(call: Call) -> Value | None:
    """For a named token whose parameter's type leads to no methods. Any other is followed by dispatch."""
    run, owner, name = call.run, call.run.frame.owner if call.run.frame else None, literal(call.argument(0))
    if run.mode not in (Mode.SUMMARY, Mode.RESULT) or owner is None or name is None:
        return None
    slot = next((one for one in _slots(run, owner) if _asked_for(run, one) == Token(name)), None)
    is_untyped = slot and type(run.instance_of(slot.declared())) is Unknown
    provider = _provider(run.project, Token(name), Class(owner.at)) if is_untyped else None
    return run.instance_of(provider.made) if provider and provider.made else None


library.injects(nest_injections)
library.replaces(may_be_replaced)
