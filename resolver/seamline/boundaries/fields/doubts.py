"""Reasons why a field that one side lacks may still be no fault. Each is read from the client's syntax."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_PAYLOAD_HOPS
from seamline.base.memo import query
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers
from seamline.rules.schemas.literals import written_keys
from seamline.rules.schemas.naming import without_convention
from seamline.rules.writers import assigners
from seamline.semantics.occurrences import OccurrenceKind
from seamline.semantics.references.search import references_at
from seamline.semantics.users import mentions
from seamline.source.paths import Language
from seamline.syntax import ir

# Packages and functions that change the convention of every key that passes.
_CONVERTERS: dict[Language, tuple[str, ...]] = {
    "typescript": ("humps", "camelcase", "snakecase", "camelizeKeys", "camelCase", "snakeCase", "applyCaseMiddleware"),
    "python": ("humps", "djangorestframework_camel_case", "inflection", "stringcase"),
}
_INHERITED = frozenset({"length", "constructor", "then", "__proto__"})  # read of any value, to learn what it is


def may_be_converted(analysis: Analysis, name: str, others: Iterable[str]) -> bool:
    """Whether the other side has this name in another convention, and the project has something that converts keys."""
    if without_convention(name) not in map(without_convention, others):
        return False
    return any(
        analysis.files.with_word(language, word, tests=False)
        for language, words in _CONVERTERS.items()
        for word in words
    )


def is_written_for_request(analysis: Analysis, key: Anchor, calls: tuple[Anchor, ...]) -> bool:
    """Whether a key stands in one of the request's calls, or in a variable that serves nothing else."""
    path = analysis.nodes_down_to(key)
    if len(path) < 2 or type(path[-2]) is not ir.Entry:  # in a query string, or appended to a form
        return True
    for node in reversed(path):
        if Anchor(key.file, key.unit, node.n) in calls:
            return True
        if type(node) is ir.Assign and type(node.target) is ir.Name:
            scope = next((outer for outer in reversed(path) if type(outer) is ir.Func), path[0])
            inside, variable = ir.walk(scope), node.target.id
            changes = sum(type(one) is ir.Member and ir.dotted(one.obj) == variable for one in inside)
            return sum(type(one) is ir.Name and one.id == variable for one in inside) - changes <= 2
        if type(node) is ir.Func:
            break
    return False


def is_written_by_callers(analysis: Analysis, name: str, sender: EntryPoint) -> bool:
    """Whether code above the request writes this key. TypeScript lets a variable hold more keys than its type has."""
    level = [sender]
    for _ in range(MAX_PAYLOAD_HOPS):
        level = list(dict.fromkeys(user for entry in level for user in callers(analysis, entry, "")))
        if any(name in keys for keys in written_keys(analysis, *(Anchor(one.file, one.unit, 0) for one in level))):
            return True
    return False


def defeats_caches(analysis: Analysis, key: Anchor) -> bool:
    """Whether a query parameter is written together with the time or a random number. It is meant to be ignored."""
    around = analysis.nodes_down_to(key)[-2:-1]
    return any(ir.dotted(node) in ("Date", "Math.random", "performance") for outer in around for node in ir.walk(outer))


def is_probed(analysis: Analysis, read: Anchor, name: str, *, is_lenient: bool) -> bool:
    """Whether the code allows for the field's absence: it tries another field instead, or asks what it has got.

    With `is_lenient`, any test of the field counts. That suits a failure's body, and code that serves many responses.
    """
    path = analysis.nodes_down_to(read)
    if name in _INHERITED or len(path) < 2:
        return True
    node, parent = path[-1], path[-2]
    if type(parent) is ir.Call and parent.callee is node:
        return True
    if type(node) is ir.Entry:  # in a pattern
        return is_lenient and (type(node.value) is ir.Default or _is_tested(path[0], ir.dotted(node.value)))
    for outer in path[:-1]:
        if type(outer) is ir.Binary and outer.op in ("or", "??") and _reads_several_members(outer, node):
            return True
        if isinstance(outer, ir.If | ir.Cond) and _asks_for_kind(outer.test, name):
            return True
        if is_lenient and (type(outer) is ir.Jump or _is_test_of(outer, name)):
            return True
    return is_lenient and _expects_other_status(path[0])


def may_read_failure(analysis: Analysis, read: Anchor, name: str, handler: Anchor) -> bool:
    """Whether code that tells a failure by another field of the body, and not by its status, may be reading one.

    Either the read lies where that test has failed, or the handler writes such a key somewhere.
    """
    path = analysis.nodes_down_to(read)
    owner = ir.dotted(path[-1].obj) if type(path[-1]) is ir.Member else ""

    def tests_owner(node: ir.If | ir.Cond) -> bool:
        return any(type(one) is ir.Member and ir.dotted(one.obj) == owner for one in ir.walk(node.test))

    for outer, inner in pairwise(path) if owner else ():
        if isinstance(outer, ir.If | ir.Cond) and inner is not outer.test and tests_owner(outer):
            is_otherwise = any(
                inner is one for one in (outer.otherwise if isinstance(outer, ir.If) else [outer.otherwise])
            )
            if is_otherwise != (type(outer.test) is ir.Unary and outer.test.op == "not"):
                return True
    is_tested = owner and any(isinstance(node, ir.If | ir.Cond) and tests_owner(node) for node in ir.walk(path[0]))
    return bool(is_tested) and any(name in keys for keys in written_keys(analysis, handler))


def is_in_fallback(analysis: Analysis, name: str, calls: tuple[Anchor, ...]) -> bool:
    """Whether code around the request answers a failure with an object of its own that has this key."""
    for file, unit in dict.fromkeys((at.file, at.unit) for at in calls):
        for node in ir.walk(analysis.unit(file, unit)):
            is_catch = type(node) is ir.Call and type(node.callee) is ir.Member and node.callee.name == "catch"
            handlers = (
                node.args if type(node) is ir.Call and is_catch else node.handlers if type(node) is ir.Try else ()
            )
            for returned in (one.value for handler in handlers for one in ir.walk(handler) if type(one) is ir.Return):
                keys = (one.key for one in ir.children(returned) if type(one) is ir.Entry) if returned else ()
                if any(type(key) is ir.Str and key.value == name for key in keys):
                    return True
    return False


def tags_tested(analysis: Analysis, read: Anchor) -> Iterator[tuple[str, str]]:
    """`("kind", "loan")` for a read of `item.days` under `item.kind === "loan"`: it is of one variant only."""
    path = analysis.nodes_down_to(read)
    owner = ir.dotted(path[-1].obj) if type(path[-1]) is ir.Member else ""
    subject: ir.Node | None = None  # of the innermost switch
    for outer, inner in pairwise(path) if owner else ():
        match outer:
            case ir.Block(body=(ir.Assign(target=ir.Name(id="<subject>"), value=switched), *_)):
                subject = switched
                continue
            case ir.If(test=test) | ir.Cond(test=test) | ir.Binary(op="and", left=test):
                if inner is test or (type(outer) is ir.If and any(inner is one for one in outer.otherwise)):
                    continue
            case _:
                continue
        for node in (node for node in ir.walk(test) if type(node) is ir.Binary):
            tag, values = (subject, ir.children(node.right)) if node.op == "among" else (node.left, [node.right])
            if type(tag) is ir.Member and ir.dotted(tag.obj) == owner:
                yield from ((tag.name, value.value) for value in values if type(value) is ir.Str)


def _is_test_of(outer: ir.Node, name: str) -> bool:
    if isinstance(outer, ir.If | ir.Cond):
        return _mentions(outer.test, name)
    return type(outer) is ir.Binary and outer.op in ("and", "or", "??") and _mentions(outer.left, name)


def _is_tested(unit: ir.Node, variable: str) -> bool:
    return any(_is_test_of(node, variable) for node in ir.walk(unit))


def _mentions(node: ir.Node, name: str) -> bool:
    return any(
        (type(one) is ir.Member and one.name == name) or (type(one) is ir.Name and one.id == name)
        for one in ir.walk(node)
    )


def _reads_several_members(fallback: ir.Binary, read: ir.Node) -> bool:
    """As in `user.name ?? user.login`, or in `body.data ?? body`."""
    owner = ir.dotted(read.obj) if type(read) is ir.Member else ""
    return bool(owner) and all(
        any(ir.dotted(one) == owner for one in ir.walk(side)) for side in (fallback.left, fallback.right)
    )


def _asks_for_kind(test: ir.Node, name: str) -> bool:
    for node in ir.walk(test):
        match node:
            case ir.Str(value=value) if value == name:  # `"name" in body`
                return True
            case ir.Member(name="isArray") | ir.Unary(op="typeof") | ir.Binary(op="instanceof"):
                return True
    return False


def _expects_other_status(unit: ir.Node) -> bool:
    """Success is run as status 200. Code that waits for another takes its branch for failures then."""
    return any(type(node) is ir.Lit and type(node.value) is int and 200 < node.value < 207 for node in ir.walk(unit))


def _uses(analysis: Analysis, member: Anchor, kind: OccurrenceKind) -> Iterator[tuple[Anchor, list[ir.Node]]]:
    for use in references_at(analysis, member.file, analysis.span(member)[0]):
        if use.kind == kind and use.basis != "unresolved" and not analysis.files.is_test(use.file):
            unit, path = analysis.path_to(use.file, use.start)
            yield from ((Anchor(use.file, unit, node.n), path) for node in path[-1:])


@query
def reads_of(analysis: Analysis, member: Anchor) -> list[Anchor]:
    """Where code outside tests surely reads this member of a type."""
    return [at for at, _ in _uses(analysis, member, "read")]


@query
def is_added_to_copies(analysis: Analysis, member: Anchor) -> bool:
    """Whether the client gives values of a type this member itself, as in `{ ...book, isPicked: true }`."""
    paths = (path for _, path in _uses(analysis, member, "write"))
    return any(
        type(path[-1]) is ir.Member or any(type(node) is ir.Spread for node in ir.children(path[-3]))
        for path in paths
        if path[2:]
    )


@query
def is_read_anywhere(analysis: Analysis, name: str) -> bool:
    """Whether any client code reads a member of this name, on whatever object."""
    for file in analysis.files.with_word("typescript", name, tests=False):
        for user in mentions(analysis, file, name):
            for node in ir.walk(analysis.unit(file, user.unit)):
                if (type(node) is ir.Member and node.name == name) or _takes_apart(node, name):
                    return True
    return False


@query
def is_spelled_as_key(analysis: Analysis, name: str) -> bool:
    """Whether client code has this name as a string of its own, as in `row["title"]` or `{ column: "title" }`."""
    for file in analysis.files.with_word("typescript", name, tests=False):
        for quoted in re.finditer(
            rb"(?<=['\"`])%b(?=['\"`])" % re.escape(name.encode()), analysis.files.text(file) or b""
        ):
            match analysis.path_to(file, quoted.start())[1][-2:]:
                case [ir.Entry(value=ir.Str() as key) | ir.Index(key=ir.Str() as key), node] if node is key:
                    return True
    return False


def _takes_apart(node: ir.Node, name: str) -> bool:
    pattern = node.target if isinstance(node, ir.Assign | ir.Param) else None
    return type(pattern) is ir.Fields and any(type(key) is ir.Str and key.value == name for key in ir.walk(pattern))


def is_assigned_nearby(analysis: Analysis, name: str, files: Iterable[str]) -> bool:
    """Whether code in these files sets a member of this name on something other than its own object."""
    units = (analysis.unit(file, user.unit) for file in files for user in assigners(analysis, file, name))
    targets = (node.target for unit in units for node in ir.walk(unit) if type(node) is ir.Assign)
    return any(
        type(target) is ir.Member and target.name == name and ir.dotted(target.obj) != "this" for target in targets
    )
