"""A React component that sends through one of its props: it runs with the client that its parents give it."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.frames import Mode
from seamline.domain.values import Function, Instance, Record, Value
from seamline.libraries.clients.react_parents import PASSED, given_props, over_declared
from seamline.libraries.languages.object_literals import written_entries
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.definitions import mentions_any
from seamline.rules.library import ROOT, Library
from seamline.source.words import MARKUP
from seamline.syntax import ir
from seamline.syntax.lowering import looks_like_path
from seamline.syntax.search import find

library = Library("typescript")
COMPONENTS = ("react.Component", "react.PureComponent")
_VERBS = frozenset({"get", "post", "put", "patch", "delete", "request"})
# The methods of strings, lists and the browser's history, which take a path and send nothing.
_INERT = frozenset({"push", "replace", "includes", "startsWith", "endsWith", "indexOf", "split", "join", "concat"})


@library.function(ROOT)
def function_component(call: Call) -> None:
    run, at = call.run, call.at
    if run.mode is not Mode.REQUESTS or not _may_be_component(run.project, at):
        return
    function = written_component(run.project.unit(at.file, at.unit))
    if function is None or not function.params:
        return
    place, parameter = Anchor(at.file, at.unit, function.n), function.params[0]
    names = prop_names(function)
    if (called := _called_with_paths(function, names)) and (given := given_props(run.project, place, called, 0, None)):
        declared = run.typed(PASSED, parameter.type, run.frame_at(at))
        others = {name: run.member(declared, name) for name in names.values()}
        run.expect(Function(place, node=function), None, run.record(over_declared(others, given), PASSED))


def _may_be_component(project: Project, at: Anchor) -> bool:
    """JSX takes a name in lower case for an element of HTML's."""
    return at.unit[:1].isupper() or at.unit == "default" or mentions_any(project, at.file, at.unit, (MARKUP,))


@library.attribute(COMPONENTS, "props")
def class_props(call: Call) -> Record | None:
    run, this = call.run, call.this
    if run.mode is not Mode.REQUESTS or type(this) is not Instance:
        return None
    given: dict[str, Value] = {}
    if called := _called_by_method(run.project, run.entry):
        given = given_props(run.project, this.cls.at, called, 0, None)
    return run.record(dict(given), PASSED) if given else None


@query
def _called_by_method(project: Project, method: Anchor) -> frozenset[str]:
    node = project.unit(method.file, method.unit)
    return _called_with_paths(node, prop_names(node))


def written_component(node: ir.Node | None) -> ir.Func | None:
    """The function that a unit declares, inside any wrappers."""
    while isinstance(node, ir.Assign | ir.Cast | ir.Call):
        node = next(iter(node.args), None) if type(node) is ir.Call else getattr(node, "value", None)
    return node if type(node) is ir.Func else None


def prop_names(component: ir.Node) -> dict[str, str]:
    """The props that it reads, by how they are written: as `props.api`, or under the name that a pattern binds."""
    first = component.params[0].target if type(component) is ir.Func and component.params else None
    holders = {"this.props", ir.dotted(first)} - {""}
    patterns = [first, *(one.target for one in find(component, ir.Assign) if ir.dotted(one.value) in holders)]
    found = {ir.dotted(one): one.name for one in find(component, ir.Member) if ir.dotted(one.obj) in holders}
    for name, target in (entry for pattern in patterns for entry in written_entries(pattern).items()):
        found.update((bound.id, name) for bound in ir.bound_names(target))
    return found


def _called_with_paths(component: ir.Node, names: dict[str, str]) -> frozenset[str]:
    """The props that are called with the text of a path, or whose methods are; and those that have HTTP's verbs."""
    found = set()
    for call in (one for one in find(component, ir.Call) if one.args) if names else ():
        parts = ir.dotted(call.callee).split(".")
        prop = next(filter(None, (names.get(".".join(parts[:end])) for end in (1, 2, 3))), None)
        if prop and (parts[-1] in _VERBS or is_given_path(call)):
            found.add(prop)
    return frozenset(found)


def is_given_path(call: ir.Call) -> bool:
    """Whether its first arguments spell one, and it is not known by its name to send nothing."""
    texts = (node for one in call.args[:2] if type(one) is not ir.Func for node in ir.walk(one) if type(node) is ir.Str)
    is_inert = type(call.callee) is ir.Member and call.callee.name in _INERT
    return not is_inert and any(looks_like_path(one.value) for one in texts)
