"""What a finding about a broken request says, and the text that it points at."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from seamline.answers.broken.certainty import Broken, takes
from seamline.answers.finding_shapes import Code, Fix
from seamline.base.anchors import Anchor
from seamline.boundaries.http.addresses import shown
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import HOLE, split
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.suggestions import nearest_routes
from seamline.domain.edges import Evidence
from seamline.domain.values import Piece
from seamline.rules.analysis import Analysis

_PLAIN_PATH = re.compile(r"[\w.~:@/-]*")


def code_of(broken: Broken) -> Code:
    is_wrong_method = broken.link.cause == "wrong-method" if broken.link.is_named else broken.other_methods
    return "wrong-method" if is_wrong_method else "no-route"


def subject_of(broken: Broken) -> str:
    return f"{broken.link.method or '*'} {shown(broken.link.address.path)}"


def described(analysis: Analysis, broken: Broken) -> tuple[str, Sequence[Route]]:
    """The message, and the routes that it names."""
    link = broken.link
    if link.is_named:
        return link.reason, link.candidates
    request = f"{link.method or 'any method at'} `{shown(link.address.path)}`"
    if others := broken.other_methods:
        taken = ", ".join(dict.fromkeys(method for route in others for method in route.methods))
        return f"`{others[0].pattern}` takes {taken}, not {request}", others
    message = f"no route serves {request}"
    message += f", which arrives as `{shown(broken.path)}`" if broken.path != link.address.path else ""
    if broken.misspelling:
        nearest = [broken.misspelling.route]
    else:
        near = nearest_routes(route_table(analysis), link)
        nearest = sorted(near, key=lambda route: not takes(route, link.method))[:1]
    return message + "".join(f"; the nearest is {' '.join(near.methods)} `{near.pattern}`" for near in nearest), nearest


def handler_evidence(analysis: Analysis, routes: Iterable[Route]) -> tuple[Evidence, ...]:
    return tuple(
        Evidence(f"{' '.join(route.methods)} `{route.pattern}`", analysis.place(route.handler.at))
        for route in routes
        if route.handler
    )


def astray_segment(broken: Broken) -> str:
    """Empty if the path is right but for its method, or ends too soon, or goes astray in an unknown."""
    segments = [segment for segment in split(broken.path)[0] if segment]
    is_in_path = not broken.other_methods and not broken.link.is_named and broken.astray < len(segments)
    return segments[broken.astray].partition(HOLE)[0] if is_in_path else ""


def dead_prefix(broken: Broken) -> str | None:
    """The path as written, up to the segment where it goes astray."""
    segment, written = astray_segment(broken), split(broken.link.address.path)[0]
    if segment not in written[:-1]:
        return None
    return shown("/" + "/".join(written[: written.index(segment) + 1])) if segment else None


def pieces_holding(link: Link, text: str) -> list[Anchor]:
    """The pieces of the URL that hold these segments whole."""
    pattern = re.compile(_whole(text))
    pieces = (part for part in link.variant.url if isinstance(part, Piece) and not part.secret)
    return list(dict.fromkeys(piece.at for piece in pieces if text and piece.at and pattern.search(piece.text)))


def replacement(analysis: Analysis, link: Link, written: str, wanted: str) -> Fix | None:
    """Only where the text is written once, and what replaces it needs no escaping."""
    pattern = re.compile(_whole(written).encode())
    places = [
        analysis.place_between(at.file, *match.span())
        for at in pieces_holding(link, written)
        for match in pattern.finditer(analysis.files.text(at.file) or b"", *analysis.span(at))
    ]
    if len(places) != 1 or not _PLAIN_PATH.fullmatch(wanted):
        return None
    return Fix(f"Change `{written}` to `{wanted}`", places[0], wanted)


def _whole(text: str) -> str:
    return rf"(?<![\w.~-]){re.escape(text)}(?![\w.~-])"
