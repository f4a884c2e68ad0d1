"""Supabase's clients for scripts and Python. `from("books")` names a table, and `select` may embed others."""

import re

from seamline.base.memo import query
from seamline.domain.confidence import EvidenceClass
from seamline.domain.values import RUNTIME, Value, literal, literals
from seamline.libraries.orms.named_tables import named_table, operate
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.rules.queries import UNTRACED, lose_tables, receiver_names, records_tables, use
from seamline.source.paths import Language

CLIENT, _TABLE = "@supabase/supabase-js.SupabaseClient", "@supabase/postgrest-js.PostgrestQueryBuilder"
_WRITES = ("insert", "upsert", "update", "delete")
_EMBEDDED = re.compile(r"(?<![\w!])(\w+)(?:!\w+)*\s*\((?!\s*\))")  # `author:people!inner(name)`, but not `count()`

library = Library("typescript", database_words=("supabase",), databases={CLIENT: "a Supabase client"})
library.alias(CLIENT, "@supabase/postgrest-js.PostgrestClient", "supabase.Client", "supabase.AsyncClient")


@library.function(CLIENT, "@supabase/supabase-js.createClient", "supabase.create_client", "supabase.acreate_client")
@library.method("@supabase/ssr", "createBrowserClient", "createServerClient")
@library.method(CLIENT, "schema")
def client(call: Call) -> Value:
    return call.make(CLIENT)


@library.method(CLIENT, "from", "from_", "table")
def table(call: Call) -> Value:
    return named_table(call, _TABLE, call.argument(0, "table_name"))


@library.method(UNTRACED, "from")
def on_unknown_client(call: Call) -> Value | None:
    """As in `locals.supabase.from("books")`, in a workspace that has the library. Its `storage` holds files."""
    if literal(call.argument(0)) is None or receiver_names(call)[-1:] == ["storage"]:
        return None
    has_library = real_files(call.run.project, "typescript", "supabase")
    return named_table(call, _TABLE, call.argument(0), EvidenceClass.UNKNOWN_RECEIVER) if has_library else None


@library.method(_TABLE, "select", *_WRITES)
def operation(call: Call) -> Value:
    columns = [one for given in call.arguments for one in literals(given)] if call.name == "select" else []
    for name in _EMBEDDED.findall(",".join(columns)) if records_tables(call) else ():
        if _is_queried(call.run.project, call.run.dialect.language, name):
            use(call, [name], "read", "`select` embeds it")
        else:
            lose_tables(call, f"`select` embeds `{name}`, which may be a table or a foreign key")
    return operate(call, reads=call.name == "select", writes=call.name in _WRITES)


@query
def _is_queried(project: Project, language: Language, name: str) -> bool:
    """Whether some query starts from a table of this name."""
    written = re.compile(rf"""\.(from_?|table)\(\s*["'`]{name}["'`]""".encode())
    return any(written.search(project.files.text(file) or b"") for file in real_files(project, language, name))


@library.method(CLIENT, "rpc")
def database_function(call: Call) -> Value:
    lose_tables(call, f"the database runs its function `{literal(call.argument(0)) or '…'}`, which is not read")
    return RUNTIME
