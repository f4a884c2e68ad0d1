"""Caddy: what the sites of a Caddyfile do to a path before they pass it on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Loss, Rewrite
from seamline.libraries.proxies.config_scripts import files_named
from seamline.libraries.proxies.gateway_files import (
    MAX_DEPTH,
    TooIntricateError,
    check_depth,
    rewrites_or_loss,
    text_of,
)
from seamline.libraries.proxies.gateway_paths import (
    FOREIGN,
    MAX_BRANCHES,
    MAYBE,
    NO,
    UNKNOWN,
    YES,
    Probe,
    Sent,
    rules_of,
)
from seamline.libraries.proxies.upstreams import is_foreign, split_url
from seamline.rules.context import Project
from seamline.rules.library import Library

library = Library("typescript")
_FILES = r"/Caddyfile[^/]*$|\.[Cc]addy(file)?$"
_MAX_SIZE = 2000
_WORD = re.compile(r'#.*|"(?:\\.|[^"\\])*"|`[^`]*`|<<(\w+)\n[\s\S]*?\1|\S+|\n')
_VARIABLE = re.compile(r"\{\$\w+(?::([^{}]*))?\}")
_ARGUMENT = re.compile(r"\{args[.\[](\d)\]?\}")
_PATH = re.compile(r"\{(?:path|uri|http\.request\.uri(?:\.path)?)\}")
_ORDER = (
    "redir", "rewrite", "uri", "try_files", "handle", "route", "abort", "error", "respond", "reverse_proxy",
    "php_fastcgi", "file_server",
)  # fmt: skip


@dataclass
class _Directive:
    words: list[str]
    at: Anchor
    children: list[_Directive] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.words[0].removesuffix("_path") if self.words else ""

    @property
    def matcher(self) -> str:
        """Empty if it has none. The only argument of `rewrite` or `redir` is its target."""
        least = 3 if self.kind in ("rewrite", "redir") else 2
        is_given = len(self.words) >= least and self.kind != "try_files" and self.words[1].startswith(("/", "@", "*"))
        return self.words[1] if is_given else ""

    def walk(self) -> Iterator[_Directive]:
        yield self
        for child in self.children:
            yield from child.walk()


@library.rewrites
def rewrites(project: Project) -> Iterator[Rewrite | Loss]:
    for file in files_named(project, _FILES):
        yield from _rewrites_in(project, file)


@query
def _rewrites_in(project: Project, file: str) -> tuple[Rewrite | Loss, ...]:
    return rewrites_or_loss(file, partial(_site_rules, project, file))


def _site_rules(project: Project, file: str) -> Iterator[Rewrite]:
    top = _caddyfile(project, file)
    snippets = {one.kind[1:-1]: one for one in top.children if one.kind.startswith("(")}
    # A lone site needs no braces, and a file that is imported has only directives.
    is_bare = any(one.kind in _ORDER for one in top.children)
    sites = [top] if is_bare else [one for one in top.children if one.words and not one.kind.startswith(("(", "&("))]
    for number, written in enumerate(sites):
        site = _Directive([], written.at, list(_imported(written.children, snippets, (), count())))
        lines = (one.words[one.kind.startswith("@") :] for one in site.walk())
        for host in dict.fromkeys(["", *(words[1] for words in lines if len(words) > 1 and words[0] == "host")]):
            yield from rules_of("Caddy", f"{file}:{number}:{host}", _Site(project, site, host).follow)


def _caddyfile(project: Project, file: str) -> _Directive:
    """A variable has its default, or else is empty. Unbalanced braces are forgiven."""
    text, line, position = text_of(project, file) + "\n", 0, 0
    blocks, words = [_Directive([], Anchor.in_text(file))], list[str]()
    for token in _WORD.finditer(text):
        word, line, position = token[0], line + text.count("\n", position, token.start()), token.start()
        if word in ("\n", "{", "}"):
            current, words = _Directive(words, Anchor.in_text(file, line)), []
            check_depth(len(blocks))
            if current.words:
                blocks[-1].children.append(current)
            if word == "{":
                blocks.append(current)
            elif word == "}" and len(blocks) > 1:
                blocks.pop()
        elif not word.startswith("#"):
            words.append(_VARIABLE.sub(r"\1", word.strip('"`')))
    return blocks[0]


def _imported(
    block: list[_Directive],
    snippets: dict[str, _Directive],
    arguments: Sequence[str],
    numbers: Iterator[int],
    depth: int = 0,
) -> Iterator[_Directive]:
    """With each snippet in the place of its `import`."""
    check_depth(depth)
    for one in block:
        if next(numbers) == _MAX_SIZE:
            raise TooIntricateError(f"a site has more than {_MAX_SIZE:,} directives")
        words = [_ARGUMENT.sub(lambda at: "".join(arguments[int(at[1]) :][:1]), word) for word in one.words]
        if one.kind == "import" and len(words) > 1 and words[1] in snippets:
            yield from _imported(snippets[words[1]].children, snippets, words[2:], numbers, depth + 1)
        else:
            yield _Directive(words, one.at, list(_imported(one.children, snippets, arguments, numbers, depth + 1)))


class _Site:
    """One site of a Caddyfile, as it serves one of the hosts that its matchers name."""

    def __init__(self, project: Project, site: _Directive, host: str) -> None:
        self.project, self.site, self.host = project, site, host
        self.named: dict[str, list[_Directive]] = {}
        for one in site.walk():
            if one.kind.startswith("@"):
                self.named.setdefault(one.words[0], []).extend(_conditions(one))
        self.ordered = {id(one): self._in_order(one) for one in site.walk()}

    def follow(self, probe: Probe, path: str) -> list[Sent]:
        passed: list[Sent] = []
        self._run(self.site, probe, [Sent(path, self.site.at)], passed)
        return passed

    def _in_order(self, block: _Directive) -> list[_Directive]:
        """Only a `route` keeps the written order. The comparison is not transitive, so this sorts as Caddy does."""
        found: list[_Directive] = []
        for one in (child for child in block.children if child.kind in _ORDER):
            position = len(found)
            while position and block.kind != "route" and self._precedes(one, found[position - 1]):
                position -= 1
            found.insert(position, one)
        return found

    def _precedes(self, one: _Directive, other: _Directive) -> bool:
        if one.kind != other.kind:
            return _ORDER.index(one.kind) < _ORDER.index(other.kind)
        first, second = self._sole_path(one), self._sole_path(other)
        if not (first and second):
            return one.matcher not in ("", "*") and other.matcher in ("", "*")
        return (len(first.removesuffix("*")), -len(first)) > (len(second.removesuffix("*")), -len(second))

    def _sole_path(self, directive: _Directive) -> str:
        named = [path for one in self.named.get(directive.matcher, ()) if one.kind == "path" for path in one.words[1:]]
        return directive.matcher if directive.matcher.startswith("/") else named[0] if len(named) == 1 else ""

    def _run(self, block: _Directive, probe: Probe, entering: list[Sent], passed: list[Sent]) -> list[Sent]:
        """What falls through the block. Of its `handle`s only the first that matches applies, and so of `rewrite`s."""
        states = [(one, frozenset[str]()) for one in entering]
        for directive in self.ordered[id(block)]:
            kind, taken, left = directive.kind, [], []
            for sent, used in states:
                verdict = NO if kind in used else self._takes(probe, directive.matcher, sent.path)
                taken += [(sent, used)] * (verdict != NO)
                left += [(sent, used)] * (verdict != YES)
            if taken:
                used = frozenset.intersection(*(used for _, used in taken)) | ({kind} & {"handle", "rewrite"})
                left += [(one, used) for one in self._step(directive, probe, [one for one, _ in taken], passed)]
            states = list(dict.fromkeys(left))
            if len(states) > MAX_BRANCHES:
                states = [(Sent(UNKNOWN, directive.at), frozenset())]
        return [one for one, _ in states]

    def _step(self, directive: _Directive, probe: Probe, entering: list[Sent], passed: list[Sent]) -> list[Sent]:
        changed = ((one, _changed_by(directive, probe, one.path)) for one in entering)
        leaving = [one if path == one.path else Sent(path, directive.at) for one, path in changed]
        if directive.kind in ("handle", "route"):
            return self._run(directive, probe, leaving, passed)
        if directive.kind in ("reverse_proxy", "php_fastcgi"):
            listed = [word for one in directive.children if one.kind == "to" for word in one.words[1:]]
            upstreams = [*directive.words[1 + bool(directive.matcher) :], *listed]
            if upstreams and is_foreign(self.project, split_url(upstreams[0])[0]):
                passed.append(Sent(FOREIGN, directive.at))
            else:
                passed += self._run(directive, probe, leaving, passed)  # it may have a `rewrite` of its own
        return leaving if directive.kind in ("rewrite", "uri", "try_files") else []

    def _takes(self, probe: Probe, matcher: str, path: str) -> int:
        if matcher.startswith("@"):
            return self._holds(probe, self.named[matcher], path) if matcher in self.named else MAYBE
        start, star, more = matcher.partition("*")
        return probe.matches(path, start, more and "?" if star else "$") if matcher not in ("", "*") else YES

    def _holds(self, probe: Probe, conditions: list[_Directive], path: str, depth: int = 0) -> int:
        """All must hold, but several `path` lines are one list."""
        paths = [word for one in conditions if one.kind == "path" for word in one.words[1:] if word[:1] != "@"]
        verdicts = [max((self._takes(probe, one, path) for one in paths), default=YES)]
        for one in conditions:
            if one.kind == "not" and depth < MAX_DEPTH:
                verdicts.append(YES - self._holds(probe, _conditions(one), path, depth + 1))
            elif one.kind == "host":
                verdicts.append(YES * (self.host in one.words[1:]))
            elif one.kind != "path":
                verdicts.append(probe.finds(path, one.words[-1]) if one.kind == "path_regexp" else MAYBE)
        return min(verdicts)


def _conditions(matcher: _Directive) -> list[_Directive]:
    """They stand on its own line, or in its block."""
    return [_Directive(matcher.words[1:], matcher.at, matcher.children)] if matcher.words[1:] else matcher.children


def _changed_by(directive: _Directive, probe: Probe, path: str) -> str:
    match [directive.words[0], *directive.words[1 + bool(directive.matcher) :]]:
        case ["handle_path"]:
            return probe.stripped(path, re.sub(r"/?\*$", "", directive.matcher))
        case ["uri", "strip_prefix", prefix] if "{" not in prefix:
            return probe.stripped(path, "/" + prefix.removeprefix("/"))
        case ["uri", "replace", old, new, *_] if "{" not in old + new:
            return probe.replaced(path, re.escape(old), new)
        case ["uri", "path_regexp", regex, new]:
            return probe.replaced(path, regex, new)
        case ["uri", "query", *_]:
            return path
        case ["rewrite", target]:
            filled = _PATH.sub(lambda _: path, target.partition("?")[0]) or path
            return UNKNOWN if "{" in filled else filled
        case ["uri" | "rewrite" | "try_files", *_]:
            return UNKNOWN
    return path
