"""The page on which a component is shown."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.memo import query
from seamline.domain.facts import Page
from seamline.index.components import SINGLE_FILE, Component, component_of
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers
from seamline.semantics.users import imports_of, mentions
from seamline.source.stored_results import stored

_MOST_PARENTS = 30  # a component that this many others show is on more than one page


@query
@stored
def page_of(analysis: Analysis, component: Component) -> str | None:
    """Its own URL, or that of the one page to which all its parents lead."""
    pages = _pages(analysis)
    urls: set[str] = set()
    shown = [EntryPoint(component.file, component.unit)] if pages else []
    for entry in shown:  # the list grows
        if own := pages.get((entry.file, entry.unit)) or pages.get((entry.file, "")):
            if entry == shown[0]:
                return own[0]
            urls.add(own[0])
        elif parents := dict.fromkeys(_parents(analysis, entry)):
            shown += [one for one in parents if one not in shown]
        elif component_of(analysis, entry.file, entry.unit):  # a layout, or one whose parent we cannot see
            return None
        if len(urls) > 1 or len(shown) > _MOST_PARENTS:
            return None
    return next(iter(urls), None)


@query
def page_paths(analysis: Analysis) -> re.Pattern[str]:
    """Matches the whole path of any page, but for one that has no word of its own and so would match too much."""
    urls = sorted({url for urls in _pages(analysis).values() for url in urls if not url.startswith("/{")})
    return re.compile("|".join("[^/]+".join(map(re.escape, re.split(r"\{\w+\}", url))) + "/?" for url in urls))


@query
def _pages(analysis: Analysis) -> dict[tuple[str, str], list[str]]:
    """The URLs of each component that is a page, as they are declared."""
    urls: dict[tuple[str, str], list[str]] = {}
    sources = (source for library in analysis.rules.libraries for source in library.page_sources)
    pages = (page for source in sources for page in analysis.collected(source) if type(page) is Page)
    for page in pages:
        urls.setdefault((page.file, page.name), []).append(page.url)
    return urls


def _parents(analysis: Analysis, entry: EntryPoint) -> Iterator[EntryPoint]:
    users = _tag_users(analysis, entry.file) if entry.file.endswith(SINGLE_FILE) else callers(analysis, entry, "")
    for user in users:
        component = component_of(analysis, user.file, user.unit)
        parent = EntryPoint(user.file, component.unit) if component else user
        if parent != entry:
            yield parent


def _tag_users(analysis: Analysis, file: str) -> Iterator[EntryPoint]:
    """Those that import a single-file component; failing any, those with its tag, as its framework imports it."""
    imports = imports_of(analysis, file, "default", False)
    for user, imported in imports:
        if user.endswith(SINGLE_FILE):
            yield EntryPoint(user, "")
        else:
            yield from (EntryPoint(user, one.unit) for one in mentions(analysis, user, imported.local))
    component = None if imports else component_of(analysis, file, "")
    for user in analysis.files.with_word("typescript", component.name, tests=False) if component else ():
        if user.endswith(SINGLE_FILE) and component and mentions(analysis, user, component.name):
            yield EntryPoint(user, "")
