"""A public host that is this workspace in production, as a mobile app or a plugin names it.

A third party shares a path or two with us by chance. A server that mirrors another's API shares many, but it calls
them from its own package.
"""

from __future__ import annotations

from seamline.base.memo import query
from seamline.boundaries.http.routes import Route
from seamline.boundaries.http.samples import is_convincing, package_of, patterns_with_path, sampled_requests
from seamline.boundaries.http.services import runs_on_server
from seamline.domain.values import Identity
from seamline.rules.analysis import Analysis
from seamline.source.paths import language_of


def is_production_host(analysis: Analysis, host: str, client: str, route: Route) -> bool:
    """Whether most of what a script's package asks of the host is served by the application of this route."""
    package, server = package_of(analysis, client), route.endpoint.at.file
    is_beside_server = language_of(server) == "typescript" and package_of(analysis, server) == package
    if is_beside_server or runs_on_server(analysis, client):
        return False
    return _serves_most(analysis, route.application.router, package, host)


@query
def _serves_most(analysis: Analysis, application: Identity, package: str, host: str) -> bool:
    paths = {one.path for one in sampled_requests(analysis, package, host)}
    reached = list(filter(None, (patterns_with_path(analysis, application, path) for path in paths)))
    return is_convincing(reached, len(paths))
