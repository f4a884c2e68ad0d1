"""The kit for drivers that have no models, and hand out a table or a collection by its name."""

from msgspec import Struct

from seamline.base.anchors import Clue
from seamline.domain.confidence import EvidenceClass
from seamline.domain.edges import Access
from seamline.domain.facts import Use
from seamline.domain.values import Handle, Unknown, Value, literals
from seamline.rules.call import Call
from seamline.rules.queries import lose_tables, records_tables


class _Named(Struct, frozen=True):
    """The state of a table's handle: the names that it may have, and how sure it is that it is a table."""

    names: tuple[str, ...] = ()
    evidence: EvidenceClass = EvidenceClass.BOUND


def named_table(call: Call, kind: str, name: Value, evidence: EvidenceClass = EvidenceClass.BOUND) -> Handle:
    return call.make(kind, _Named(tuple(literals(call.run.textual(name))), evidence))


def operate(call: Call, *, reads: bool, writes: bool) -> Value:
    """Record what a method of such a handle does. Its result is data, or a cursor over data."""
    named = call.handle.state or _Named()
    if not named.names:
        lose_tables(call, f"the table of `{call.name}` is not known")
    accesses: dict[Access, bool] = {"read": reads, "write": writes}
    for access in filter(accesses.__getitem__, accesses) if records_tables(call) else ():
        clue = Clue(f"`{call.name}` {access}s it", call.at)
        call.run.emit(*(Use(name, access, clue, named.evidence) for name in named.names))
    call.run.escape(*call.arguments)
    return Unknown(f"the result of `{call.name}`", library=call.path)
