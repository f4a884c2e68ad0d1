"""Environment variables that are read through a schema of Zod or Joi, which gives them their defaults."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.values import FALSE, INERT, RUNTIME, TRUE, External, Record, Value, text
from seamline.libraries.languages.environment import variable
from seamline.libraries.languages.object_literals import written_key
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.semantics.users import mentions
from seamline.syntax import ir

library = Library("typescript")
_SCHEMA, _DEFAULTS = "globalThis.<schema of variables>", "<defaults>"
_ENVIRONMENTS = (External("globalThis.process.env"), External("globalThis.import.meta.env"))
# These leave a variable's text as it is. Any other, such as `transform` or `lowercase`, may not.
_CHECKING = frozenset(
    {"string", "enum", "default", "optional", "required", "allow", "valid", "min", "max", "nonempty", "url", "uri"}
    | {"regex", "pattern", "startsWith", "endsWith", "refine", "trim", "describe", "description"}
)


@library.function("zod.object", "zod.z.object", "joi.object", "@hapi/joi.object")
@library.method(_SCHEMA, "keys")
def schema(call: Call) -> Value | None:
    """Only in a file that mentions the environment, and only if some key has a text for its default."""
    project = call.run.project
    node = project.node(call.at) if mentions(project, call.at.file, "env") else None
    if type(node) is not ir.Call:
        return None
    entries = node.args[0].entries if node.args and type(node.args[0]) is ir.Fields else ()
    plain = {written_key(one): _default(one.value) for one in entries if type(one) is ir.Entry}
    defaults: dict[str, Value] = {
        name: text(one.value, replace(call.at, node=one.n)) for name, one in plain.items() if one
    }
    if type(earlier := call.handle.fields.get(_DEFAULTS)) is Record:  # `keys` adds to a schema
        defaults = {name: one for name, one in earlier.fields.items() if name not in plain} | defaults
    if node.args and not defaults:
        return None
    return call.make(_SCHEMA, INERT, **{_DEFAULTS: call.run.record(defaults)})


def _default(node: ir.Node) -> ir.Str | None:
    calls: dict[str, ir.Nodes] = {}
    while type(node) is ir.Call and type(node.callee) is ir.Member:
        calls.setdefault(node.callee.name, node.args)
        node = node.callee.obj
    given = next(iter(calls.get("default", ())), None)
    return given if type(given) is ir.Str and _CHECKING.issuperset(calls) else None


@library.method(_SCHEMA, "unknown", "prefs", "options", "required", "passthrough", "strict", "refine", "superRefine")
def chain(call: Call) -> Value | None:
    return None if _drops_defaults(call) else call.receiver


def _drops_defaults(call: Call) -> bool:
    return any(type(one) is Record and one.fields.get("noDefaults", FALSE) != FALSE for one in call.arguments)


@library.method(_SCHEMA, "parse", "safeParse", "validate")
def checked(call: Call) -> Value | None:
    run, defaults = call.run, call.handle.fields.get(_DEFAULTS)
    if call.argument(0) not in _ENVIRONMENTS or type(defaults) is not Record or _drops_defaults(call):
        return None
    values = run.record({name: variable(call, name, one) for name, one in defaults.fields.items()}, RUNTIME)
    wrapped: dict[str, Value] = {"success": TRUE, "data": values} if call.name == "safeParse" else {"value": values}
    return values if call.name == "parse" else run.record(wrapped, RUNTIME)
