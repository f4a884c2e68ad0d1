"""tRPC's server: procedures, their middleware, and nested, merged and lazy routers."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import Application, Endpoint, Fact, Loss
from seamline.domain.operations import BY_NAME, operation_path
from seamline.domain.values import (
    RUNTIME,
    Cause,
    Class,
    External,
    Function,
    Handle,
    Identity,
    Module,
    Record,
    Unknown,
    Value,
    present,
)
from seamline.libraries.rpc.contexts import Chain, chain_of
from seamline.libraries.rpc.procedures import exported_handles, resolver_as_handler
from seamline.rules.call import Call
from seamline.rules.callers import EntryPoint, name_users, names_held
from seamline.rules.context import Context, Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.semantics.users import mentions_of_imported

library = Library("typescript")
ROOT, ROUTER = "@trpc/server.<root>", "@trpc/server.<router>"
_INIT, _BUILDER, _PROCEDURE = "@trpc/server.initTRPC", "@trpc/server.<builder>", "@trpc/server.<procedure>"
_LAZY = "@trpc/server.<lazy>"
_KINDS = ("query", "mutation", "subscription")
_MAX_NESTING = 16


class Placement(Struct, frozen=True):
    """Where a router's procedures are served: in the outermost router `root`, under `prefix`."""

    root: Identity
    prefix: str


# Building


@library.method(_INIT, "context", "meta", "create")
def initialise(call: Call) -> Value:
    chain = Chain(call.at) if call.name == "context" else chain_of(call.receiver)
    return call.make(ROOT if call.name == "create" else _INIT, chain)


@library.attribute(ROOT, "procedure")
def base_procedure(call: Call) -> Value:
    return call.run.new_handle(_BUILDER, {}, chain_of(call.receiver))


@library.method(ROOT, "middleware")
def middleware(call: Call) -> Value:
    return call.make(_BUILDER, Chain().followed_by(call.run, call.argument(0), call.at))


@library.method(_BUILDER, "use", "concat", "unstable_concat", "unstable_pipe")
def use(call: Call) -> Value:
    return call.make(_BUILDER, chain_of(call.receiver).followed_by(call.run, call.argument(0), call.at))


@library.method(_BUILDER, "input", "output", "meta", "experimental_caller")
def describe(call: Call) -> Value:
    return call.receiver


@library.method(_BUILDER, *_KINDS)
def procedure(call: Call) -> Value:
    return call.make(_PROCEDURE, call.name.upper(), builder=call.receiver, resolver=call.argument(0))


@library.method(ROOT, "router", "mergeRouters")
def router(call: Call) -> Value:
    return call.make(ROUTER, parts=call.run.seq(call.arguments, call.rest))


@library.function("@trpc/server.lazy", "@trpc/server.experimental_lazy")
def lazy(call: Call) -> Value:
    return call.make(_LAZY, load=call.argument(0))


# Reading


class _Tree:
    """The procedures below one router, and the routers that it includes."""

    def __init__(self, run: Context, root: Handle) -> None:
        assert root.identity
        self.run, self.root = run, Identity(root.identity.at)
        self.procedures: list[tuple[str, Handle]] = []
        self.prefixes: dict[Anchor, str] = {}
        self.losses: list[Loss] = []
        self._read(root, "", self.root.at, 0)

    def _read(self, value: Value, prefix: str, at: Anchor, depth: int) -> None:
        for one in present(value):
            if depth > _MAX_NESTING:
                self._lose(Unknown("nested too deep", cause=Cause.BUDGET), prefix, at)
            elif type(one) is Handle and one.kind == _PROCEDURE:
                self.procedures.append((prefix.removesuffix("."), one))
            elif type(one) is Handle and one.kind == ROUTER and one.identity:
                self.prefixes.setdefault(one.identity.at, prefix)
                for part in self.run.elements(one.fields["parts"])[0]:
                    self._read(part, prefix, one.identity.at, depth + 1)
                if more := self.run.elements(one.fields["parts"])[1]:
                    self._lose(more, prefix, one.identity.at)
            elif type(one) is Handle and one.kind == _LAZY:
                self._read(self._loaded(one), prefix, at, depth + 1)
            elif type(one) is Record:
                for name, held in one.fields.items():
                    self._read(held, f"{prefix}{name}.", at, depth + 1)
                if one.rest:
                    self._lose(one.rest, prefix, at)
            elif type(one) is Module:
                for name, held in exported_handles(self.run, one):
                    self._read(held, f"{prefix}{name}.", at, depth + 1)
            else:
                self._lose(one, prefix, at)

    def _loaded(self, lazy: Handle) -> Value:
        """A module stands for the one router that it exports."""
        loaded = self.run.call(lazy.fields["load"])
        if type(loaded) is not Module:
            return loaded
        return next((held for _, held in exported_handles(self.run, loaded) if is_router(held)), RUNTIME)

    def _lose(self, culprit: Value, prefix: str, at: Anchor) -> None:
        cause = culprit.cause if type(culprit) is Unknown else Cause.UNMODELLED_CALL
        part = f"`{prefix.removesuffix('.')}` in" if prefix else "a part of"
        lost = operation_path("trpc", prefix.removesuffix(".") + "*")
        self.losses.append(Loss("routes", cause, f"{part} a tRPC router could not be followed", at, self.root, lost))


def is_router(value: Value) -> bool:
    return type(value) is Handle and value.kind == ROUTER and value.identity is not None


def _makes_routers(value: Value) -> bool:
    if type(value) is Record:
        return any(map(_makes_routers, value.fields.values()))
    if type(value) is External:
        return value.path in (f"{ROOT}.router", f"{ROOT}.mergeRouters")
    return type(value) is Handle and value.kind in (ROOT, _INIT)


@query
def _held_by(project: Project, entry: EntryPoint) -> tuple[tuple[Handle, ...], bool]:
    """The routers that a unit holds or makes, and whether its users may make more with it."""
    run, routers, is_maker = project.inspector(Anchor(entry.file, entry.unit, 0)), list[Handle](), False
    for value in (one for name in names_held(project, entry) for one in present(project.name_value(name))):
        made = [value]
        if type(value) is Function:
            made = list(present(run.call(value, rest=RUNTIME)))
        elif type(value) is Class:
            members = (run.member(run.instance_of(value), name) for name in run.info(value).members)
            made = [run.call(one, rest=RUNTIME) if type(one) is Function else one for one in members]
        made += [held for one in made if type(one) is Record for held in one.fields.values()]
        own = [one for one in made if type(one) is Handle and is_router(one)]
        routers += own
        is_maker |= any(map(_makes_routers, made)) or (bool(own) and type(value) is Function)
    return tuple(routers), is_maker


@query
def _trees(project: Project) -> tuple[_Tree, ...]:
    """Go up from `initTRPC` to all that make routers. Those that no other includes are served."""
    entries = [
        EntryPoint(mention.file, mention.unit)
        for file in real_files(project, "typescript", "initTRPC")
        for mention in mentions_of_imported(project, file, "initTRPC")
    ]
    seen, routers = set(entries), dict[Anchor, Handle]()
    for entry in entries:
        held, is_maker = _held_by(project, entry)
        # A factory's caller comes later, and knows its arguments.
        routers.update((one.identity.at, one) for one in held if one.identity)
        users = (user for name in names_held(project, entry) for user in name_users(project, name, False))
        for user in (EntryPoint(one.file, one.unit) for one in users) if is_maker else ():
            if user not in seen:
                seen.add(user)
                entries.append(user)
    trees = [_Tree(project.inspector(at), one) for at, one in sorted(routers.items(), key=lambda pair: pair[0])]
    included = {at for tree in trees for at in tree.prefixes if at != tree.root.at}
    return tuple(tree for tree in trees if tree.root.at not in included)


@query
def placements(project: Project) -> dict[Anchor, Placement]:
    """By the call that makes each router."""
    return {at: Placement(tree.root, prefix) for tree in _trees(project) for at, prefix in tree.prefixes.items()}


@query
def procedure_names(project: Project) -> frozenset[str]:
    return frozenset(name for tree in _trees(project) for name, _ in tree.procedures)


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    for tree in _trees(project):
        yield Application(tree.root, BY_NAME)
        yield from tree.losses
        for name, made in tree.procedures:
            assert made.identity
            run, chain = project.inspector(made.identity.at), chain_of(made.fields["builder"])
            path = operation_path("trpc", name, Clue("in this router", tree.root.at))
            handler = resolver_as_handler(run, made.identity, made.fields["resolver"], chain)
            yield chain.guarding(run, Endpoint(tree.root, (made.state,), path, handler, made.identity.at))
