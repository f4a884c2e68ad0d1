"""NestJS checks a path parameter with the pipes of its `@Param`. Its TypeScript type checks nothing."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.patterns import ParameterType
from seamline.domain.values import External, Function
from seamline.rules.context import Context
from seamline.rules.declarations import parameters
from seamline.rules.library import Library
from seamline.syntax import ir

library = Library("typescript")

_PIPES: dict[str, ParameterType] = {
    "@nestjs/common.ParseIntPipe": "number",
    "@nestjs/common.ParseFloatPipe": "number",
    "@nestjs/common.ParseUUIDPipe": "UUID",
}


@library.parameter_types("NestJS")
def declared_types(run: Context, handler: Function) -> Iterator[tuple[str, ParameterType]]:
    for slot in parameters(run, handler):
        for decorator, annotation in zip(slot.node.decorators, slot.annotations(), strict=True):
            match decorator:
                # Only the first pipe sees the text as it was sent.
                case ir.Call(args=[ir.Str(value=name), pipe, *_]) if annotation.path == "@nestjs/common.Param":
                    named = run.evaluate(pipe.callee if type(pipe) is ir.Call else pipe, slot.frame)
                    if type(named) is External and named.path in _PIPES:
                        yield name, _PIPES[named.path]
