"""Following a path through a gateway's steps, and stating what comes of it as rewrites."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from seamline.base import regexes
from seamline.base.anchors import Anchor, Clue
from seamline.domain.facts import Rewrite
from seamline.libraries.proxies.gateway_files import TooIntricateError

MAX_BRANCHES, _MAX_STARTS = 16, 500
ANY_REST, UNKNOWN, FOREIGN = "\1", "\0", "\2"  # in a path: any ending; a part that is not known; another site's
NO, MAYBE, YES = range(3)  # so `min` is "and", and `max` is "or"
_ENDINGS = ("q", "7", "Q-7/q.q/", "7/q/q/q")
_REGEX_START = re.compile(r"\^?((?:(?:[\w/-]|\\[./-])(?![?*{]))*)(.*)", re.DOTALL)
REFERENCE = re.compile(r"\$\\?\{(\w+)\}|\$(\d)")


class Sent(NamedTuple):
    path: str
    at: Anchor  # the last step that changed it


class Probe:
    """Tests a path that may end in `ANY_REST`, and notes which starts of that rest would change the answer."""

    def __init__(self) -> None:
        self.longer: set[str] = set()

    def starts(self, path: str, prefix: str) -> bool:
        head, rest, _ = path.partition(ANY_REST)
        if rest and prefix != head and prefix.startswith(head):
            self.longer.add(prefix[len(head) :])
        return head.startswith(prefix)

    def matches(self, path: str, start: str, ending: str) -> int:
        """Against a text and the expression that must follow it."""
        if UNKNOWN in path:
            return MAYBE
        if not self.starts(path, start):
            return NO
        if ending == "$":
            return YES * (path == start)
        if ending in ("(/|$)", "(/.*)?$", "(/.*|$)"):
            return YES * (self.starts(path, start + "/") or path == start)
        return YES if ending.removesuffix("$") in ("", ".*", "(.*)") else MAYBE

    def finds(self, path: str, regex: str) -> int:
        is_anchored = regex.startswith("^") and "|^" not in regex
        return self.matches(path, *split_regex(regex)) if is_anchored else MAYBE

    def stripped(self, path: str, *prefixes: str) -> str:
        """The first prefix that fits is cut as text, even inside a segment."""
        prefix = next((one for one in prefixes if self.starts(path, one)), "")
        self.starts(path, prefix + "/")
        return path[len(prefix) :]

    def rooted(self, path: str) -> str:
        return path if self.starts(path, "/") or not path else "/" + path

    def replaced(self, path: str, regex: str, replacement: str) -> str:
        """It is known only where the expression treats every ending alike."""
        pattern, start = regexes.compiled(regex), split_regex(regex)[0]
        if pattern is None or len(path) > regexes.MAX_SUBJECT:
            return UNKNOWN
        if not self.starts(path, start) and (regex.startswith("^") or start not in path):
            return path
        self.starts(path, start + "/")
        template, results = REFERENCE.sub(r"\\g<\1\2>", replacement.replace("\\", "")), set()
        for ending in _ENDINGS:
            try:
                result, count = pattern.subn(template, path.replace(ANY_REST, ending))
            except (re.error, IndexError):
                return UNKNOWN
            is_kept = count and result.endswith(ending)
            results.add(
                result if ANY_REST not in path else result.removesuffix(ending) + ANY_REST if is_kept else UNKNOWN
            )
        return results.pop() if len(results) == 1 else UNKNOWN


def split_regex(regex: str) -> tuple[str, str]:
    """Its leading plain text, and the rest."""
    parts = _REGEX_START.fullmatch(regex)
    assert parts
    return parts[1].replace("\\", ""), parts[2]


def _only(sent: dict[str, Anchor]) -> Sent | None:
    """None if a method or a header chooses among several. A path that lost its first slash is sent on malformed."""
    sound = (path for path in sent if path.startswith(("/", FOREIGN)) and UNKNOWN not in path)
    return next((Sent(path, sent[path]) for path in sound if len(sent) == 1), None)


def rules_of(gateway: str, group: str, follow: Callable[[Probe, str], Iterable[Sent]]) -> Iterator[Rewrite]:
    """One for each start of a path that the gateway treats differently from a shorter one. The longest comes first."""
    starts, results = ["/"], dict[str, Sent | None]()
    for start in starts:  # the list grows
        probe = Probe()
        for path in (start + ANY_REST, start):
            results[path] = _only({one.path or "/": one.at for one in follow(probe, path)})
        starts += [start + one for one in sorted(probe.longer) if start + one not in starts]
        if len(starts) > _MAX_STARTS:
            raise TooIntricateError(f"they tell more than {_MAX_STARTS} prefixes apart")
    kept: dict[str, Sent] = {}
    for path in sorted(results, key=lambda one: (len(one.removesuffix(ANY_REST)), ANY_REST not in one)):
        result = results[path]
        if result and result.path == FOREIGN and path == "/" + ANY_REST:
            result = None  # a whole site that lies elsewhere says nothing of this workspace's requests
        outer = next((one for one in reversed(kept) if ANY_REST in one and path.startswith(one[:-1])), None)
        otherwise = kept[outer].path.replace(ANY_REST, path[len(outer) - 1 :]) if outer else path
        if result and result.path != otherwise:
            kept[path] = result
        elif not result and outer and otherwise != path:
            kept[path] = Sent(path, kept[outer].at)
    for path, (target, at) in reversed(kept.items()):
        how = "to another site" if target == FOREIGN else f"on as `{target}`"
        clue = Clue(f"{gateway} passes `{path}` {how}".replace(ANY_REST, "*"), at)
        replacement = None if target == FOREIGN else target.replace(ANY_REST, r"\1")
        yield Rewrite(re.escape(path).replace(ANY_REST, "(.*)"), replacement, clue, group)
