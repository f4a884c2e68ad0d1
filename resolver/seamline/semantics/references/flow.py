"""The type of a name or a dotted path at one point: the assignments that reach it, and the tests that guard it."""

from __future__ import annotations

from typing import Protocol

from seamline.semantics.references.shapes import Type, union
from seamline.semantics.references.sites import Site, holder, position
from seamline.syntax import ir

_State = Type | None  # None until something is assigned


class Rules(Protocol):
    def after_assignment(self, target: Site) -> Type: ...

    def tested(self, test: Site, path: str, type_: Type, holds: bool) -> Type: ...

    def unnarrowed(self, site: Site) -> Type: ...


class Flow:
    """Walks down to one site, over the statements before it that mention its path."""

    def __init__(self, rules: Rules, site: Site) -> None:
        self._rules, self._site, self._path = rules, site, ir.dotted(site.node)
        mentions = [one for one in site.unit.named[site.word] if one is not site and ir.dotted(one.node) == self._path]
        self._targets = [(one, owner) for one in mentions if (owner := holder(one))]
        self._touched: set[Site] = set()
        for mention in mentions:
            for _, parent in mention.climb():
                if parent in self._touched:
                    break
                self._touched.add(parent)

    def type_here(self, is_local: bool) -> Type:
        """A local has no value until it is assigned; anything else may have any of its values."""
        state: _State = None if is_local else self._rules.unnarrowed(self._site)
        if self._touched:
            for child, parent in reversed(list(self._site.climb())):
                if parent.unit is self._site.unit and type(parent.node) is not ir.ClassDef:
                    state = self._entering(parent, child.node, state)
        return self._settled(state)

    def _settled(self, state: _State) -> Type:
        return self._rules.unnarrowed(self._site) if state is None else state

    def _entering(self, parent: Site, child: ir.Node, state: _State) -> _State:
        body: ir.Nodes = ()
        match node := parent.node:
            case ir.If(test=test) if child is not test:
                holds = position(child, node.then) >= 0
                state, body = self._given(parent[test], state, holds), node.then if holds else node.otherwise
            case ir.Cond(test=test) if child is not test:
                return self._given(parent[test], state, child is node.then)
            case ir.Binary(op="and" | "or", left=left) if child is not left:
                return self._given(parent[left], state, node.op == "and")
            case ir.Loop() if node.target is None or position(child, node.body) >= 0:
                state, body = self._assigned_by(parent, self._with_any_within(parent, state)), node.body
                if node.target is None and child is not node.source:
                    state = self._given(parent[node.source], state, True)
            case ir.Try(body=body) if position(child, body) < 0:
                return _merged(state, *(self._with_any_within(parent[one], None) for one in body))
            case ir.Func(body=body) if position(child, body) >= 0:
                for param in node.params:
                    state = self._assigned_by(parent[param], state)
            case ir.Block(body=body) | ir.Try(body=body):
                pass
        return self._through(parent, body[: max(position(child, body), 0)], state)

    def _through(self, parent: Site, statements: ir.Nodes, state: _State) -> _State:
        for statement in statements:
            if (site := parent[statement]) in self._touched:
                state = self._after(site, state)
        return state

    def _after(self, site: Site, state: _State) -> _State:
        match node := site.node:
            case ir.If(test=test):
                arms = [(arm, holds) for arm, holds in ((node.then, True), (node.otherwise, False)) if not _leaves(arm)]
                return _merged(*(self._through(site, arm, self._given(site[test], state, on)) for arm, on in arms))
            case ir.Try():
                ends = [self._through(site, (arm,), state) for arm in node.handlers if not _leaves((arm,))]
                ends += [] if _leaves(node.body) else [self._through(site, node.body, state)]
                return self._through(site, node.final, _merged(*ends))
            case ir.Loop():
                return self._with_any_within(site, state)
            case ir.Block(body=body) if self._is_own_scope(site):
                return state
            case ir.Block(body=body):
                return self._through(site, body, state)
            case ir.Other(kind="assert_statement", children=(test, *_)):
                return self._given(site[test], state, True)
            case ir.Func() | ir.ClassDef() | ir.Comprehension():
                return self._assigned_by(site, state)
        return self._assigned_by(site, self._through(site, tuple(ir.children(node)), state))

    def _is_own_scope(self, block: Site) -> bool:
        """Whether the block declares another variable of this name."""
        owners = (owner.node for _, owner in self._targets if owner.parent is block)
        return any(isinstance(node, ir.Assign) and node.declares in ("let", "const") for node in owners)

    def _assigned_by(self, site: Site, state: _State) -> _State:
        target = next((target for target, owner in self._targets if owner is site), None)
        if target is None or (isinstance(site.node, ir.Assign) and site.node.op and state):
            return state
        return self._rules.after_assignment(target)

    def _with_any_within(self, site: Site, state: _State) -> _State:
        within = (one for one, _ in self._targets if any(parent is site for _, parent in one.climb()))
        function = site.enclosing(ir.Func, ir.Comprehension)
        own = (one for one in within if one.enclosing(ir.Func, ir.Comprehension) is function)
        return _merged(state, *map(self._rules.after_assignment, own))

    def _given(self, test: Site, state: _State, holds: bool) -> _State:
        """The state once a test has come out this way."""
        match node := test.node:
            case ir.Unary(op="not", operand=operand):
                return self._given(test[operand], state, not holds)
            case ir.Binary(op="and" | "or", left=left, right=right):
                goes_on = node.op == "and"
                both = self._given(test[right], self._given(test[left], state, goes_on), holds)
                return both if holds == goes_on else _merged(self._given(test[left], state, holds), both)
        if test in self._touched:
            state = self._after(test, state)
        elif not is_case(test):
            return state
        return self._rules.tested(test, self._path, self._settled(state), holds)


def is_case(test: Site) -> bool:
    """Whether this is the test of an arm of a switch or a match."""
    match test.node:
        case ir.Binary(left=ir.Name(id="<subject>")) | ir.Other(kind="pattern"):
            return True
    return False


def subject_of(test: Site) -> ir.Node | None:
    for _, parent in test.climb():
        match parent.node:
            case ir.Block(body=(ir.Assign(target=ir.Name(id="<subject>"), value=value), *_)):
                return value
    return None


def _merged(*states: _State) -> _State:
    known = [state for state in states if state is not None]
    return union(known) if known else None


def _leaves(statements: ir.Nodes) -> bool:
    match statements[-1] if statements else None:
        case ir.Return() | ir.Jump():
            return True
        case ir.Block(body=body):
            return _leaves(body)
        case ir.If(then=then, otherwise=otherwise):
            return _leaves(then) and _leaves(otherwise)
    return False
