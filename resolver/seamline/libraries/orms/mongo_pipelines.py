"""MongoDB's aggregation pipelines, whose stages name further collections."""

from seamline.domain.values import NOTHING, Seq, Unknown, Value, literal, present
from seamline.rules.call import Call
from seamline.rules.queries import entries, lose_tables, use

_MAX_DEPTH = 6


def run_stages(call: Call, pipeline: Value, depth: int = 0) -> None:
    """Record the collections that the stages read and write."""
    if depth == _MAX_DEPTH:
        if present(pipeline):
            lose_tables(call, f"pipelines that are nested more than {_MAX_DEPTH} deep are not read")
        return
    stages = (one for listed in present(pipeline) for one in (listed.every if type(listed) is Seq else [listed]))
    if unknown := next((one for one in stages if type(one) is Unknown), None):
        lose_tables(call, "a stage of a pipeline could not be evaluated, and may name a collection", unknown)
    for operator, given in entries(pipeline):
        options = dict(entries(given))
        if operator in ("$lookup", "$graphLookup", "$unionWith", "$out", "$merge"):
            named = options.get("from") or options.get("coll") or options.get("into") or given
            if name := literal(named):
                use(call, [name], "write" if operator in ("$out", "$merge") else "read", f"`{operator}` names it")
            else:
                lose_tables(call, f"the collection of `{operator}` could not be evaluated", named)
        for inner in options.values() if operator == "$facet" else [options.get("pipeline", NOTHING)]:
            run_stages(call, inner, depth + 1)
