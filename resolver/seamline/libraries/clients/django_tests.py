"""The test clients of Django and the REST framework, and `reverse`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Path
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter
from seamline.domain.texts import concat
from seamline.domain.values import RUNTIME, Handle, Module, Unknown, Value, join, literal, text
from seamline.libraries.servers.django.rest_routers import router_names
from seamline.libraries.servers.django.settings import uses_django
from seamline.libraries.servers.django.urls import Named, conf_of, root_confs
from seamline.libraries.servers.django.views import VERBS
from seamline.libraries.wiring.pytest_fixtures import BUILT_IN
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.context import Project
from seamline.rules.library import Library

library = Library("python", client_words=("APIClient",), url_words=("reverse", "reverse_lazy"))
CLIENT = "django.test.Client"
library.alias("django.test", "django.test.client", "django.test.testcases")
library.alias(CLIENT, "django.test.AsyncClient", "rest_framework.test.APIClient")
library.alias("django.urls.reverse", "django.urls.reverse_lazy", "django.core.urlresolvers.reverse")
_CASES = [
    f"{module}{kind}TestCase"
    for module in ("django.test.", "rest_framework.test.API")
    for kind in ("", "Simple", "Transaction", "LiveServer")
]
_MAX_INCLUDES = 8


@library.function(CLIENT)
@library.attribute(_CASES, "client", "async_client")
def client(call: Call) -> Value:
    return Handle(CLIENT, {}, None, None)


@library.method(BUILT_IN, "client", "admin_client", "async_client")
def fixture(call: Call) -> Value | None:
    """Of pytest-django."""
    return client(call) if uses_django(call.run.project) else None


@library.method(CLIENT, *VERBS, "generic")
def request(call: Call) -> Value:
    is_generic = call.name == "generic"
    method = call.argument(0, "method") if is_generic else call.name
    send(call, method, call.argument(int(is_generic), "path"), direct=True)
    return RUNTIME


@query
def _named_paths(project: Project) -> dict[str, tuple[Path, ...]]:
    def named(file: str, depth: int) -> Iterator[Named]:
        for one in conf_of(project, file).names if depth < _MAX_INCLUDES else ():
            below: Iterable[Named] = [Named("", Path())]
            if type(one.holder) is Module:
                below = named(one.holder.file, depth + 1)
            elif one.holder:
                below = router_names(project.inspector(Anchor.in_text(file)), one.holder, file)
            yield from (Named(one.name + own.name, one.path + own.path) for own in below)

    found: dict[str, tuple[Path, ...]] = {}
    for name, path in ((one.name, one.path) for root in root_confs(project) for one in named(root, 0)):
        if not path.alias and not path.pattern.gap:
            found[name] = (*found.get(name, ()), path)
    return found


@library.function("django.urls.reverse", "rest_framework.reverse.reverse")
def reverse(call: Call) -> Value | None:
    """Of several paths with one name, those that take the arguments given."""
    run, name = call.run, literal(call.argument(0, "viewname"))
    if name is None or run.mode is not Mode.REQUESTS:
        return None
    first = 1 if call.path.startswith("rest_framework") else 2
    listed, keyed = call.argument(first, "args"), run.merged(call.argument(first + 1, "kwargs"))
    count = len(keyed.fields) + len(run.elements(listed)[0])
    paths = _named_paths(run.project).get(name, ())
    fitting = [one for one in paths if sum(isinstance(token, Parameter) for token in one.pattern.tokens) == count]
    urls = [
        concat(
            text(token, call.at) if isinstance(token, str) else Unknown(f"the argument `{token}`")
            for token in ("/", *one.pattern.tokens)
        )
        for one in fitting or paths
    ]
    return join(urls) if urls else Unknown(f"the URL named `{name}`, which was not found")
