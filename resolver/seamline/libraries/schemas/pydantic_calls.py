"""Pydantic's models in a handler that declares nothing: it validates its raw input with one, and dumps another."""

from __future__ import annotations

from seamline.domain.schemas import Field
from seamline.domain.values import FALSE, TRUE, Class, Instance, Value
from seamline.libraries.schemas.pydantic_options import model_options
from seamline.libraries.schemas.python_types import TypeReader
from seamline.rules.call import Call
from seamline.rules.declarations import direct_subclasses
from seamline.rules.schemas.handlers import validate
from seamline.rules.schemas.library import SchemaLibrary, field_run, ordinary_result
from seamline.rules.schemas.literals import DESCRIBED

_MODEL = "pydantic.BaseModel"
_KEEPS_KEYS = {"mode", "by_alias", "exclude_none", "exclude_unset", "exclude_defaults", "warnings"}

library = SchemaLibrary("python")


@library.method(_MODEL, "model_validate", "parse_obj")
def validated(call: Call) -> Value | None:
    if type(call.this) is not Class:
        return None
    validate(call, call.argument(0, "obj"), TypeReader(field_run(call), "request").schema(call.this))
    return ordinary_result(call) or call.run.instance_of(call.this)


@library.method(_MODEL, "model_dump", "dict")
def dumped(call: Call) -> Value | None:
    """An object may be of a subclass, with further fields."""
    run, model = field_run(call), call.this
    if type(model) is not Instance or call.rest or call.keywords.keys() - _KEEPS_KEYS:
        return None
    by_alias = call.keywords.get("by_alias") or model_options(run, model.cls).given.get("serialize_by_alias", FALSE)
    if by_alias not in (TRUE, FALSE) or direct_subclasses(run.project, model.cls):
        return None
    schema = TypeReader(run, "response" if by_alias == TRUE else "response by attribute").schema(model.cls)
    return run.new_handle(DESCRIBED, {}, Field("", schema))
