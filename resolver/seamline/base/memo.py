"""Memoised queries with recorded dependencies.

Changing an input marks everything above it dirty. A dirty query first asks whether any of its
dependencies really changed, so an equal result stops the invalidation.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from msgspec import Struct

Result = TypeVar("Result")
_NO_CYCLE = 1 << 30
_UNSET: Any = object()
_FEW_USERS = 64


class Cancelled(BaseException):
    """Raised inside a query whose answer is no longer wanted. No `except Exception` may swallow it."""


class _Cell(Struct, eq=False):
    """An input, or a query with its arguments."""

    definition: _Definition
    key: tuple[Any, ...]
    dirty: bool = False
    value: Any = _UNSET
    needs: tuple[_Cell, ...] = ()
    users: list[_Cell] | set[_Cell] | None = None  # a list while they are few, as a set takes five times the room
    changed: int = 0
    verified: int = 0
    depth: int = -1  # its place on the stack, while it runs
    sources: int = 0  # see `Memo.sources`
    cycle: _Frame | None = None  # the head of the cycle that it belongs to


class _Frame(Struct, eq=False):
    cell: _Cell
    needs: dict[_Cell, None] = {}
    lowest: int = _NO_CYCLE  # the outermost running query that this one has led back to
    running: bool = True
    heads_cycle: bool = False


class Memo:
    """All memoised facts of one workspace. Not thread-safe, but for `cancelled`."""

    def __init__(self) -> None:
        self._tables: defaultdict[_Definition, dict[Hashable, _Cell]] = defaultdict(dict)
        self._inputs = self._tables[_INPUT]
        self._stack: list[_Frame] = []
        self._is_linked = False  # whether cells know their users
        self._raised: list[tuple[_Cell, int]] = []  # dirty firewalls whose users are not marked yet
        self._swept_at = 0
        self.is_sealed = False
        self.revision = 0
        self._asked: dict[_Cell, None] = {}  # by the running query: these are its frame's `needs`, if it has a frame
        self.bit_of: Callable[[tuple[Hashable, ...]], int] | None = None  # for results that outlive the process
        self._own_sources = 0  # of the inputs that the running query has read itself
        self._distinct_sources: dict[int, int] = {}  # they are large, and often equal
        self.cancelled: Callable[[], bool] = lambda: False

    def __len__(self) -> int:
        return sum(map(len, self._tables.values()))

    def depend(self, *key: Hashable) -> None:
        """Record that the running query read this input, whether or not it exists."""
        if self.bit_of is not None:
            self._own_sources = self._own_sources | self.bit_of(key) if self._own_sources else self.bit_of(key)
        if self._stack and not self.is_sealed:
            cell = self._inputs.get(key)
            if cell is None:
                cell = self._inputs[key] = _Cell(_INPUT, key)
            self._stack[-1].needs[cell] = None

    @property
    def sources(self) -> int:
        """A bit for each input beneath the running query. Set it only as that query's last step, or once sealed."""
        bits = first = self._own_sources
        for cell in self._asked:
            if not bits:
                bits = first = cell.sources
            elif cell.sources is not first:  # most queries read one file, and these numbers are long
                bits |= cell.sources
        return first if bits == first else self._distinct_sources.setdefault(bits, bits)

    @sources.setter
    def sources(self, bits: int) -> None:
        self._own_sources, self._asked = bits, {}

    def apart(self, work: Callable[[], Result]) -> tuple[Result, int]:
        """Do some work whose sources are not the running query's. Returns its result, and those sources."""
        outer = self._own_sources, self._asked
        self.sources = 0
        try:
            return work(), self.sources
        finally:
            self._own_sources, self._asked = outer

    @property
    def is_in_cycle(self) -> bool:
        """Whether the innermost query that may be in a cycle is, so that whatever it returns is thrown away."""
        return bool(self._stack) and self._stack[-1].lowest <= self._stack[-1].cell.depth

    def seal(self) -> None:
        """No input will change again, so queries need not record what they read."""
        self.is_sealed = True

    def invalidate(self, *key: Hashable, is_keystroke: bool = False) -> None:
        """A keystroke changes little, so it stops at the firewall queries, and goes on only from those that differ."""
        assert not self.is_sealed
        cell = self._inputs.get(key)
        if cell is None:
            return
        self.link()
        self.revision += 1
        cell.changed = self.revision
        self._spread(cell, stops_at_firewalls=is_keystroke)

    def _spread(self, cell: _Cell, *, stops_at_firewalls: bool) -> None:
        pending = [cell]
        while pending:
            for user in pending.pop().users or ():
                if not user.dirty:
                    user.dirty = True
                    if stops_at_firewalls and user.definition.is_firewall:
                        self._raised.append((user, user.changed))
                    else:
                        pending.append(user)

    def _refresh_firewalls(self, owner: Any) -> None:
        """Before any question. If it is cancelled, the firewall queries that are left stay raised."""
        while self._raised:
            cell, before = self._raised[-1]
            if cell.dirty and not all(user.dirty for user in cell.users or ()):
                self._refresh(owner, cell)
            self._raised.pop()
            if cell.changed != before:
                self._spread(cell, stops_at_firewalls=True)

    def link(self) -> None:
        """Get ready for changes. Until the first, nothing needs to know its users, and they take memory."""
        if not self._is_linked:
            self._is_linked = True
            for table in self._tables.values():
                for cell in table.values():
                    _announce(cell)

    def with_inputs(self, owner: Any, work: Callable[[], Result]) -> tuple[Result, list[tuple[Any, ...]]]:
        """Its result, and the keys of all inputs that it rests on."""
        self._refresh_firewalls(owner)
        frame = _Frame(_Cell(_INPUT, ()))
        self._stack.append(frame)
        outer, self._asked = self._asked, frame.needs
        try:
            result = work()
        finally:
            self._stack.pop()
            self._asked = outer
        seen, pending = frame.needs, list(frame.needs)
        for cell in pending:
            fresh = [need for need in cell.needs if need not in seen]
            seen.update(dict.fromkeys(fresh))
            pending += fresh
        return result, [cell.key for cell in seen if cell.definition is _INPUT]

    def sweep(self) -> bool:
        """Once it has grown by a tenth, forget what is out of date and needed by nothing. Returns whether it did."""
        self._asked.clear()  # by no query
        is_due = 0 < self._swept_at * 1.1 < len(self) - 500
        if is_due:
            self.link()
            pending = [cell for table in self._tables.values() for cell in table.values()]
            while pending:
                cell = pending.pop()
                table = self._tables[cell.definition]
                if not cell.users and (cell.dirty or cell.value is _UNSET) and cell.key in table:
                    del table[cell.key]
                    _withdraw(cell)
                    pending += cell.needs
                    cell.needs = ()
            self._swept_at = 0
        self._swept_at = self._swept_at or len(self)
        return is_due

    def _get(self, owner: Any, definition: _Definition, arguments: tuple[Hashable, ...], cell: _Cell | None) -> Any:
        """The value of a query that is new, running, in a cycle, or may be out of date."""
        stack = self._stack
        if self._raised and not stack:
            self._refresh_firewalls(owner)
            cell = self._tables[definition].get(arguments)
        if cell is None:
            cell = _Cell(definition, arguments, True)
            if self.is_sealed and not definition.is_recursive:  # only cycles still need a frame
                self._asked[cell] = None
                cell.value, cell.dirty = self._run(owner, cell, {}), False
                self._tables[definition][arguments] = cell
                return cell.value
            self._tables[definition][arguments] = cell
        self._asked[cell] = None
        if cell.depth >= 0:
            stack[-1].lowest = min(stack[-1].lowest, cell.depth)
            stack[cell.depth].heads_cycle = True
            return cell.definition.in_cycle()
        if cell.dirty:
            self._refresh(owner, cell)
        if cell.cycle is not None:
            self._join_cycle(cell.cycle)
        return cell.value

    def _join_cycle(self, head: _Frame) -> None:
        """Whoever reads a member of a cycle that is still open is a member too."""
        while not head.running and head.cell.cycle not in (None, head):
            assert head.cell.cycle
            head = head.cell.cycle
        self._own_sources |= head.cell.sources
        if head.running and self._stack:
            self._stack[-1].lowest = min(self._stack[-1].lowest, head.cell.depth)

    def _refresh(self, owner: Any, cell: _Cell) -> None:
        if self.cancelled():
            raise Cancelled
        frame, stack = _Frame(cell), self._stack
        cell.depth = len(stack)
        stack.append(frame)
        try:
            if cell.value is _UNSET or cell.cycle is not None or self._is_stale(owner, frame):
                self._compute(owner, frame)
            cell.dirty, cell.verified = False, self.revision
        except BaseException:
            self._forget_cycle_members(frame)
            raise
        finally:
            stack.pop()
            cell.depth, frame.running = -1, False
            frame.needs.clear()

    def _is_stale(self, owner: Any, frame: _Frame) -> bool:
        for need in frame.cell.needs:
            if need.depth >= 0:
                return True
            if need.dirty:
                self._refresh(owner, need)
            if need.changed > frame.cell.verified or need.cycle is not None:
                return True
        return False

    def _compute(self, owner: Any, frame: _Frame) -> None:
        cell = frame.cell
        value = self._run(owner, cell, frame.needs)
        cell.cycle = None
        if frame.lowest <= cell.depth:
            # Every member gets the same answer, whichever was asked first.
            value, cell.cycle = cell.definition.in_cycle(), self._stack[frame.lowest]
        if cell.needs:
            _withdraw(cell)
        cell.needs = tuple(frame.needs)
        if self._is_linked:
            _announce(cell)
        if cell.value is _UNSET or cell.value != value:
            cell.value, cell.changed = value, self.revision

    def _run(self, owner: Any, cell: _Cell, needs: dict[_Cell, None]) -> Any:
        outer_sources, outer_needs = self._own_sources, self._asked
        self._own_sources, self._asked = 0, needs
        try:
            return cell.definition.compute(owner, *cell.key)
        finally:
            if self.bit_of is not None:
                cell.sources = self.sources
            self._own_sources, self._asked = outer_sources, outer_needs

    def _forget_cycle_members(self, frame: _Frame) -> None:
        """An abandoned query never records its needs, so what leaned on it must run again."""
        if frame.heads_cycle:
            self.link()
        pending = [user for user in frame.cell.users or () if not user.dirty]
        while pending:
            user = pending.pop()
            user.dirty = True
            pending.extend(above for above in user.users or () if not above.dirty)


def _announce(cell: _Cell) -> None:
    for need in cell.needs:
        users = need.users
        if users is None:
            need.users = [cell]
        elif isinstance(users, set):
            users.add(cell)
        elif len(users) < _FEW_USERS:
            users.append(cell)
        else:
            need.users = {*users, cell}


def _withdraw(cell: _Cell) -> None:
    for need in cell.needs:
        if need.users and cell in need.users:
            need.users.remove(cell)


class HasMemo(Protocol):
    memo: Memo


Owner = TypeVar("Owner", bound=HasMemo)
Arguments = ParamSpec("Arguments")


class _Definition:
    __slots__ = ("compute", "in_cycle", "is_firewall", "is_recursive")

    def __init__(self, compute: Callable[..., Any], in_cycle: Callable[[], Any] | None, is_firewall: bool) -> None:
        self.compute, self.in_cycle, self.is_firewall = compute, in_cycle or self._refuse, is_firewall
        self.is_recursive = in_cycle is not None

    def _refuse(self) -> Any:
        raise RuntimeError(f"{self.compute.__qualname__} depends on itself")


_INPUT = _Definition(lambda: None, None, False)  # never computed: an input's cell is never dirty


def recursive_query(
    fallback: Any,
) -> Callable[[Callable[Concatenate[Owner, Arguments], Result]], Callable[Concatenate[Owner, Arguments], Result]]:
    """A query that may come to need itself: every member of such a cycle then yields `fallback`."""
    return lambda compute: _memoised(compute, lambda: fallback)


def query(
    compute: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Memoise a function of a workspace and hashable positional arguments. Callers must not mutate its result."""
    return _memoised(compute)


def firewall_query(
    compute: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """A cheap query that few keystrokes change. It may read another only if that one reads none."""
    return _memoised(compute, is_firewall=True)


def _memoised(
    compute: Callable[..., Result], in_cycle: Callable[[], Any] | None = None, *, is_firewall: bool = False
) -> Callable[..., Result]:
    definition = _Definition(compute, in_cycle, is_firewall)

    @wraps(compute)
    def ask(owner: HasMemo, *arguments: Hashable) -> Any:
        memo = owner.memo
        cell = memo._tables[definition].get(arguments)
        if cell is None or cell.dirty or cell.cycle is not None or memo._raised:  # a running query is dirty too
            return memo._get(owner, definition, arguments, cell)
        memo._asked[cell] = None
        return cell.value

    return ask
