"""nginx: locations in the order that nginx tries them, with their `rewrite` and `proxy_pass` directives."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import Loss, Rewrite
from seamline.libraries.proxies.config_scripts import files_named
from seamline.libraries.proxies.gateway_files import check_depth, rewrites_or_loss, text_of
from seamline.libraries.proxies.upstreams import group_names, is_foreign, searching, split_url, without_groups
from seamline.rules.context import Project
from seamline.rules.library import Library

library = Library("typescript")

_CONFIGURATION = (
    r"\.(conf|nginx)(\.[\w.-]+)?$|/nginx[^/]*\.(template|tmpl|tpl|j2)$"
    r"|/nginx/[^/]+\.(template|tmpl|tpl|j2)$|/sites-(available|enabled)/[^/]+$"
)
_TOKEN = re.compile(
    r"""\#.*|\{%.{0,1000}?%\}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
    r"|(?:\$\{[^}\n]{0,1000}\}|\{\{.{0,1000}?\}\}|\\.|[^\s;{}])+|[;{}]"
)
_VARIABLE = re.compile(r"\$(\d|\w+)|\$\{([^}]{0,1000})\}|\{\{.{0,1000}?\}\}")
_PASSES = ("proxy_pass", "uwsgi_pass", "fastcgi_pass")


@dataclass
class _Directive:
    words: list[str]
    line: int
    children: list[_Directive] = field(default_factory=list)

    def named(self, *names: str) -> list[_Directive]:
        return [child for child in self.children if child.words[0] in names and len(child.words) > 1]


@dataclass
class _Location:
    modifier: str
    path: str
    block: _Directive

    @property
    def is_regex(self) -> bool:
        return self.modifier.startswith("~")

    @property
    def pattern(self) -> str:
        if self.is_regex:
            return searching(f"(?i:{self.path})" if self.modifier == "~*" else self.path)
        return re.escape(self.path) + ("" if self.modifier == "=" else "(.*)")


@library.rewrites
def rewrites(project: Project) -> Iterator[Rewrite | Loss]:
    by_server: dict[str, list[Rewrite]] = {}
    for fact in (one for file in files_named(project, _CONFIGURATION) for one in _rewrites_in(project, file)):
        if isinstance(fact, Loss):
            yield fact
        else:
            by_server.setdefault(fact.group, []).append(fact)
    # A server that passes every path on unchanged only stands in front of the one that decides.
    for rules in sorted(by_server.values(), key=lambda rules: all(rule.replacement == r"\0" for rule in rules)):
        yield from rules


@query
def _rewrites_in(project: Project, file: str) -> tuple[Rewrite | Loss, ...]:
    is_proxy = any(word in text_of(project, file) for word in _PASSES)
    return rewrites_or_loss(file, partial(_server_rules, project, file)) if is_proxy else ()


def _server_rules(project: Project, file: str) -> Iterator[Rewrite]:
    top = _parsed(text_of(project, file))
    # A file of bare locations is included in a server elsewhere.
    servers = [one for block in (top, *top.children) for one in block.children if one.words == ["server"]] or [top]
    upstreams = {one.words[1] for block in (top, *top.children) for one in block.named("upstream")}
    for server in servers:
        yield from _Server(project, file, server, upstreams).rules()


def _parsed(text: str) -> _Directive:
    """Template variables stay inside their words; unbalanced braces are forgiven."""
    open_blocks = [_Directive([""], 0)]
    current, line, position = _Directive([], 0), 0, 0
    for token in _TOKEN.finditer(text):
        word, line, position = token[0], line + text.count("\n", position, token.start()), token.start()
        if word in (";", "{", "}"):
            check_depth(len(open_blocks))
            if current.words:
                open_blocks[-1].children.append(current)
            if word == "{":
                open_blocks.append(current)
            elif word == "}" and len(open_blocks) > 1:
                open_blocks.pop()
            current = _Directive([], 0)
        elif not word.startswith(("#", "{%")) and (current.words or not _VARIABLE.fullmatch(word)):
            current.line = current.line if current.words else line
            current.words.append(word[1:-1] if word[0] in "\"'" else word)
    return open_blocks[0]


def _locations(block: _Directive) -> Iterator[_Location]:
    for one in block.named("location"):
        written = "".join(one.words[1:])
        modifier = next(mark for mark in ("=", "^~", "~*", "~", "") if written.startswith(mark))
        path = written.removeprefix(modifier)
        if not path.startswith("@"):
            yield from _locations(one)
            yield _Location(modifier, path, one)


class _Server:
    def __init__(self, project: Project, file: str, block: _Directive, upstreams: set[str]) -> None:
        self.project, self.file, self.block, self.upstreams = project, file, block, upstreams

    def rules(self) -> Iterator[Rewrite]:
        """Exact paths, then the longest prefix if it is `^~`, then expressions as written, then the longest prefix."""
        locations = list(_locations(self.block))
        prefixes = sorted((one for one in locations if one.modifier in ("", "^~")), key=lambda one: -len(one.path))
        yield from self._rewrites(self.block, "", foreign=False)
        for location in locations:
            yield from self._served(location, "") if location.modifier == "=" else ()
        for position, location in enumerate(prefixes):
            if location.modifier:
                longer = [re.escape(one.path) for one in prefixes[:position] if one.path.startswith(location.path)]
                yield from self._served(location, "".join(f"(?!{path})" for path in longer))
        for location in (*[one for one in locations if one.is_regex], *prefixes):
            yield from self._served(location, "") if location.modifier != "^~" else ()

    def _served(self, location: _Location, guard: str) -> Iterator[Rewrite]:
        passing = next(iter(location.block.named(*_PASSES)), None)
        settings = {one.words[1]: one.words[-1] for block in (self.block, location.block) for one in block.named("set")}
        target = _VARIABLE.sub(lambda name: settings.get(name[0], name[0]), passing.words[1]) if passing else ""
        host, uri = split_url(re.sub(r"\$(request_uri|uri)\b", "/$0", target))
        foreign = host not in self.upstreams and is_foreign(self.project, host)
        if "unix:" in host:
            uri = uri.partition(":")[2]
        where = f"(?={re.escape(location.path)})"
        if location.is_regex:
            where = f"(?=.*?(?{'i' * (location.modifier == '~*')}:{without_groups(location.path)}))"
        elif location.modifier == "=":
            where = where[:-1] + "$)"
        yield from self._rewrites(location.block, guard + where, foreign=foreign)
        if "$" in uri or location.is_regex:
            replacement = _replacement(uri, location.path) or r"\0"
        else:
            replacement = uri + ("" if location.modifier == "=" else r"\1") if uri else r"\0"
        action = f"passes it to `{host}{uri}`" if passing else "serves it"
        text = f"nginx's location `{location.path}` {action}"
        yield self._rule(guard + location.pattern, None if foreign else replacement, text, passing or location.block)

    def _rewrites(self, block: _Directive, guard: str, *, foreign: bool) -> Iterator[Rewrite]:
        for directive in block.named("rewrite"):
            _, regex, target, *flags = [*directive.words, ""]
            if target.startswith(("/", "$")) and not {"redirect", "permanent"} & set(flags) and "$scheme" not in target:
                replacement = None if foreign else _replacement(target.partition("?")[0], regex)
                text = f"nginx rewrites `{regex}` to `{target.partition('?')[0]}`"
                yield self._rule(guard + searching(regex), replacement, text, directive)

    def _rule(self, pattern: str, replacement: str | None, text: str, directive: _Directive) -> Rewrite:
        clue = Clue(text, Anchor.in_text(self.file, directive.line))
        return Rewrite(pattern, replacement, clue, f"{self.file}:{self.block.line}")


def _replacement(target: str, regex: str) -> str:
    names = group_names(regex)

    def filled(variable: re.Match[str]) -> str:
        name = variable[1] or variable[2] or "?"
        if name in ("is_args", "args", "query_string"):
            return ""
        if name in ("uri", "request_uri"):
            return r"\0"
        return "\\" + (name if name.isdigit() else str(names.index(name) + 1) if name in names else "9")

    return _VARIABLE.sub(filled, target)
