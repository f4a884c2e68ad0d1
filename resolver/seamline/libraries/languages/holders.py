"""What only stands for another value: lazy proxies, holders of one value, and new names of types."""

from __future__ import annotations

from seamline.domain.values import INERT, RUNTIME, TYPE_ARGUMENTS, Class, External, Function, Value
from seamline.rules.call import Call
from seamline.rules.library import CALLED, FACTORY, Library
from seamline.syntax import ir

_JAVA_HOLDERS = ("java.lang.ThreadLocal", "java.util.function.Supplier", "java.util.concurrent.atomic.AtomicReference")

library = Library("python")
library.alias("typing.TypedDict", "typing_extensions.TypedDict")


@library.method(FACTORY, CALLED)
def made_by_factory(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.handle.fields.get("made", RUNTIME)


@library.method(_JAVA_HOLDERS, "get")
@library.method("async_hooks.AsyncLocalStorage", "getStore")
def held(call: Call) -> Value | None:
    return call.held_by_type()


@library.function("async_hooks.AsyncLocalStorage")
def local_storage(call: Call) -> Value:
    run, node = call.run, call.run.project.node(call.at)
    types = [run.type_of(one, run.frame) for one in node.types if run.frame] if type(node) is ir.Call else []
    return call.make(call.path, INERT, **{TYPE_ARGUMENTS: run.seq(types)})


@library.method("async_hooks.AsyncLocalStorage", "run")
def run_with_store(call: Call) -> Value:
    return call.run.call(call.argument(1), call.arguments[2:], rest=call.rest)


@library.function("werkzeug.local.LocalProxy")
def proxy(call: Call) -> Value | None:
    given = call.argument(0, "local")
    return call.run.call(given) if isinstance(given, Function | Class) else None


@library.function("typing.NewType")
def renamed_class(call: Call) -> Value | None:
    given = call.argument(1, "tp")
    return given if type(given) is Class else None


@library.function("util.promisify", "asgiref.sync.sync_to_async", "asgiref.sync.async_to_sync")
@library.function("channels.db.database_sync_to_async")
def awaitable(call: Call) -> Value | None:
    """`await` is dropped, so the result is called as the function is."""
    given = call.argument(0)
    return given if isinstance(given, Function | Class | External) else None


@library.function("cn.hutool.extra.spring.SpringUtil.getBean")
def bean(call: Call) -> Value | None:
    return next((call.run.instance_of(one) for one in call.arguments if type(one) is Class), None)
