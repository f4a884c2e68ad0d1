"""Choosing among the handlers of one path by the query parameters that each asks for, as Spring's `params` does."""

from __future__ import annotations

from collections.abc import Sequence

from seamline.boundaries.http.routes import Fit
from seamline.domain.facts import QueryString


def chosen_by_query(rivals: Sequence[Fit], query: QueryString) -> Sequence[Fit]:
    """The one that asks for the most of what is sent; or, if that cannot be told, all that are not ruled out."""
    verdicts = [(fit, _all_hold(fit.route.endpoint.query_conditions, query)) for fit in rivals]
    possible = [(fit, holds) for fit, holds in verdicts if holds is not False]
    most = max((len(fit.route.endpoint.query_conditions) for fit, holds in possible if holds), default=0)
    best = [fit for fit, _ in possible if len(fit.route.endpoint.query_conditions) >= most]
    return best or rivals


def _all_hold(conditions: Sequence[str], query: QueryString) -> bool | None:
    verdicts = [_holds(one, query) for one in conditions]
    return False if False in verdicts else None if None in verdicts else True


def _holds(condition: str, query: QueryString) -> bool | None:
    """It is `name`, `!name`, `name=value` or `name!=value`."""
    subject, has_value, value = condition.partition("=")
    name, sent = subject.strip("!"), dict(query.pairs)
    if name not in sent:
        matches = False if query.is_whole else None
    else:
        matches = True if not has_value else None if sent[name] is None else sent[name] == value
    return matches if matches is None or name == subject else not matches
