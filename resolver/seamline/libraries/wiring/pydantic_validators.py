"""The validators that Pydantic runs when code makes a model. They are followed for their tables alone."""

from __future__ import annotations

from seamline.domain.values import NOTHING, RUNTIME, Class, Function, Instance, Value
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import annotations_of
from seamline.rules.library import Library
from seamline.rules.queries import is_summarised, records_tables

_MODELS = ("pydantic.BaseModel", "pydantic.v1.BaseModel")
_DECORATORS = frozenset({"field_validator", "model_validator", "validator", "root_validator"})

library = Library("python")


@library.method(_MODELS, "__init__")
def initialised(call: Call) -> Value:
    if type(call.this) is Instance:
        _run_validators(call, call.this)
    return NOTHING


@library.method(_MODELS, "model_validate", "model_validate_json", "model_validate_strings", "parse_obj", "parse_raw")
def validated(call: Call) -> Value | None:
    """Outside a search for tables the result stays unknown, or its defaults would pass for what the input holds."""
    model = call.run.instance_of(call.this) if type(call.this) is Class and is_summarised(call) else None
    if type(model) is Instance:
        _run_validators(call, model)
    return model


def _run_validators(call: Call, model: Instance) -> None:
    run = call.run
    for holder in run.info(model.cls).lineage if records_tables(call) else ():
        for name, method in run.methods(holder):
            is_overridden = (found := run.declaration(model.cls, name)) is None or found[0] != holder
            if not is_overridden and (name == "model_post_init" or _is_validator(run, method)):
                run.call(run.member(model, name), rest=RUNTIME, at=call.at)


def _is_validator(run: Context, method: Function) -> bool:
    paths = (one.path for one in annotations_of(run, method))
    return any(path.startswith("pydantic.") and path.rpartition(".")[2] in _DECORATORS for path in paths)
