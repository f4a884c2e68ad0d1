"""SQL that goes to a connection which could not be followed, as in `request.db.query("select …")`."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Use
from seamline.domain.values import RUNTIME, Value, present
from seamline.libraries.orms import dbapi, node_drivers
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.rules.queries import UNTRACED, is_statement
from seamline.rules.routers import library_of
from seamline.rules.slices import local_binders
from seamline.syntax import ir

_DRIVERS = {"typescript": node_drivers.DRIVER_WORDS, "python": dbapi.DRIVER_WORDS}
_HOLDERS = ("", "fastify")  # a Fastify plugin hangs its connection on the instance

library = Library("typescript")


@library.method(UNTRACED, "query", "execute", "executemany", "exec", "prepare", "run", "get", "all")
@library.method(UNTRACED, "fetch", "fetchrow", "fetchval", "fetch_all", "fetch_one")
def on_unknown_connection(call: Call) -> Value | None:
    """Only in a workspace that has a driver. What a library made may be the client of another system."""
    run, given, node = call.run, call.argument(0), call.run.project.node(call.at)
    if not any(map(is_statement, present(given))) or run.frame is None:
        return None
    if type(node) is not ir.Call or type(node.callee) is not ir.Member:
        return None
    if type(local_binders(run.project.nodes_down_to(call.at)).get(ir.dotted(node.callee.obj))) is ir.Param:
        return None  # whoever calls the function knows what it is
    with run.silently():
        maker = library_of(run.evaluate(node.callee.obj, run.frame))
    language = run.dialect.language
    if maker.partition(".")[0] not in _HOLDERS or not real_files(run.project, language, *_DRIVERS.get(language, ())):
        return None
    since = len(run.recorded)
    run_sql(call, given)
    run.revise(lambda one: replace(one, evidence=EvidenceClass.UNKNOWN_RECEIVER) if type(one) is Use else one, since)
    run.escape(*call.arguments)
    return RUNTIME
