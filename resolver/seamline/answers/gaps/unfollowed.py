"""Requests that the search probably never found: scripts spell the paths of routes that have no known caller."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from seamline.answers.gaps.handed_paths import BUILD_CONFIGURATION, handed_path_at
from seamline.answers.gaps.shapes import Gap
from seamline.answers.graph import caveat
from seamline.answers.spelled_paths import Spelling, spellings_in_scripts
from seamline.boundaries.http.clients import Site
from seamline.boundaries.http.hyperlinks import all_hyperlinks
from seamline.boundaries.http.routes import Route, route_table
from seamline.index.pages import page_paths
from seamline.rules.analysis import Analysis
from seamline.source.paths import folder_of, shared_depth
from seamline.syntax import ir

_SHARE = 10  # fewer than one path in this many is explained by links to pages and by dead code
_FEWEST = 3
_INTERPOLATION = re.compile(r"\$?\{[^{}]*\}")
# The methods of texts, of collections and of the browser's history.
_NO_CLIENT = ("startsWith", "endsWith", "includes", "indexOf", "match", "has", "push", "replace", "redirect")


def unfollowed_urls(analysis: Analysis, sites: Sequence[Site], wrappers: Sequence[Site]) -> Iterator[Gap]:
    """`wrappers` send whatever URL they are given, and none of their callers was found."""
    sent = (*(site.linked for site in sites), *all_hyperlinks(analysis))
    reached = {link.route.outline.segments for one in sent for link in one.links if link.route}
    routes = {
        route.outline.segments: route for route in route_table(analysis).routes if route.handler and not route.alias
    }
    spellings: dict[Spelling, Route] = {}
    for route in (route for path, route in routes.items() if path not in reached and route.protocol == "http"):
        likely = (one for one in spellings_in_scripts(analysis, route) if _may_be_sent(analysis, one))
        spellings.update((spelling, route) for spelling in islice(likely, 1))
    if len(spellings) < max(_FEWEST, len(reached) // _SHARE):
        return
    folders = Counter(folder_of(spelling.location.file) for spelling in spellings)
    example = max(spellings, key=lambda spelling: (spelling.is_clear, folders[folder_of(spelling.location.file)]))
    message = (
        f"scripts spell the paths of {len(spellings)} routes that no known request reaches, such as "
        f"`{spellings[example].pattern}` here: the client that they are handed to was probably not followed"
    )
    if wrappers:
        nearest = max(wrappers, key=lambda site: shared_depth(site.at.file, example.location.file))
        message += "; " + caveat(analysis, "no caller was found for a function that sends any URL", nearest.at)
    yield Gap("unfollowed-urls", message, example.location, len(spellings))


def _may_be_sent(analysis: Analysis, spelling: Spelling) -> bool:
    """Not where the text is shown, compared, configures a build or leads to a page. A weak one must be an argument."""
    place, lines = spelling.location, analysis.files.lines(spelling.location.file)
    written = _INTERPOLATION.sub("x", lines.line(place.line)[place.column : place.end_column])
    if BUILD_CONFIGURATION.search(place.file) or page_paths(analysis).fullmatch(written):
        return False
    offset = lines.offset(place.line, place.column)
    if (handed := handed_path_at(analysis, place.file, offset)) and handed.library and handed.routes:
        return False  # its gap names the package
    _, nodes = analysis.path_to(place.file, offset)
    if not nodes or not isinstance(nodes[-1], ir.Str | ir.Template):
        return False
    for inner, outer in pairwise(reversed(nodes)):
        match outer:
            case ir.Call(callee=callee):
                return inner is not callee and not (type(callee) is ir.Member and callee.name in _NO_CLIENT)
            case ir.Jsx() | ir.Binary(op="==" | "!=" | "among"):
                return False
            case ir.Entry(key=key) if key is inner:
                return False
            case ir.Assign() | ir.Return() | ir.Func():
                break
    is_listed = any(type(node) is ir.Items for node in nodes[-3:])  # as the paths that some rule applies to
    return spelling.is_clear and not is_listed and not _is_unread_entry(analysis, place.file, nodes)


def _is_unread_entry(analysis: Analysis, file: str, nodes: Sequence[ir.Node]) -> bool:
    """In a table of URLs, under a key that is written nowhere else."""
    key = next((node.key for node in reversed(nodes) if type(node) is ir.Entry), None)
    if type(key) is not ir.Str or analysis.files.with_word("typescript", key.value, tests=False) != [file]:
        return False
    return len(re.findall(rb"\b%b\b" % re.escape(key.value.encode()), analysis.files.text(file) or b"")) == 1
