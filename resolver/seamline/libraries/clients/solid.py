"""Solid's resources. Its contexts are React's, in `react_context.py`."""

from __future__ import annotations

from seamline.domain.values import FALSE, RUNTIME, TRUE, Function, Unknown, Value, join, present
from seamline.rules.call import Call
from seamline.rules.library import Library

library = Library("typescript")


@library.function("solid-js.createResource")
def create_resource(call: Call) -> Value:
    """A source may come before the fetcher. While it is null or false, nothing is fetched."""
    run = call.run
    has_source = run.is_callable(call.argument(1))
    source, fetcher = call.arguments[:2] if has_source else (TRUE, call.argument(0))
    current = (run.call(one) if isinstance(one, Function | Unknown) else one for one in present(source))
    if keys := [key for value in current for key in present(value) if key != FALSE]:
        run.call(fetcher, (join(keys), RUNTIME))
    run.escape(*call.arguments)
    return RUNTIME
