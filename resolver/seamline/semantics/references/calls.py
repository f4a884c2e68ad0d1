"""Calls: choosing an overload, solving type parameters, and what comes back."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.semantics.references.members import Members
from seamline.semantics.references.scopes import Sites, remembered
from seamline.semantics.references.shapes import (
    ANY,
    PLAIN,
    ClassObject,
    Constant,
    Function,
    Given,
    Instance,
    Row,
    Shape,
    Signature,
    Type,
    Variable,
    substituted,
    union,
)
from seamline.semantics.references.sites import LIBRARY, Site
from seamline.syntax import ir

_MAX_UNIFY_DEPTH = 4


class Calls(Members):
    # What a language supplies

    def callables(self, shape: Shape) -> Type:
        """The functions that calling this runs: itself, a constructor, or an object's call method."""
        raise NotImplementedError

    def inferred_result(self, function: Site) -> Type:
        return union(self.type_of(site) for site in self.exits(function, ir.Return))

    # Parameters

    def parameters(self, function: Function, overload: Site) -> Sites:
        node = overload.node
        params = node.params if isinstance(node, ir.Func) else ()
        skipped = bool(params) and (
            params[0].kind != "*" if function.bound else overload[params[0].target].word == "this"
        )
        return tuple(overload[param] for param in params[skipped:])

    def written_type(self, site: Site | None) -> Type:
        """The annotation of a parameter or an assignment."""
        if site and isinstance(site.node, ir.Param | ir.Assign) and site.node.type:
            return self.annotated(site[site.node.type])
        return ()

    def accepted(self, param: Site) -> Type:
        """What one argument for this parameter should be."""
        return self.written_type(param)

    def input_type(self, callee: Type, index: int) -> Type:
        """What a function of this type takes at a position."""
        found: list[Type] = []
        for shape in union(map(self.callables, self.concrete(callee))):
            if isinstance(shape, Signature):
                found += shape.parameters[index : index + 1]
            elif isinstance(shape, Function):
                params = self.parameters(shape, shape.overloads[0])[index : index + 1]
                found += (substituted(self.accepted(param), shape.given) for param in params)
        return union(found)

    def _matched(self, function: Function, overload: Site, call: Site) -> Iterator[tuple[Site, Site | None]]:
        """Each argument, with the parameter that takes it."""
        assert isinstance(call.node, ir.Call)
        params = [(site, site.node) for site in self.parameters(function, overload) if isinstance(site.node, ir.Param)]
        positional = [site for site, param in params if not param.kind]
        rest = {param.kind: site for site, param in params}
        for index, argument in enumerate(call.node.args):
            if isinstance(argument, ir.Keyword):
                named = (site for site, param in params if site[param.target].word == argument.name)
                yield call[argument.value], next(named, rest.get("**"))
            elif not isinstance(argument, ir.Spread):
                yield call[argument], positional[index] if index < len(positional) else rest.get("*")

    def _overload(self, function: Function, call: Site) -> Site:
        if len(function.overloads) == 1:
            return function.overloads[0]
        return next((one for one in function.overloads if self._fits(function, one, call)), function.overloads[0])

    def _fits(self, function: Function, overload: Site, call: Site) -> bool:
        matched = list(self._matched(function, overload, call))
        supplied = {param for _, param in matched}
        if None in supplied:
            return False
        if any(self.is_required(param) and param not in supplied for param in self.parameters(function, overload)):
            return False
        return all(
            isinstance(argument.node, ir.Func | ir.Fields) or self._may_be(self.type_of(argument), self.accepted(param))
            for argument, param in matched
            if param
        )

    def is_required(self, param: Site) -> bool:
        return False

    def _may_be(self, actual: Type, wanted: Type) -> bool:
        """False only where the two clearly differ."""
        return not actual or not wanted or any(self._may_match(one, other) for one in actual for other in wanted)

    def _may_match(self, actual: Shape, wanted: Shape) -> bool:
        if isinstance(wanted, Constant):
            return actual in (wanted, ANY)
        if isinstance(wanted, Instance) and isinstance(actual, Instance | Row | Constant):
            return self.seen_as(actual, wanted.site) is not None
        if isinstance(wanted, Instance):
            return actual != PLAIN
        return wanted != PLAIN or not isinstance(actual, Instance | Row | Function | ClassObject)

    # Results

    def exits(self, function: Site, kind: type[ir.Return | ir.Yield]) -> Iterator[Site]:
        """What a function's own body returns, or yields."""
        pending = list(function.node.body[::-1]) if isinstance(function.node, ir.Func) else []
        while pending:
            node = pending.pop()
            if isinstance(node, kind) and node.value:
                yield function[node.value]
            elif not isinstance(node, ir.Func | ir.ClassDef | ir.Comprehension | ir.Call):
                pending += list(ir.children(node))[::-1]

    @remembered
    def result(self, function: Site) -> Type:
        node = function.node
        if isinstance(node, ir.Func) and node.returns:
            return self.annotated(function[node.returns])
        return self.inferred_result(function)

    def returned(self, callee: Type) -> Type:
        """What a call gives, whatever its arguments."""
        found: list[Type] = []
        for shape in callee:
            for one in (shape,) if isinstance(shape, ClassObject) else self.callables(shape):
                match one:
                    case ClassObject(of=instance):
                        found.append((instance,))
                    case Signature(returns=returns):
                        found.append(returns)
                    case Function(overloads=overloads, given=given):
                        found.append(substituted(self.result(overloads[0]), given))
        return union(found)

    def called(self, callee: Type, call: Site) -> Type:
        found: list[Type] = []
        for shape in callee:
            if isinstance(shape, ClassObject):
                found.append(self._constructed(shape, call))
                continue
            for one in union(map(self.callables, self.concrete((shape,)))):
                if isinstance(one, Function):
                    overload = self._overload(one, call)
                    result = self.result(overload)
                    given = self._solved(one, overload, call, shape) if self._is_open(result) else ()
                    found.append(substituted(result, given + one.given))
                else:
                    found.append(self.returned((one,)))
        return union(found)

    def _is_open(self, type_: Type) -> bool:
        """Whether a type parameter could stand in it."""
        return any(
            not isinstance(shape, Instance)
            or not (isinstance(shape.site.node, ir.ClassDef) and shape.site.node.name)
            or any(self._is_open(value) for _, value in shape.given)
            for shape in type_
            if shape != PLAIN
        )

    def _constructed(self, cls: ClassObject, call: Site) -> Type:
        made = cls.of
        if not isinstance(made, Instance) or not (variables := self.type_parameters(made.site)):
            return (made,)
        assert isinstance(call.node, ir.Call)
        if call.node.types:
            return self.instance(made.site, *(self.annotated(call[one]) for one in call.node.types))
        solved = dict(made.given)
        for one in self.callables(cls):
            if isinstance(one, Function):
                solved = dict(self._solved(one, self._overload(one, call), call, cls)) | solved
        return (Instance(made.site, tuple((variable, solved.get(variable, ())) for variable in variables)),)

    def _solved(self, function: Function, overload: Site, call: Site, callee: Shape, but: Site | None = None) -> Given:
        """The type parameters that the arguments fix. While `but` is being typed, it and later callbacks cannot."""
        assert isinstance(call.node, ir.Call)
        variables = self.type_parameters(overload)
        if call.node.types:
            if isinstance(callee, ClassObject) and isinstance(callee.of, Instance):
                variables = self.type_parameters(callee.of.site)
            return self.paired(variables, tuple(self.annotated(call[one]) for one in call.node.types))
        solved: dict[Site, Type] = {}
        passed = False
        for argument, param in self._matched(function, overload, call):
            passed |= argument is but
            if param and argument is not but and not (passed and isinstance(argument.node, ir.Func)):
                wanted = substituted(self.accepted(param), function.given)
                if self._is_open(wanted):
                    self._unify(wanted, self.type_of(argument), solved, 0)
        fixed = dict(function.given)
        return tuple(
            (variable, value)
            for variable, value in solved.items()
            if variable not in fixed and self.is_solvable(variable, overload, callee)
        )

    def is_solvable(self, variable: Site, overload: Site, callee: Shape) -> bool:
        """A method does not choose the type parameters of its class, but a constructor does."""
        owner = overload.up
        is_inherited = isinstance(owner.node, ir.ClassDef) and variable in self.type_parameters(owner)
        return type(variable.node) is not ir.ClassDef and (isinstance(callee, ClassObject) or not is_inherited)

    def _unify(self, wanted: Type, actual: Type, solved: dict[Site, Type], depth: int) -> None:
        if depth > _MAX_UNIFY_DEPTH:
            return
        left = actual
        for shape in wanted:
            for one in actual:
                if pairs := self._parts(shape, one):
                    left = tuple(other for other in left if other is not one)
                    for inner, value in pairs:
                        self._unify(inner, value, solved, depth + 1)
        for shape in wanted:
            if isinstance(shape, Variable) and (left or not actual):
                solved[shape.site] = union((solved.get(shape.site, ()), left))

    def _parts(self, wanted: Shape, actual: Shape) -> list[tuple[Type, Type]]:
        """The corresponding parts of two types of one form."""
        match wanted, actual:
            case ClassObject(of=inner), ClassObject(of=value):
                return [((inner,), (value,))]
            case Row(items=items), Row(items=values):
                return list(zip(items, values, strict=False))
            case Function() | Signature(), Function() | Signature() | ClassObject():
                result = self.returned((wanted,))
                return [(result, self.returned((actual,)))] if self._is_open(result) else []
            case Instance(site=site, given=given), _:
                if given and (seen := self.seen_as(actual, site)):
                    values_given = dict(seen.given)
                    return [(inner, values_given.get(variable, ())) for variable, inner in given]
                if isinstance(actual, Instance) and type(actual.site.node) is ir.Fields and site.unit.file != LIBRARY:
                    keys = [actual.site[one.key].word for one in actual.site.node.entries if isinstance(one, ir.Entry)]
                    inners = ((key, self.member_type((wanted,), key)) for key in keys)
                    return [(inner, self.member_type((actual,), key)) for key, inner in inners if self._is_open(inner)]
        return []

    def expected_argument(self, call: Site, argument: Site) -> Type:
        assert isinstance(call.node, ir.Call)
        found: list[Type] = []
        for shape in self.concrete(self.type_of(call[call.node.callee])):
            for one in self.callables(shape):
                if isinstance(one, Function):
                    overload = self._overload(one, call)
                    param = next(
                        (param for site, param in self._matched(one, overload, call) if site is argument), None
                    )
                    wanted = substituted(self.accepted(param), one.given) if param else ()
                    given = self._solved(one, overload, call, shape, argument) if self._is_open(wanted) else ()
                    found.append(substituted(wanted, given))
        return union(found)
