"""The methods that calls bind to, and the types of calls, lambdas and method references."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from seamline.semantics.java.classes import SourceClass, parameter_type
from seamline.semantics.java.expressions import Expressions, Qualifier
from seamline.semantics.java.model import (
    ARRAY,
    PRIMITIVES,
    Bindings,
    Class,
    Inherited,
    Method,
    Type,
    Variable,
    as_super,
    element_of,
    erased,
    function_of,
    inner_of,
    mentions_any,
    methods_of,
    substituted,
)
from seamline.semantics.java.overloads import Argument, Choice, chosen, common, infer
from seamline.semantics.java.scopes import Scope
from seamline.semantics.java.shipped import builtin
from seamline.semantics.java.uses import Use
from seamline.semantics.occurrences import OccurrenceKind
from seamline.syntax import ir
from seamline.syntax.java.definitions import CONSTRUCTOR

_VOID = PRIMITIVES["void"]
# Takes the types of a function's parameters, if those are known, and the result expected; gives the result.
# It fills in the parameters whose types it states itself.
_Function = Callable[[list[Type | None] | None, Type | None], Type | None]


class Calls(Expressions):
    def class_body(self, owner: SourceClass) -> None:
        raise NotImplementedError

    def declare(self, name: ir.Node, declared: Type | None, scope: Scope) -> None:
        variable = scope.variables[ir.dotted(name)] = Variable(ir.dotted(name), declared, scope.anchor(name))
        self.note(name, variable, "declaration")

    def argument(self, node: ir.Node, scope: Scope) -> Argument:
        match node:
            case ir.Call(callee=ir.Func(body=body)):
                found = Argument(None, partial(self._results, body, scope))
            case ir.Call():
                found = self._creation(node, scope) if node.new else self._call(node, scope)
            case ir.Func():
                found = _functional(partial(self._lambda, node, scope), partial(_suits_lambda, node))
            case ir.Unary(op="::", operand=ir.Member() as member):
                found = self._method_reference(node, member, scope)
            case ir.Cond():
                found = self.either(node, scope)
            case ir.Items():
                found = Argument(None, partial(self._array, node, scope))
            case _:
                found = Argument(self.plain(node, scope))
        self.typed.types[node.n] = found.type
        if finish := found.finish:
            found.finish = lambda expected: self._recorded(node, finish(expected))
        return found

    def _recorded(self, node: ir.Node, found: Type | None) -> Type | None:
        self.typed.types[node.n] = found
        return found

    def _array(self, node: ir.Items, scope: Scope, expected: Type | None) -> Type | None:
        for item in node.items:
            self.value(item, scope, element_of(expected))
        return expected

    # Calls

    def _call(self, node: ir.Call, scope: Scope) -> Argument:
        callee, types = node.callee, [self.written_type(one, scope) for one in node.types]
        if isinstance(callee, ir.Name) and callee.id in ("this", "super"):
            own = self.qualifier(callee, scope)
            return self.construct(node, callee, own if isinstance(own, Type) else None, node.args, scope)
        if isinstance(callee, ir.Member):
            outer, name = self.qualifier(callee.obj, scope), callee.name
            owner = _searched(outer)
            candidates = methods_of(owner, name) if owner else []
            receiver = owner.head if owner and not _is_super(callee.obj) else None
        else:
            name, (receiver, candidates) = ir.dotted(callee), scope.methods(ir.dotted(callee))
            outer = owner = receiver.type if receiver else builtin("Object")
        args = [self.argument(arg, scope) for arg in node.args]
        choices = _choices(candidates, args, owner, scope)
        if not choices and owner and owner.head.is_partial:
            unseen = Method(name, owner.head, (None,) * len(args), None, ("public", "unseen"))
            choices = [Choice(Inherited(unseen, {}), unseen.params)]
        if choices or owner is None:
            self._bound(node, callee, choices, receiver)
        if not args and isinstance(outer, Type) and (name == "getClass" or (name, outer.head) == ("clone", ARRAY)):
            return Argument(outer if name == "clone" else builtin("Class", erased(outer)))
        return _applied(choices, args, types)

    def _bound(self, call: ir.Node, name: ir.Node, choices: list[Choice], receiver: Class | None) -> None:
        methods = tuple(choice.found.method for choice in choices)
        use = Use(name, methods, "call", receiver, choices[0].found.bindings if choices else None)
        self.typed.uses.append(use)
        self.typed.calls[call.n] = use

    def construct(self, call: ir.Node, name: ir.Node, made: Type | None, args: ir.Nodes, scope: Scope) -> Argument:
        """Where a generic class is given no type arguments, they are inferred."""
        given = [self.argument(arg, scope) for arg in args]
        choices = _choices(_constructors(made), given, made, scope)
        if choices:
            self._bound(call, name, choices, None)
        if made is None or made.args or not made.head.variables:
            _applied(choices, given, []).settled(None)
            return Argument(made)
        params = choices[0].params if len(choices) == 1 else (None,) * len(given)
        return _inferred(made.head.type, made.head.variables, params, given)

    def _creation(self, node: ir.Call, scope: Scope, name: ir.Node | None = None) -> Argument:
        callee = node.callee
        written = callee.bases[0] if isinstance(callee, ir.ClassDef) else callee
        made = self._created_type(written, scope, "inherit" if written is not callee else "type")
        if made and node.types:
            made = Type(made.head, tuple(self.written_type(one, scope) for one in node.types))
        name = name or (written.obj if isinstance(written, ir.Index) else written)
        created = self.construct(node, name, made, node.args, scope)
        if not isinstance(callee, ir.ClassDef):
            return created

        def finish(expected: Type | None) -> Type:
            anonymous = SourceClass(callee, scope, created.settled(expected))
            self.class_body(anonymous)
            return anonymous.type

        return Argument(created.type, finish)

    def enum_constant(self, name: ir.Node, node: ir.Call, scope: Scope) -> None:
        self._creation(node, scope, name).settled(None)

    def _created_type(self, node: ir.Node, scope: Scope, kind: OccurrenceKind) -> Type | None:
        if isinstance(node, ir.Member) and not scope.class_of(node):  # `outer.new Inner()`
            outer = self.qualifier(node.obj, scope)
            if isinstance(outer, Type) and (inner := inner_of(outer.head, node.name)):
                self.note(node, inner, kind)
                return Type(inner)
            return scope.type(node)
        return self.written_type(node, scope, kind)

    # Functions

    def _lambda(
        self, node: ir.Func, outer: Scope, given: list[Type | None] | None, expected: Type | None
    ) -> Type | None:
        scope = outer.nested()
        unknown: list[Type | None] = [None] * len(node.params)
        types = given if given and len(given) == len(unknown) else unknown
        for position, param in enumerate(node.params):
            if self.written_type(param.type, scope):
                types[position] = parameter_type(param, scope)
            self.declare(param.target, types[position], scope)
        return self._results(node.body, scope, expected)

    def _results(self, body: ir.Nodes, outer: Scope, expected: Type | None) -> Type | None:
        scope, result = outer.of_function(expected), None
        self.statement(ir.Block(0, body), scope)
        for returned in scope.returned:
            result = common(result, returned)
        return result

    def _method_reference(self, node: ir.Node, member: ir.Member, scope: Scope) -> Argument:
        outer = self.referenced(member.obj, scope)
        owner = _searched(outer)

        def candidates(given: Sequence[Type | None]) -> list[tuple[list[Choice], list[Argument]]]:
            """It may take all that the function is given, or take the first as its receiver."""
            if owner is None:
                return []
            args = [Argument(one) for one in given]
            found = _constructors(owner) if member.name == "new" else methods_of(owner, member.name)
            if isinstance(outer, Type) or member.name == "new":
                return [(chosen(found, args), args)]
            ways = [(chosen([one for one in found if "static" in one.method.modifiers], args), args)]
            if given:
                first = (given[0] and as_super(given[0], owner.head)) or Type(owner.head)
                found = [one for one in methods_of(first, member.name) if "static" not in one.method.modifiers]
                ways.append((chosen(found, args[1:]), args[1:]))
            return ways

        def suits(function: Inherited) -> bool:
            ways = candidates([None] * len(function.method.params))
            return not owner or member.name == "new" or _is_open(owner) or any(way[0] for way in ways)

        def apply(given: list[Type | None] | None, expected: Type | None) -> Type | None:
            choices, args = next((way for way in candidates(given or []) if way[0]), ([], []))
            if given and choices and len(args) < len(given):
                given[0] = given[0] or owner
            if given is None and owner:  # nothing says which overload is meant
                found = _constructors(owner) if member.name == "new" else methods_of(owner, member.name)
                choices, args = [Choice(one, ()) for one in found], []
            if choices or owner is None:
                self._bound(node, member, choices, owner.head if owner and not _is_super(member.obj) else None)
            if member.name == "new":
                return owner and _inferred(owner.head.type, owner.head.variables, (), []).settled(expected)
            return _applied(choices, args, []).settled(expected)

        return _functional(apply, suits)


def _searched(outer: Qualifier) -> Type | None:
    """The type among whose methods a call is sought."""
    found = Type(outer) if isinstance(outer, Class) else outer if isinstance(outer, Type) else None
    return builtin("Object") if found and found.head.kind == "wildcard" else found


def _is_super(node: ir.Node) -> bool:
    return ir.dotted(node).rpartition(".")[2] == "super"


def _is_open(owner: Type | None) -> bool:
    return owner is None or any(head.is_partial for head in owner.head.ancestors)


def _constructors(made: Type | None) -> list[Inherited]:
    bindings = made.bindings if made and made.args else {}
    return [Inherited(method, bindings) for method in made.head.methods(CONSTRUCTOR)] if made else []


def _choices(candidates: list[Inherited], args: list[Argument], owner: Type | None, scope: Scope) -> list[Choice]:
    candidates = [one for one in candidates if scope.may_call(one.method)] or candidates
    choices = chosen(candidates, args)
    if len(choices) > 1 and (waiting := [arg for arg in args if arg.finish and not arg.type and not arg.suits]):
        for arg in waiting:
            arg.settled(None)
        choices = chosen(candidates, args)
    # Where none seems to fit, and no other can be inherited, the code is being edited or we misjudged a type.
    is_constructor = any(one.method.name == CONSTRUCTOR for one in candidates)
    if not choices and (is_constructor or not _is_open(owner)):
        return chosen(candidates, [Argument(None) for _ in args])
    return choices


def _applied(choices: list[Choice], args: list[Argument], explicit: list[Type | None]) -> Argument:
    """The result of a call, which overloads that we cannot tell apart may still agree on."""
    if len({choice.found.method.returns for choice in choices}) != 1:
        return _inferred(None, (), (None,) * len(args), args)
    method, bindings = choices[0].found
    given = dict(zip(method.variables, explicit, strict=False))
    agreed = (one[0] if len(set(one)) == 1 else None for one in zip(*(each.params for each in choices), strict=True))
    params = tuple(substituted(param, given) for param in agreed)
    return _inferred(substituted(method.returns, bindings | given), () if explicit else method.variables, params, args)


def _inferred(
    returns: Type | None, free: tuple[Class, ...], params: Sequence[Type | None], args: list[Argument]
) -> Argument:
    """Type arguments come from the plain arguments, then from the functions, and failing those from the context."""
    bindings: Bindings = {}
    for param, arg in zip(params, args, strict=False):
        infer(param, arg.type, free, bindings)

    def known(written: Type | None, hints: Bindings) -> Type | None:
        return substituted(written, {one: bindings.get(one) or hints.get(one) for one in free})

    def finish(expected: Type | None) -> Type | None:
        hints: Bindings = {}
        infer(returns, expected, free, hints)
        for param, arg in sorted(zip(params, args, strict=False), key=lambda pair: pair[1].suits is not None):
            if arg.finish:
                infer(param, arg.settled(known(param, hints)), free, bindings)
        if returns and returns.head in free and not (bindings.get(returns.head) or hints.get(returns.head)):
            bound = erased(returns)
            return None if bound is None or bound.head.is_object else bound
        return known(returns, hints)

    return Argument(known(returns, {}), finish) if mentions_any(returns, free) else Argument(finish(None))


def _functional(apply: _Function, suits: Callable[[Inherited], bool]) -> Argument:
    """Its type is the interface expected, with the function's actual parameters and result in it."""

    def finish(expected: Type | None) -> Type | None:
        function = function_of(expected)
        if expected is None or function is None:
            apply(None, None)
            return None
        method, bindings = function
        given = [substituted(one, bindings) for one in method.params]
        result = apply(given, substituted(method.returns, bindings))
        actual: Bindings = {}
        if declared := function_of(expected.head.type):
            for written, found in zip((*method.params, method.returns), (*given, result), strict=True):
                infer(substituted(written, declared.bindings), found, expected.head.variables, actual)
        return Type(expected.head, tuple(actual.get(one) for one in expected.head.variables))

    return Argument(None, finish, suits)


def _suits_lambda(node: ir.Func, function: Inherited) -> bool:
    method = function.method
    if len(method.params) != len(node.params):
        return False
    results, last = list(_returned(node.body)), node.body[-1] if node.body else None
    if method.returns != _VOID:
        return bool(results) or isinstance(last, ir.Jump | ir.Loop)
    # A lone call or assignment may have its value thrown away.
    return not results or (len(node.body) == 1 and isinstance(results[0], ir.Call | ir.Assign))


def _returned(nodes: Iterable[ir.Node]) -> Iterator[ir.Node]:
    for node in nodes:
        if isinstance(node, ir.Return) and node.value:
            yield node.value
        elif isinstance(node, ir.Block | ir.If | ir.Loop | ir.Try):
            yield from _returned(ir.children(node))
