"""Truth and binary operators."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from itertools import product
from typing import Any

from seamline.domain.dialects import PYTHON, SCRIPT
from seamline.domain.texts import Flat, as_setting, concat, is_unset, map_texts, setting_of
from seamline.domain.values import (
    ABSENT,
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    UNION,
    Applied,
    Choice,
    Class,
    Const,
    Decision,
    External,
    Handle,
    Instance,
    Module,
    Piece,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    is_nothing,
    join,
    key_name,
    literal,
    may_be_absent,
    options,
    or_if_absent,
    present,
    unknown_from,
)
from seamline.interpreter.special_methods import call_special
from seamline.interpreter.state import State
from seamline.rules.caches import kept_in_cache
from seamline.rules.clients import asks_where_page_is
from seamline.rules.library import OPERATOR
from seamline.semantics.names import exported_names
from seamline.syntax import ir

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_MAY_OVERLOAD, _TEXT = frozenset({Handle, Choice}), frozenset({Text})
_NAMED_TUPLE, _TYPED_DICT = "typing.NamedTuple", "typing.TypedDict"
_PERCENT_FIELD = re.compile(r"%(?:\((\w+)\))?[-#0 +\d.]*([sdrif%])")


_UNDECIDED: Decision = (None, "")


def decide(run: State, value: Value) -> Decision:
    if type(value) is Unknown:
        return (False, value.env) if value.env else _UNDECIDED
    if type(value) is Const:
        return bool(value.value), value.setting
    if type(value) is Text:
        for part in value.parts:
            if type(part) is Piece and part.text:
                return True, setting_of(value)
        return (False, setting_of(value)) if value.literal == "" or setting_of(value) else _UNDECIDED
    if type(value) is Choice:
        last = value.options[-1]  # where an unknown alternative stands
        return _UNDECIDED if type(last) is Unknown and not last.env else _agreed(list(map(run.decide, value.options)))
    if type(value) is Seq and run.dialect.empty_is_false:
        return (True, "") if len(value.items) > len(value.doubtful) else _UNDECIDED if value.every else (False, "")
    if type(value) is Record and run.dialect.empty_is_false:
        has_key = not all(map(may_be_absent, value.fields.values()))
        return (True, "") if has_key else _UNDECIDED if value.rest or value.fields else (False, "")
    if type(value) is External:
        return _UNDECIDED
    if type(value) is Handle:
        return (True, "") if value.identity and not run.dialect.empty_is_false else _UNDECIDED
    if type(value) is Instance and (value.like or (run.dialect.empty_is_false and _may_be_false(run, value))):
        return _UNDECIDED
    return True, ""


def _may_be_false(run: State, instance: Instance) -> bool:
    return bool(run.declaration(instance.cls, "__bool__") or run.declaration(instance.cls, "__len__"))


def equal(run: State, left: Value, right: Value) -> Decision:
    if type(left) is Choice or type(right) is Choice:
        return _all_equal(run, left, right)
    if type(left) is Unknown and not left.env and not left.not_null:
        return _UNDECIDED
    for one, other in ((left, right), (right, left)):
        if type(one) is Unknown:
            if one.not_null and is_nothing(other):
                return False, ""
            return (is_nothing(other), one.env) if one.env and type(other) in (Const, Text) else _UNDECIDED
        if type(one) in (External, Handle) or getattr(one, "like", None):
            return _UNDECIDED
    setting = setting_of(left) or setting_of(right)
    if type(left) is Text and type(right) is Text:
        first, second = left.literal, right.literal
        if first is None or second is None or asks_where_page_is(first, second) or asks_where_page_is(second, first):
            return _UNDECIDED
        return first == second, setting
    if type(left) is Const and type(right) is Const:
        return left.value == right.value, setting
    if type(left) is Class and type(right) is Class:
        return left == right, ""
    return (False, setting) if is_nothing(left) or is_nothing(right) else _UNDECIDED


def strictly(loose: Const, op: str, left: Value, right: Value) -> Value:
    """The result of `===` or `!==`, from that of `==` or `!=`. They differ between `null` and `undefined`."""
    sides = (*options(left), *options(right))
    if loose.value != (op == "==") or not any(type(one) is Const and one.is_null for one in sides):
        return loose
    pairs = product(options(left), options(right))
    agree = {getattr(one, "is_null", False) == getattr(other, "is_null", False) for one, other in pairs}
    return RUNTIME if len(agree) > 1 else loose if True in agree else Const(not loose.value, loose.setting)


def _all_equal(run: State, left: Value, right: Value) -> Decision:
    decisions = []
    for one, other in product(reversed(options(left)), reversed(options(right))):  # unknown alternatives first
        if (decision := equal(run, one, other))[0] is None:
            return _UNDECIDED
        decisions.append(decision)
    return _agreed(decisions[::-1])


def contains(run: State, container: Value, item: Value) -> Decision:
    if run.dialect is PYTHON and (found_by_method := call_special(run, run.refine(container), "__contains__", item)):
        return run.decide(found_by_method)
    key = item.literal if type(item) is Text else None
    if type(container) is Seq:
        decisions = [run.equal(one, item) for one in container.items]
        if (hit := next((one for one in decisions if one[0]), None)) and not container.doubtful:
            return hit
        return _agreed([(False, ""), *decisions]) if container.more is None else _UNDECIDED
    if type(container) is Record and key is not None:
        if may_be_absent(container.fields.get(key, NOTHING)):
            return _UNDECIDED
        return (True, "") if key in container.fields else _UNDECIDED if container.rest else (False, "")
    if type(container) is Text and key is not None:
        found = key in Flat(container).string
        return (found, setting_of(container)) if found or container.literal is not None else _UNDECIDED
    return _UNDECIDED


def operate(run: State, op: str, left: Value, right: Value) -> Value:
    may_overload = type(left) in _MAY_OVERLOAD or type(right) in _MAY_OVERLOAD
    if may_overload and (result := overloaded(run, left, right) or overloaded(run, right, left)):
        return result
    if op in ("==", "!=", "in", "among", "not in"):
        holds, setting = run.equal(left, right) if op in ("==", "!=") else contains(run, right, left)
        return RUNTIME if holds is None else Const(holds != (op in ("!=", "not in")), setting)
    if type(left) is Const and type(right) is Const and op in _ARITHMETIC and None not in (left.value, right.value):
        return Const(_ARITHMETIC[op](left.value, right.value), left.setting or right.setting)
    if op == "instanceof" and type(left) in (Text, Const):
        return FALSE
    if op == "instanceof" and type(left) is Instance and not left.like and right in run.info(left.cls).lineage:
        return TRUE
    kinds = set(map(type, options(left) + options(right)))
    if op == "+" and Text in kinds:
        return concat((run.textual(left), run.textual(right)))
    if op == "+" and Seq in kinds:
        both = run.seq()
        run.extend(both, left)
        run.extend(both, right)
        return both
    if op == "+" and kinds == {Unknown} and type(left) is Unknown and (left.env or left.origin):
        return concat((left, right))
    if op == "%" and Text in kinds:
        return map_texts(left, lambda template: _percent(run, template, right))
    if op == "|" and type(left) is Record:
        return run.merged(left, right)
    if op == "|" and kinds <= {Class, External, Applied, Const}:
        return Applied(UNION, (left, right))
    return unknown_from(left, right)


def overloaded(run: State, operand: Value, *other: Value) -> Value | None:
    """What a library's object makes of an operator."""
    alternatives = options(operand)
    for one in alternatives if Handle in map(type, alternatives) else ():
        if type(one) is Handle and (rule := run.rules.functions.get(f"{one.kind}.{OPERATOR}")):
            return run.apply(rule, f"{one.kind}.{OPERATOR}", one, None, *other)
    return None


def textual(run: State, value: Value) -> Value:
    """A value as it appears inside a string."""
    if type(value) is Text:
        return value
    if type(value) is Choice:
        return value if _is_text_already(value) else join(map(run.textual, present(value)))
    if type(value) is Unknown and value.declared:
        refined = run.refine(value)
        return refined if all(type(one) is Text for one in options(refined)) else value
    if type(value) is Instance and not value.like:
        method = "__str__" if run.dialect is PYTHON else "toString"
        return run.call(run.member(value, method)) if run.has_member(value, method) else value
    if type(value) is Seq and run.dialect is SCRIPT and len(value.every) == len(value.items) == 1:
        return value if type(value.items[0]) is not Text or value.doubtful else value.items[0]  # as a query's key is
    if type(value) is Handle and (rule := run.rules.functions.get(value.kind + ".toString")):
        return run.apply(rule, value.kind + ".toString", value, None) or value
    return value


def _is_text_already(value: Choice) -> bool:
    *others, last = value.options
    return (type(last) is Text or (type(last) is Unknown and not last.declared)) and _TEXT.issuperset(map(type, others))


def fallback(run: State, op: str, left: Value, right: Callable[[], Value]) -> Value | None:
    """`or` and `??`. None if the right side is not needed."""
    kept: list[Value] = []
    needed, setting = False, ""
    for one in options(left):
        holds, cause = decide(run, one)
        if op == "??" and not (type(one) is Unknown and one.env):
            holds = None if type(one) in (Unknown, External) else not is_nothing(one)
        kept += [one] if holds is not False else []
        needed, setting = needed or not holds, setting or (cause if holds is False else "")
    if not needed:
        return None
    other = right()
    return join([*kept, as_setting(other, setting) if setting else other])


def merged(run: State, *sources: Value) -> Record:
    """As by spreading. A source that is unknown may add keys, and fill blank ones, but erases none."""
    result = run.record({})
    for source in sources:
        run.spread_into(result, source)
    return result


def spread_into(run: State, result: Record, source: Value) -> None:
    alternatives = [_spread_fields(run, one) for one in options(source)]
    records = [one for one in alternatives if type(one) is Record]
    if len(alternatives) == len(records) == 1:
        for name in tuple(records[0].fields):
            run.store(result, name, or_if_absent(run.key(records[0], name), result.fields.get(name, ABSENT)))
    else:
        for name in dict.fromkeys(name for record in records for name in record.fields):
            found = [run.key(record, name) for record in records if name in record.fields]
            if len(found) < len(alternatives):
                found.append(result.rest if result.rest and name not in result.fields else ABSENT)
            run.store(result, name, or_if_absent(join(found), result.fields.get(name, ABSENT)))
    for one in alternatives:
        if type(one) is Record:
            result.tainted, result.is_state = result.tainted or one.tainted, result.is_state or one.is_state
        rest = one.rest if type(one) is Record else None if type(one) in (Const, Text) else unknown_from(one)
        if rest is not None:
            result.rest = join([result.rest, rest]) if result.rest else rest
            for name in () if records else [name for name, held in result.fields.items() if is_unset(held)]:
                run.store(result, name, join([result.fields[name], rest]))


def _spread_fields(run: State, source: Value) -> Value:
    """What spreading copies from an object that is no record: fields, exports, or a library object's methods."""
    if type(source) is Instance and source.like is None and run.dialect is SCRIPT:
        return run.record(dict(source.fields), RUNTIME)
    if type(source) is Module and run.dialect is SCRIPT:
        names, is_whole = exported_names(run.analysis, source.file)
        return run.record({name: run.member(source, name) for name in names}, None if is_whole else RUNTIME)
    if type(source) is Handle and run.dialect is SCRIPT and (names := run.rules.methods_of(source.kind)):
        return run.record({name: External(f"{source.kind}.{name}", source) for name in names}, RUNTIME)
    return source


def _percent(run: State, template: Text, values: Value) -> Value:
    flat = Flat(template)
    positional = iter(values.items if type(values) is Seq else [values])

    def filled(field: re.Match[str]) -> str:
        if field[2] == "%":
            return "%"
        named = run.key(values, field[1]) if field[1] and type(values) is Record else None
        return flat.add(run.textual(named or next(positional, unknown_from(values))))

    return flat.restore(_PERCENT_FIELD.sub(filled, flat.string))


def index(run: State, container: Value, key: Value) -> Value:
    if type(container) is Choice:
        return join([run.index(one, key) for one in present(container)])
    if type(container) is Unknown and container.declared:
        return run.index(run.refine(container), key)
    if type(container) is Seq:
        position = key.value if type(key) is Const and type(key.value) is int else None
        known = container.items if container.more is None or (position or 0) >= 0 else []
        if position is not None and -len(known) <= position < len(known) and not container.doubtful:
            return join([known[position], container.tainted]) if container.tainted else known[position]
        is_past_end = position is not None and not (container.more or container.doubtful) and run.owns(container)
        return join(container.every) if container.every and not is_past_end else unknown_from()
    if type(container) is Instance and not container.like and _NAMED_TUPLE in run.info(container.cls).externals:
        names = [name for name, found in run.info(container.cls).members.items() if type(found[0]) is ir.Assign]
        return run.index(run.seq([run.member(container, name) for name in names]), key)
    if type(container) is Instance and (item := call_special(run, container, "__getitem__", key)):
        return item
    if type(container) is Instance and _TYPED_DICT in run.info(container.cls).externals and (name := literal(key)):
        return run.member(container, name)
    if type(container) is Text:
        if type(key) is Const and type(key.value) is int and (key.value >= 0 or run.dialect is not SCRIPT):
            return run.sliced(container, key, Const(key.value + 1 or None))
        return unknown_from(container)
    if type(container) in (Class, External) and run.dialect.explicit_self and not _has_item_rule(run, container):
        return Applied(container, tuple(key.items) if type(key) is Seq else (key,))
    if type(container) is Handle and (rule := run.rules.functions.get(container.kind + ".[]")):
        return run.apply(rule, container.kind + ".[]", container, None, key) or unknown_from()
    if type(container) is External and (rule := run.rules.functions.get(container.path + ".[]")):
        return run.apply(rule, container.path + ".[]", container.receiver, None, key) or unknown_from()
    return join([_entry(run, container, one) for one in present(run.textual(key))] or [unknown_from()])


def _has_item_rule(run: State, container: Value) -> bool:
    return type(container) is External and container.path + ".[]" in run.rules.functions


def _entry(run: State, container: Value, key: Value) -> Value:
    name = key_name(key)
    if type(container) is not Record:
        return run.member(container, name) if name and not run.dialect.explicit_self else unknown_from(container, key)
    if name is None:  # any entry, if they are few enough to mean something
        known = list(container.fields.values()) if len(container.fields) <= 12 else []
        return join([*known, *present(container.rest), *kept_in_cache(run, container), unknown_from(key)])
    return run.member(container, name) if run.dialect.records_have_members else run.key(container, name)


def _agreed(decisions: list[Decision]) -> Decision:
    if len({holds for holds, _ in decisions}) != 1:
        return _UNDECIDED
    return decisions[0][0], next((setting for _, setting in decisions if setting), "")
