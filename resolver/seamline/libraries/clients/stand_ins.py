"""The libraries that take a function and return a stand-in for it, which calls it later."""

from __future__ import annotations

from seamline.rules.library import Library

library = Library("typescript")
library.defers("react.useCallback", "react.useEffectEvent", "react.useActionState", "react-dom.useFormState")
library.defers("lodash.debounce", "lodash.throttle", "lodash.memoize", "lodash.once")
library.defers("use-debounce.useDebouncedCallback", "use-debounce.useThrottledCallback")
library.defers("@vueuse/core.useDebounceFn", "@vueuse/core.useThrottleFn")
library.defers("react-use.useAsyncFn", "ahooks.useMemoizedFn", "ahooks.useDebounceFn", "swr/mutation")
library.defers(*(f"@tanstack/react-query.{prefix}Mutation" for prefix in ("use", "create", "inject")))
library.defers("@reduxjs/toolkit.createAsyncThunk")
# Reducers name a thunk's and an endpoint's actions through these, and send nothing.
library.inert_members.update(("pending", "fulfilled", "rejected", "settled", "typePrefix", "select", "useQueryState"))
library.inert_members.update(("matchPending", "matchFulfilled", "matchRejected"))


@library.generates
def endpoint_hooks(endpoint: str) -> list[str]:
    """RTK Query makes these for each endpoint."""
    name = endpoint[:1].upper() + endpoint[1:]
    return [f"use{name}Query", f"useLazy{name}Query", f"use{name}InfiniteQuery", f"use{name}Mutation"]
