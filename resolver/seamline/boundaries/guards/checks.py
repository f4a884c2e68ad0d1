"""The project's side of a guard: which function does the checking, and what the framework hands to it."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.boundaries.guards import signs
from seamline.boundaries.guards.signs import OTHER, REQUEST, Sign, Signs, only
from seamline.domain.facts import Guard
from seamline.domain.guards import Role
from seamline.domain.invocations import FunctionShape
from seamline.domain.values import Class, Function, Handle, Unknown, Value, literal, present, unwrapped
from seamline.rules.analysis import Analysis
from seamline.rules.routers import library_of
from seamline.rules.slices import value_at
from seamline.semantics.names import lookup
from seamline.semantics.symbols import Foreign
from seamline.syntax import ir

_MAX_NESTING = 8
_ENTRY_METHODS = ("process_view", "process_request", "dispatch", "__call__", "use", "__init__")
PREDICATES = ("canActivate", "has_permission", "test_func")
_REQUEST_TYPES = ("Request", "HTTPConnection", "WebSocket")


class Check(Struct, frozen=True, cache_hash=True):
    """A function that guards. `captured` are the guards that it was made around, and `wrapped` names the handler.

    A predicate refuses by returning something false. `via` is the rule by which a framework injects its parameters.
    """

    at: Anchor
    owner: Class | None = None
    captured: tuple[tuple[str, Check], ...] = ()
    wrapped: tuple[str, ...] = ()
    via: str = ""
    is_predicate: bool = False
    is_handler: bool = False
    metadata: tuple[str, ...] | None = None
    depth: int = 0

    def prepared(self, analysis: Analysis) -> tuple[dict[str, Signs], ir.Func, bool]:
        """Its variables, the function that is given the request, and whether that must call on to let it through.

        For a decorator or a factory, that function is the one which it returns.
        """
        node = analysis.node(self.at)
        assert type(node) is ir.Func
        outer: list[ir.Func] = []
        while not self.is_handler and (inner := _returned_function(node)):
            outer.append(node)
            node = inner
        called = {
            ir.dotted(one.callee).removesuffix(".apply").removesuffix(".call")
            for one in ir.walk(node)
            if type(one) is ir.Call
        }
        variables = {name: OTHER for function in outer for name in _parameter_names(function)}
        is_python = self.at.file.endswith(".py")
        decorated = [name for name in _parameter_names(outer[-1]) if name != "self"][:1] if outer and is_python else []
        wrapped = [*self.wrapped, *decorated, *(name for name in variables if name in called and not is_python)]
        around = (one for one in analysis.nodes_down_to(self.at)[:-1] if type(one) is ir.Func)
        wrapped += (
            called.intersection(name for one in around for name in _parameter_names(one)) - dict(self.captured).keys()
        )
        variables |= dict.fromkeys(wrapped, only(Sign.WRAPPED))
        for position, parameter in enumerate(node.params):
            for name in (one.id for one in ir.bound_names(parameter.target)):
                if not self.is_handler and (
                    name in called or (position == 2 and len(node.params) == 3 and not is_python and not self.via)
                ):
                    variables[name] = only(Sign.WRAPPED if is_python else Sign.NEXT)
                elif not _may_be_request(parameter, is_injected=bool(self.via)):
                    variables[name] = OTHER
                else:
                    variables[name] = (
                        REQUEST if type(parameter.target) is ir.Name else signs.member(REQUEST, name, is_python=False)
                    )
        onward = [name for name, value in variables.items() if value <= {Sign.WRAPPED, Sign.NEXT}]
        return variables, node, not called.isdisjoint((*onward, *dict(self.captured)))

    def inputs(self, analysis: Analysis) -> Iterator[tuple[str, Check | Role]]:
        """The parameters that a framework fills from other guards, or with a credential."""
        for name, guard in inputs_of(analysis, self) if self.depth < _MAX_NESTING else ():
            role = role_of(analysis, guard.library)
            if needed := check_of(analysis, guard, depth=self.depth + 1) or (
                role in (Role.DEMANDS, Role.READS) and role
            ):
                yield name, needed


def inputs_of(analysis: Analysis, check: Check) -> list[tuple[str, Guard]]:
    sources = (source for library in analysis.rules.libraries if (source := library.guard_inputs.get(check.via)))
    return [one for source in sources for one in source(analysis, Function(check.at, owner=check.owner))]


def check_of(analysis: Analysis, guard: Guard, handler: Anchor | None = None, depth: int = 0) -> Check | None:
    """None if the guard has no code of the project's. `handler` is the function that it may wrap."""
    if guard.check is None:
        return None
    callee = guard.check.callee
    if isinstance(callee, Class):
        run = analysis.inspector(callee.at)
        name = next((name for name in _ENTRY_METHODS if run.has_member(callee, name)), None)
        method = unwrapped(run.member(run.instance_of(callee), name)) if name else None
        if type(method) is not Function:
            return None
        callee = FunctionShape(method.at, method.owner)
    return _check_of(analysis, callee, guard, handler, depth)


def _check_of(
    analysis: Analysis, shape: FunctionShape, guard: Guard, handler: Anchor | None, depth: int
) -> Check | None:
    node = analysis.node(shape.at)
    if type(node) is not ir.Func or guard.check is None:
        return None
    held = [(name, one) for name, one in shape.captured if isinstance(one, FunctionShape)]
    inner = [(name, _check_of(analysis, one, guard, handler, depth)) for name, one in held if one.at != handler]
    return Check(
        shape.at,
        shape.owner,
        tuple((name, check) for name, check in inner if check),
        tuple(name for name, one in held if one.at == handler),
        guard.check.via,
        node.name is not None and node.name.id in PREDICATES,
        metadata=guard.metadata,
        depth=depth,
    )


def _returned_function(node: ir.Func) -> ir.Func | None:
    """The function that this one ends by returning, maybe handed to a decorator such as `wraps`."""
    last = node.body[-1] if node.body else None
    result = last.value if type(last) is ir.Return else None
    if result is None:
        return None
    declared = {one.name.id: one for one in node.body if type(one) is ir.Func and one.name}
    declared |= {
        ir.dotted(one.target): one.value for one in node.body if type(one) is ir.Assign and type(one.value) is ir.Func
    }
    for candidate in (
        result,
        *(result.args if type(result) is ir.Call and type(result.callee) is not ir.Member else ()),
    ):
        function = candidate if type(candidate) is ir.Func else declared.get(ir.dotted(candidate))
        if type(function) is ir.Func:
            return function
    return None


def is_super(node: ir.Node) -> bool:
    return ir.dotted(node.callee if type(node) is ir.Call else node) == "super"


def _parameter_names(function: ir.Func) -> list[str]:
    return [name.id for parameter in function.params for name in ir.bound_names(parameter.target)]


def _may_be_request(parameter: ir.Param, *, is_injected: bool) -> bool:
    if ir.dotted(parameter.target) in ("self", "cls", "this"):
        return False
    if parameter.decorators:
        return any(ir.dotted(one.callee) in ("Req", "Request") for one in parameter.decorators if type(one) is ir.Call)
    return ir.dotted(parameter.type).endswith(_REQUEST_TYPES) or not (
        is_injected and (parameter.type or parameter.default)
    )


class Target(Struct, frozen=True):
    """What a name in a guard stands for: a function of the project's, a library's path, or text."""

    function: Function | None = None
    library: str = ""
    text: str | None = None


@query
def target_at(analysis: Analysis, at: Anchor, evaluates: bool = True) -> Target:
    """Without `evaluates`, only what is imported straight from a library is found."""
    if not evaluates:
        first, *members = ir.dotted(analysis.node(at)).split(".")
        symbol = lookup(analysis, at.file, first)
        return Target(
            library=analysis.rules.canonical(".".join((symbol.path, *members))) if type(symbol) is Foreign else ""
        )
    value: Value = value_at(analysis.inspector(at), at)
    known = present(value)
    function = unwrapped(known[0]) if len(known) == 1 else None
    if type(function) is Function:
        return Target(Function(function.at, owner=function.owner))
    written = analysis.node(at)
    member = f".{written.name}" if type(value) is Unknown and type(written) is ir.Member else ""
    path = value.kind if type(value) is Handle else library_of(value)
    return Target(None, path and path + member, literal(value))


def role_of(analysis: Analysis, path: str) -> Role | None:
    """That of the longest part of the path that a library has given one."""
    roles = _roles(analysis)
    while path and path not in roles:
        path = path.rpartition(".")[0]
    return roles.get(path)


@query
def _roles(analysis: Analysis) -> dict[str, Role]:
    return {path: role for library in analysis.rules.libraries for path, role in library.guard_roles.items()}
