"""What a test says about a request's path and method."""

from __future__ import annotations

from itertools import product, starmap

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.frames import Frame
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import Handle, Pattern, Record, Seq, Text, Value, literal, literals, text
from seamline.libraries.servers.regex_routes import regex_patterns
from seamline.rules.context import Context
from seamline.syntax import ir

PATH, METHOD = "/seamline-stands-in-for-whatever-path-a-request-has", "SEAMLINEMETHOD"
_ENDING = PATH[-8:]  # what is left of the marker once a prefix has been cut off
_REST = RoutePattern.of(Parameter("rest", None, True))
_SEARCHES = ("match", "test", "exec", "fullmatch", "search")


class Condition(Struct, frozen=True):
    """One way for tests to hold. `at` is the last of them that says anything."""

    method: str = ""
    path: RoutePattern | None = None
    is_prefix: bool = False
    ending: str = ""
    is_doubtful: bool = False  # something other than the path and the method must hold too
    is_unread: bool = False  # it tests the path in a way that could not be read
    at: Anchor | None = None

    @property
    def pattern(self) -> RoutePattern:
        start = self.path or RoutePattern()
        return start + _REST + RoutePattern.of(self.ending) if self.is_prefix else start

    def narrowed(self, inner: Condition) -> Condition | None:
        """Both at once; None if they exclude each other."""
        if self.method and inner.method and self.method != inner.method:
            return None
        path, is_prefix = (self.path, self.is_prefix) if inner.path is None else (inner.path, inner.is_prefix)
        if self.path and inner.path and not str(inner.path).startswith(start := str(self.path).rstrip("/")):
            if inner.is_prefix and start.startswith(str(inner.path)):
                path, is_prefix = self.path, self.is_prefix
            elif self.is_prefix:  # the code has cut the prefix off
                path = RoutePattern.of(start) + inner.path
            else:
                return None
        flags = (self.is_doubtful or inner.is_doubtful, self.is_unread or inner.is_unread)
        method, ending = inner.method or self.method, inner.ending or self.ending
        return Condition(method, path, is_prefix, ending, *flags, inner.at or self.at)


class Tests:
    """Reads the tests of one function, and those that it keeps in variables."""

    def __init__(self, run: Context, frame: Frame) -> None:
        self.run, self.frame = run, frame
        self._kept: dict[str, ir.Node | None] = {}

    def note(self, assignment: ir.Assign) -> None:
        self._kept[ir.dotted(assignment.target)] = assignment.value

    def when(self, test: ir.Node, *, holds: bool = True) -> list[Condition]:
        """The ways in which the test holds, or fails."""
        match test:
            case ir.Unary(op="not"):
                return self.when(test.operand, holds=not holds)
            case ir.Binary(op="and" | "or"):
                left, right = self.when(test.left, holds=holds), self.when(test.right, holds=holds)
                if (test.op == "and") != holds:
                    return list(dict.fromkeys((*left, *right)))
                return list(filter(None, starmap(Condition.narrowed, product(left, right))))
            case ir.Binary(op="==" | "!=", right=ir.Lit(value=None)):
                return self.when(test.left, holds=holds == (test.op == "!="))
            case ir.Binary(op="!=" | "not in"):
                return self.when(replace(test, op="==" if test.op == "!=" else "in"), holds=not holds)
            case ir.Assign(value=given) if given:
                return self.when(given, holds=holds)
            case ir.Name(id=name) if kept := self._kept.pop(name, None):
                found = self.when(kept, holds=holds)
                self._kept[name] = kept
                return found
        return (self._stated(test) or [Condition(is_doubtful=True)]) if holds else [Condition()]

    def value(self, node: ir.Node) -> Value:
        return self.run.evaluate(node, self.frame)

    def _stated(self, test: ir.Node) -> list[Condition]:
        at = self.frame.at(test)
        match test:
            case ir.Binary(op="==" | "among" | "in"):
                left, right = self.value(test.left), self.value(test.right)
                if test.op == "in" and type(right) is Record:
                    right = self.run.seq([text(key) for key in right.fields])
                is_substring = test.op == "in" and type(right) is Text
                return [] if is_substring else equal(left, right, at) or equal(right, left, at)
            case ir.Call(callee=ir.Member(obj=owner, name=name), args=(first, *others)):
                subject, given = self.value(owner), self.value(first)
                if name in ("includes", "has"):
                    return equal(given, subject, at) if type(subject) is Seq else []
                if name in _SEARCHES and others:  # Python's `re.match(regex, path)`
                    return _matched(self.value(others[0]), given, name, at)
                if name in _SEARCHES:
                    return _matched(given, subject, name, at) or _matched(subject, given, name, at)
                return _at_one_end(subject, given, name.lower(), at)
        return []


def comes_from_path(value: Value) -> bool:
    return any(_ENDING in one for one in literals(value))


def _is_path(value: Value) -> bool:
    """The path, or what is left of it. Its first segment alone is neither."""
    written = literal(value) or ""
    return written.endswith(_ENDING) and PATH.endswith(written) and written != PATH[1:]


def equal(subject: Value, compared: Value, at: Anchor) -> list[Condition]:
    """The subject may also be a key that joins the method to the path."""
    written, wanted = literal(subject) or "", literals(compared)
    if written.upper() == METHOD:
        return [Condition(one.upper(), at=at) for one in wanted]
    if written.startswith(METHOD) and written.endswith(PATH):
        pairs = (one.partition(written[len(METHOD) : -len(PATH)] + "/") for one in wanted)
        return [Condition(method, RoutePattern.of("/" + path), at=at) for method, found, path in pairs if found]
    if _is_path(subject) and wanted:
        return [Condition(path=RoutePattern.of("/" + one.removeprefix("/")), at=at) for one in wanted]
    return [Condition(is_unread=True, at=at)] if comes_from_path(subject) else []


def _at_one_end(subject: Value, given: Value, name: str, at: Anchor) -> list[Condition]:
    if not _is_path(subject) or name not in ("startswith", "endswith"):
        return []
    if name == "endswith":
        return [Condition(ending=one, at=at) for one in literals(given)]
    starts = (one.partition("?") for one in literals(given))
    found = [Condition(path=RoutePattern.of(path), is_prefix=not query, at=at) for path, query, _ in starts]
    return found or [Condition(is_unread=True, at=at)]


def _matched(subject: Value, regex: Value, name: str, at: Anchor) -> list[Condition]:
    """Only an expression that begins where the path does says what the path is."""
    if not comes_from_path(subject):
        return []
    held = regex.state if type(regex) is Handle else regex
    source = held.source if type(held) is Pattern else literal(regex) or ""
    if not _is_path(subject) or not source:
        return [Condition(is_unread=True, at=at)]
    return [
        Condition(path=pattern, is_prefix=not is_closed and name != "fullmatch", at=at)
        for pattern, is_closed in (regex_patterns(source) if source.startswith(("^", "/", r"\/")) else ())
    ]
