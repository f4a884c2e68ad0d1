"""The paths that Spring Security's filters answer by themselves: signing in with a form, and signing out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from seamline.base.anchors import Anchor
from seamline.domain.facts import ANY_METHOD, Endpoint, Fact
from seamline.domain.values import External, Handle, Value, text
from seamline.libraries.servers.java_paths import mapped_paths, router_of
from seamline.libraries.wiring.java_modules import deployed_in, module_of
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.semantics.users import mentions

library = Library("java")

HTTP_SECURITY = "org.springframework.security.config.annotation.web.builders.HttpSecurity"
_CONFIGURER = f"{HTTP_SECURITY}.<configurer>"
_DEFAULT_PATHS = {"formLogin": "/login", "logout": "/logout"}


class _Setting(Fact, frozen=True):
    """`name` is the method that was called on the configurer `of`; or `of` itself, where that is switched on."""

    of: str
    name: str
    value: Value
    at: Anchor


@library.method(HTTP_SECURITY, *_DEFAULT_PATHS)
def configurer(call: Call) -> Value:
    made = call.make(_CONFIGURER, call.name)
    call.run.emit(_Setting(call.name, call.name, text(_DEFAULT_PATHS[call.name]), call.at))
    for customizer in call.arguments:
        if type(customizer) is External and customizer.path.endswith(".disable"):
            call.run.emit(_Setting(call.name, "disable", customizer, call.at))
        else:
            call.run.call(customizer, (made,))
    return call.receiver if call.arguments else made


@library.method(_CONFIGURER, "*")
def configure(call: Call) -> Value:
    if call.name in ("loginPage", "loginProcessingUrl", "logoutUrl", "disable"):
        call.run.emit(_Setting(str(call.handle.state), call.name, call.argument(0), call.at))
    return Handle(HTTP_SECURITY, {}, None, None) if call.name in ("and", "disable") else call.receiver


def endpoints(project: Project, application: str, framework: str, own: Sequence[Endpoint]) -> Iterator[Endpoint]:
    """They have no handler. Where a controller maps the same path and method, it keeps its requests."""
    files = real_files(project, "java", "HttpSecurity", "ServerHttpSecurity")
    deployed = (file for file in files if application in deployed_in(project, module_of(project, file)))
    units = dict.fromkeys(
        unit for file in deployed for word in _DEFAULT_PATHS for unit in mentions(project, file, word)
    )
    for method, setting in (one for unit in units for one in _served(project.effects_of(unit).of(_Setting))):
        for path in mapped_paths(project, application, setting.value):
            mapped = {verb for one in own if one.path.pattern == path.pattern for verb in one.methods}
            if not path.pattern.gap and mapped.isdisjoint((method, ANY_METHOD)):
                yield Endpoint(router_of(application, framework), (method,), path, None, setting.at)


def _served(settings: Sequence[_Setting]) -> Iterator[tuple[str, _Setting]]:
    disabled = {one.of for one in settings if one.name == "disable"}
    last = {one.name: one for one in settings if one.of not in disabled}
    if default := last.get("formLogin"):
        # A page of the application's own also moves the form's target; only the default page is generated.
        yield "POST", last.get("loginProcessingUrl") or last.get("loginPage") or default
        yield from () if "loginPage" in last else [("GET", default)]
    if default := last.get("logout"):
        # While CSRF protection is on, only POST signs out.
        yield from ((method, last.get("logoutUrl", default)) for method in ("GET", "POST", "PUT", "DELETE"))
