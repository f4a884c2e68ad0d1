"""What outlives an undecided arm that returns, though its writes are undone for the code after it.

The objects that it returns keep those writes. Its writes to other objects become alternatives once the function ends.
"""

from __future__ import annotations

from collections.abc import Iterable
from operator import is_

from msgspec.structs import replace

from seamline.domain.frames import Frame
from seamline.domain.values import ABSENT, Choice, Instance, Record, Seq, Value, join
from seamline.interpreter.state import Journal, State


def leave_arm(run: State, frame: Frame, journal: Journal, earlier: int, start: int) -> None:
    """Before the undoing. The arm began after the step `start`, and after `earlier` of the frame's results."""
    returned = _ReturnedObjects({id(slots) for slots, _, _, _ in journal}, run.token, start)
    frame.returns[earlier:] = map(returned.as_it_stands, frame.returns[earlier:])
    scope, own = frame.scope, {id(frame.top.variables)}
    while scope is not frame.top and scope.parent:
        own.add(id(scope.variables))
        scope = scope.parent
    lasting = {(id(slots), name): (slots, name, born) for slots, name, _, born in journal if id(slots) not in own}
    frame.left_behind += tuple(
        (slots, name, slots[name], born) for slots, name, born in lasting.values() if name in slots
    )


def join_early_writes(run: State, frame: Frame) -> None:
    """As a function ends, what its returning arms wrote becomes an alternative to what each field now holds.

    A record among the results is left alone: each arm has returned its own copy.
    """
    results = {id(one.fields) for one in frame.returns if type(one) is Record}
    for slots, name, value, born in frame.left_behind:
        if id(slots) not in results:
            is_instance = type(holder := run.extended.get(id(slots))) is Instance
            other = slots.get(name) or (run.member(holder, name) if holder and is_instance else ABSENT)
            run.write(slots, name, join((other, value)), born)


class _ReturnedObjects:
    """`written` has the ids of the tables of fields that the arm wrote to, and `owner` is the run's token."""

    def __init__(self, written: set[int], owner: object, start: int) -> None:
        self._written, self._owner, self._start = written, owner, start
        self._copies: dict[int, Value] = {}

    def as_it_stands(self, value: Value) -> Value:
        """A copy of each record that the arm wrote to, and of what holds one. The other arms keep the original."""
        if type(value) is Choice:
            options = tuple(map(self.as_it_stands, value.options))
            return value if _are_same(options, value.options) else Choice(options)
        if not isinstance(value, Record | Seq | Instance) or value.owner is not self._owner:
            return value
        if id(value) not in self._copies:
            self._copies[id(value)] = value  # where it contains itself
            self._copies[id(value)] = self._copy(value)
        return self._copies[id(value)]

    def _copy(self, value: Record | Seq | Instance) -> Value:
        if isinstance(value, Seq):
            items = list(map(self.as_it_stands, value.items))
            more = value.more and self.as_it_stands(value.more)
            is_unchanged = more is value.more and _are_same(items, value.items)
            return value if is_unchanged else replace(value, items=items, more=more)
        if isinstance(value, Instance) and (value.born or 0) <= self._start:
            return value
        fields = {name: self.as_it_stands(one) for name, one in value.fields.items()}
        if isinstance(value, Instance):  # the arm made it, so no other has it
            value.fields.update(fields)
            return value
        is_unchanged = id(value.fields) not in self._written and _are_same(fields.values(), value.fields.values())
        return value if is_unchanged else replace(value, fields=fields)


def _are_same(first: Iterable[Value], second: Iterable[Value]) -> bool:
    return all(map(is_, first, second))
