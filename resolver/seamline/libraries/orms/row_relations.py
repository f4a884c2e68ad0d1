"""The kit for active records whose rows have their related rows as members."""

from msgspec import Struct

from seamline.domain.values import RUNTIME, Class, Value
from seamline.libraries.orms.builders import Builder, Query, query_of
from seamline.rules.call import Call
from seamline.rules.queries import change_matching_rows, use


class Relation(Struct, frozen=True):
    """What a row of `owner` has under `name`. `through` is the table between two many-to-many models."""

    owner: Class
    name: str
    target: Class
    many: bool
    through: str | None = None


def related_rows(call: Call, queries: Builder, relation: Relation) -> Value:
    """Read a relation. It gives a query if there are many rows, and otherwise the row."""
    tables = queries.tables_of(call, relation.target)
    rows = queries.step(call, Query(tables, model=relation.target, relation=relation), tables)
    use(call, filter(None, [relation.through]), "read", "the relation's join table", implicit=True, query=rows)
    return rows if relation.many else call.run.new_instance(relation.target, RUNTIME)


def change_links(call: Call) -> Value:
    """The rule for a many-to-many relation's `add`, `remove` and `clear`, which touch only the join table."""
    state = query_of(call.receiver)
    if isinstance(state.relation, Relation) and (through := state.relation.through):
        change_matching_rows(call, call.handle, [through], voided=state.subjects)
    return RUNTIME
