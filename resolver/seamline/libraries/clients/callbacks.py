"""What the libraries of front ends do with the functions that they are given: who calls those, and through what."""

from __future__ import annotations

from seamline.rules.library import Library, Treatment

_LIFECYCLE = (
    *("ngOnInit", "ngOnChanges", "ngAfterViewInit", "ngAfterContentInit", "ngOnDestroy"),
    *("componentDidMount", "componentDidUpdate", "componentWillMount", "componentWillUnmount"),
)
library = Library("typescript", callback_options=("queryFn", "mutationFn"), lifecycle_methods=_LIFECYCLE)
_QUERY, _TOOLKIT, _SAGA = "@tanstack/react-query", "@reduxjs/toolkit", "redux-saga/effects"

library.treats(
    Treatment.DEFERS, "react.useCallback", "react.useEffectEvent", "react.useActionState", "react-dom.useFormState"
)
library.treats(Treatment.DEFERS, "lodash.debounce", "lodash.throttle", "lodash.memoize", "lodash.once")
library.treats(Treatment.DEFERS, "use-debounce.useDebouncedCallback", "use-debounce.useThrottledCallback")
library.treats(Treatment.DEFERS, "@vueuse/core.useDebounceFn", "@vueuse/core.useThrottleFn", "swr/mutation")
library.treats(Treatment.DEFERS, "react-use.useAsyncFn", "ahooks.useMemoizedFn", "ahooks.useDebounceFn")
library.treats(Treatment.DEFERS, *(f"{_QUERY}.{prefix}Mutation" for prefix in ("use", "create", "inject")))
library.treats(
    Treatment.DEFERS, f"{_TOOLKIT}.createAsyncThunk", "mobx.action", "mobx.flow", "@ngrx/signals/rxjs-interop.rxMethod"
)

library.treats(Treatment.DEFERS, "recoil.selector", "recoil.selectorFamily")

for _package in ("@xstate/react", "@xstate/vue", "@xstate/svelte"):
    library.treats(Treatment.RUNS, *(f"{_package}.use{kind}" for kind in ("Machine", "Actor", "ActorRef", "Interpret")))

library.treats(Treatment.KEEPS, f"{_QUERY}.queryOptions", f"{_QUERY}.infiniteQueryOptions", f"{_QUERY}.mutationOptions")
library.treats(Treatment.KEEPS, "globalThis.Object.freeze", "mobx.makeAutoObservable", "mobx.observable")
library.treats(Treatment.KEEPS, "vue.reactive", "vue.readonly", "vue.markRaw", "vue.defineComponent", "vue.extend")
library.treats(Treatment.KEEPS, "redux.bindActionCreators", f"{_TOOLKIT}.bindActionCreators")
library.treats(
    Treatment.MERGES, "globalThis.Object.assign", *(f"lodash.{name}" for name in ("assign", "extend", "merge"))
)

library.treats(Treatment.READS_CONTEXT, "react.useContext", "react.use")

for _package in (_SAGA, "typed-redux-saga"):
    library.treats(Treatment.LISTENS, *(f"{_package}.take{which}" for which in ("Every", "Latest", "Leading")))
library.treats(Treatment.LISTENS, "@ngrx/effects.ofType", "redux-observable.ofType", "@ngxs/store.Action")

# Reducers name a thunk's and an endpoint's actions through these, and send nothing.
library.inert_members.update(("pending", "fulfilled", "rejected", "settled", "typePrefix", "select", "useQueryState"))
library.inert_members.update(("matchPending", "matchFulfilled", "matchRejected"))


@library.generates
def endpoint_hooks(endpoint: str) -> list[str]:
    """RTK Query makes these for each endpoint."""
    name = endpoint[:1].upper() + endpoint[1:]
    return [f"use{name}Query", f"useLazy{name}Query", f"use{name}InfiniteQuery", f"use{name}Mutation"]
