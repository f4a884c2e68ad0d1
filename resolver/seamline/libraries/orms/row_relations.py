"""The kit for active records whose rows have their related rows as members."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from seamline.domain.values import RUNTIME, Applied, Class, Function, Value
from seamline.libraries.orms.builders import Builder, Query, query_of
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import Annotation, fields
from seamline.rules.queries import change_matching_rows, entries, use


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


def decorated_relations(run: Context, cls: Class, kinds: Sequence[str]) -> Iterator[tuple[str, Annotation, Class]]:
    """A script's fields that carry one of these decorators. The target is what its callback gives, or else the type."""
    for slot in (one for holder in reversed(run.info(cls).lineage) for one in fields(run, holder)):
        for mark in (one for one in slot.annotations() if one.path in kinds):
            given = dict(entries(mark.argument(0))).get("entity", mark.argument(0))
            declared = run.call(given) if type(given) is Function else slot.declared()
            target = declared.arguments[0] if type(declared) is Applied and declared.arguments else declared
            if type(target) is Class:
                yield slot.name, mark, target
