"""Following a script's function forwards, from where it is written to the places that call it or hand it over.

The interpreter asks what a call does; this asks the reverse, and evaluates nothing. It climbs the syntax from an
expression, keeping the *access path* from that expression to the function: in `return { save }` the enclosing function
gets the path call, `save`, call. A name hands its path on to its references, and an export to its importers.

Where the function goes somewhere that syntax cannot follow, such as a class's member or a provider's value, the flow
reports a `Lost` member, and whoever asked looks for that member's readers.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import dropwhile

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.index.access import (
    ANY,
    CALL,
    PROVIDED,
    WRAPPED,
    Access,
    Goal,
    Held,
    Lost,
    Used,
    from_last_member,
    is_function,
    is_member,
)
from seamline.index.children import attribute_at, provided_contexts, receivers
from seamline.index.components import SINGLE_FILE, component_of, template_files, wrapped_component
from seamline.index.dynamic_imports import loadings_of
from seamline.index.messages import listened_for, sent_at, treatment_of
from seamline.index.occurrences import Variables, members_in
from seamline.index.route_loaders import page_of_loader
from seamline.rules.analysis import Analysis
from seamline.rules.library import Treatment
from seamline.semantics.names import lookup, module_scope
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.semantics.users import imports_of
from seamline.syntax import ir
from seamline.syntax.units import TEMPLATE_UNIT, WHOLE_MODULE

_LONGEST_ACCESS = 8  # a recursive structure would grow it for ever
_VUE_PARENTS = ("mixins", "extends")
_VUE_GROUPS = ("methods", "computed", "setup", "data")
_MAPPING = ("map", "flatMap")
_SELECTING = ("filter", "find", "slice", "sort", "toSorted", "at")


class FunctionFlow:
    """One search. Give it places with `follow` and `after`; `events` yields what it finds, until nothing is left."""

    def __init__(self, analysis: Analysis, variables: Variables, *, with_tests: bool) -> None:
        self._analysis, self._variables, self._with_tests = analysis, variables, with_tests
        self._pending: deque[Held | Used | Lost] = deque()
        self._seen: set[object] = set()
        self.left_with: list[Anchor] = []  # the calls outside any function that were given it, and may run it

    def events(self) -> Iterator[Used | Lost]:
        while self._pending:
            item = self._pending.popleft()
            if isinstance(item, Held):
                self._climb(item)
            else:
                yield item

    def follow(self, held: Held) -> None:
        if len(held.access) <= _LONGEST_ACCESS and self._is_new(held.at, held.access, held.goal):
            self._pending.append(held)

    def after(self, used: Used) -> None:
        """Go on from a use: whoever calls the function around it uses the request too."""
        path = self._analysis.nodes_down_to(used.top)
        around = next((node for node in reversed(path[:-1]) if type(node) is ir.Func), None)
        inside = path[path.index(around) :] if around else path
        calls = (node for node in inside if type(node) is ir.Call and len(node.args) > 1)
        if messages := [one for call in calls for one in listened_for(self._analysis, used.top.file, call)]:
            self._on_message(messages, used.top, used.stack, used.goal)
            return
        if deferring := self._deferring_call(used, inside):
            self.follow(Held(_beside(used.top, deferring), (WRAPPED,), used.stack, used.goal))
        # The function around it only sets the stand-in up, unless the request is known as the stand-in's own.
        if around and deferring in (None, path[-1]):
            self.follow(Held(_beside(used.top, around), (CALL,), used.stack, used.goal))
        match path[-2:]:
            case [ir.Entry(), ir.Call(args=(ir.Fields(entries=options),))]:  # `save: builder.mutation({ query() ... })`
                is_stand_in = any(type(one) is ir.Entry and type(one.value) is ir.Func for one in options)
            case _:  # a constant that is made of a request stands for it
                is_stand_in = not around and not used.top.file.endswith(SINGLE_FILE)
        if is_stand_in:
            self.follow(Held(used.top, (WRAPPED,), used.stack, used.goal))

    def _deferring_call(self, used: Used, inside: list[ir.Node]) -> ir.Node | None:
        """The `useMutation` that makes this use, or the `rxMethod` around the operator that is given the function."""
        top, first, file = inside[-1] if inside else None, used.stack[0], used.top.file
        is_handed = type(top) is ir.Call and first != used.top and first != _beside(used.top, top.callee)
        calls = inside[-2::-1] if is_handed else inside[-1:]
        return next((one for one in calls if treatment_of(self._analysis, file, one) is Treatment.DEFERS), None)

    def has_followed(self, at: Anchor, access: Access, goal: Goal) -> bool:
        return (at, access, goal) in self._seen

    def read(self, at: Anchor, held: Held) -> None:
        """The member `held.access[0]` is read here, by a member expression or an entry of a pattern."""
        node, inner = self._analysis.node(at), replace(held, at=at, access=held.access[1:])
        if type(node) is ir.Entry:
            self._bind(node.value, inner)
        else:
            self.follow(inner)

    def _is_new(self, *key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    # Within a unit

    def _climb(self, held: Held) -> None:
        path = self._analysis.nodes_down_to(held.at)
        if not path:
            return
        node, parent = path[-1], path[-2] if len(path) > 1 else None
        if not held.access:  # a getter
            self._use(held, node)
        elif type(node) is ir.Func and node.name and (parent is None or type(parent) is ir.ClassDef):
            self._definition(node, node.name, held)
        elif type(node) is ir.Func and node.name and "declared" in node.modifiers:
            self._bind(node.name, held)
        elif parent is not None:
            self._into(parent, node, path[:-2], held)

    def _into(self, parent: ir.Node, node: ir.Node, above: list[ir.Node], held: Held) -> None:
        """One step outwards."""
        outer, access = replace(held, at=_beside(held.at, parent)), held.access
        match parent:
            case ir.Member():
                for rest in self._after_member(access, parent.name):
                    self.follow(replace(outer, access=rest))
                if above and type(call := above[-1]) is ir.Call and call.callee is parent:
                    self._over_items(parent.name, call, held)
            case ir.Index(key=ir.Str(value=key)) if parent.obj is node:
                for rest in self._after_member(access, key):
                    self.follow(replace(outer, access=rest))
            case ir.Index() if parent.obj is node and is_member(access[0]):  # only a run can tell which it is
                self.follow(replace(outer, access=access[1:], goal=None))
            case ir.Call() if parent.callee is node:
                self._called(parent, held)
            case ir.Call() if any(node is one for one in parent.args):
                self._passed(parent, node, above, held)
            case ir.Entry() if parent.value is node:
                self._keyed(parent, above, held)
            case ir.Keyword():
                self._loader(outer.at, parent.name, held)
                self._handed(held, parent)
            case ir.Jsx() if node is not parent.tag and node is not parent.closing:
                self._handed(held, parent)
            case ir.Return():
                if function := next((one for one in reversed(above) if type(one) is ir.Func), None):
                    self.follow(replace(held, at=_beside(held.at, function), access=(CALL, *access)))
            case ir.Assign() if parent.value is node and parent.declares != "type":
                self._assigned(parent, above, held)
            case ir.Default() if parent.value is node:
                self._bind(parent.target, held)
            case ir.Param() if parent.default is node:
                self._bind(parent.target, held)
            case ir.Func() if held.at.unit == TEMPLATE_UNIT:
                self._handed(held, node)
            case ir.Cond() if parent.test is not node:
                self.follow(outer)
            case ir.Items() if type(node) is ir.Fields and _is_table(parent):  # whoever shows a menu may run any row
                self.follow(replace(outer, access=(WRAPPED,)))
            case ir.Binary(op="or" | "??") | ir.Fields() | ir.Items() | ir.Spread():
                self.follow(outer)
            case ir.Binary(op="and", right=value) | ir.Cast(value=value) if value is node:
                self.follow(outer)

    def _after_member(self, access: Access, name: str) -> Iterator[Access]:
        first, rules = access[0], self._analysis.rules
        if first == ANY and len(access) > 1:
            is_wanted = name == access[1] or name in rules.generated_names(access[1])
            yield access[2:] if is_wanted else access
        elif first == name:
            yield access[1:]
        elif first == WRAPPED and name not in rules.inert_members:
            yield access
        elif first == CALL and name in ("call", "apply", "bind"):
            yield (CALL, *access) if name == "bind" else access

    def _over_items(self, method: str, call: ir.Call, held: Held) -> None:
        """A list has the access path of its items, so its methods hand that on."""
        if not is_member(held.access[0]) or method not in (*_MAPPING, *_SELECTING, "forEach"):
            return
        if call.args and type(callback := call.args[0]) is ir.Func and callback.params:
            self._bind(callback.params[0].target, held)
        if method in _SELECTING:
            self.follow(replace(held, at=_beside(held.at, call)))

    def _loader(self, option: Anchor, key: str, held: Held) -> None:
        """A route's loader counts for the page that the route shows."""
        page = page_of_loader(self._analysis, option, key) if is_function(held.access) else None
        if page and self._is_new(Used, page, held.goal):
            self._pending.append(Used(page, (page, *held.stack), held.goal))

    def _called(self, call: ir.Call, held: Held) -> None:
        first, *rest = held.access
        if first in (CALL, WRAPPED) and not rest:
            self._use(held, call)
        elif first in (CALL, ANY):
            self.follow(replace(held, at=_beside(held.at, call), access=held.access[first == CALL :]))

    def _passed(self, call: ir.Call, argument: ir.Node, above: list[ir.Node], held: Held) -> None:
        analysis, at, access = self._analysis, held.at, held.access
        treatment, result = treatment_of(analysis, at.file, call), replace(held, at=_beside(at, call))
        is_at_top = not any(type(one) is ir.Func for one in above)
        is_option = len(access) > 1 and is_function(access[1:]) and type(argument) is ir.Fields
        is_option |= from_last_member(access)[0] in analysis.rules.callback_options
        if type(argument) is ir.Items and argument is not call.args[0]:  # a hook's dependencies
            return
        if treatment in (Treatment.KEEPS, Treatment.MERGES) or (
            is_at_top and at.unit == "default" and at.file.endswith(".vue")
        ):
            self.follow(result)
            if treatment is Treatment.MERGES and argument is not call.args[0]:
                self._bind(call.args[0], held)
        elif _is_mapping(call) and access[0] == CALL and not is_function(access):
            self.follow(replace(result, access=access[1:]))
            self._lose(held)
        elif access[0] == PROVIDED:
            if treatment is Treatment.READS_CONTEXT:
                self.follow(replace(result, access=access[1:]))
        elif treatment is Treatment.DEFERS and (is_function(access) or is_option):
            self.follow(replace(result, access=(WRAPPED,)))
            if component_of(analysis, at.file, at.unit):
                self._use(held, call)
        elif is_at_top and (wrapped := wrapped_component(analysis, at.file, at.unit)):
            self._given_to_wrapper(wrapped.file, call, held, is_written_here=isinstance(argument, ir.Func | ir.Fields))
        elif is_function(access) and is_at_top and not component_of(analysis, at.file, at.unit):
            self.follow(replace(result, access=(WRAPPED,)))
            self.left_with.append(result.at)
        elif is_function(access) or (is_option and not is_at_top) or treatment is Treatment.RUNS:
            self._use(held, call)
        else:
            self._lose(held)
            if is_at_top:
                self.left_with.append(result.at)
            if isinstance(argument, ir.Func | ir.Fields):
                self.follow(replace(result, access=(ANY, *from_last_member(access))))

    def _given_to_wrapper(self, file: str, call: ir.Call, held: Held, *, is_written_here: bool) -> None:
        """As to `connect`, which passes its arguments' members to the component in `file` as props."""
        member = replace(held, access=from_last_member(held.access))
        reads = [] if is_function(member.access) else list(members_in(self._analysis, file, member.access[0]))
        for at in reads:
            self.read(at, member)
        if is_written_here or is_function(member.access):
            self._use(held, call)

    def _on_message(self, messages: Iterable[ir.Node], at: Anchor, stack: tuple[Anchor, ...], goal: Goal) -> None:
        """The function runs when one of these, which are written in the unit of `at`, is sent."""
        for message in messages:
            for named, holder in sent_at(self._analysis, self._variables, _beside(at, message)):
                if self._is_new(Used, named, goal):
                    self._pending.append(Used(holder, (named, *stack), goal))

    def _keyed(self, entry: ir.Entry, above: list[ir.Node], held: Held) -> None:
        if type(entry.key) is not ir.Str:
            self._on_message([entry.key] if is_function(held.access) else [], held.at, held.stack, held.goal)
            return
        if entry.key.value in _VUE_PARENTS and held.at.file.endswith(".vue") and held.access[0] not in _VUE_GROUPS:
            self._use(held, entry)  # a hook of a mixin
            return
        if held.at.unit == TEMPLATE_UNIT and attribute_at(self._analysis, _beside(held.at, entry)):
            self._handed(held, entry)
            return
        self._loader(_beside(held.at, entry), entry.key.value, held)
        is_named = isinstance(entry.value, ir.Name | ir.Member | ir.Call) and is_function(held.access)
        if is_named and component_of(self._analysis, held.at.file, held.at.unit):  # as an option or a row of a menu
            self._use(held, entry)
        is_getter = type(entry.value) is ir.Func and "get" in entry.value.modifiers
        member = replace(held, at=_beside(held.at, entry.key), access=(entry.key.value, *held.access[is_getter:]))
        self.follow(replace(member, at=_beside(held.at, above[-1])))
        if isinstance(entry.value, ir.Func | ir.Name):
            self._read_by_siblings(member, [held.at.unit])

    def _read_by_siblings(self, member: Held, units: list[str]) -> None:
        """Through `this` in these units, or by its bare name in the template that is among them."""
        files = template_files(self._analysis, member.at.file) if TEMPLATE_UNIT in units else [member.at.file]
        for at in (one for file in files for one in members_in(self._analysis, file, member.access[0])):
            node = self._analysis.node(at)
            if at.unit in units and (
                type(node) is ir.Name or (type(node) is ir.Member and ir.dotted(node.obj) == "this")
            ):
                self.read(at, member)

    def _assigned(self, assignment: ir.Assign, above: list[ir.Node], held: Held) -> None:
        target = assignment.target
        if type(target) is ir.Member:
            member = replace(held, at=_beside(held.at, target), access=(target.name, *held.access))
            if ir.dotted(target.obj) == "this":
                self._class_member(member, is_static=False)
            else:
                self._lose(member)
                self._bind(target.obj, member)
                if is_function(held.access) and _is_run_by_its_holder(target, above):
                    self._use(held, assignment)
        elif assignment.declares == "field" and type(target) is ir.Name:
            member = replace(held, at=_beside(held.at, target), access=(target.id, *held.access))
            self._class_member(member, is_static="static" in assignment.modifiers)
        else:
            self._bind(target, held)

    def _bind(self, target: ir.Node, held: Held) -> None:
        """The value goes into a variable, or into a pattern."""
        match target:
            case ir.Name():
                self._variable(target, held)
            case ir.Fields():
                for entry in target.entries:
                    if type(entry) is ir.Entry and type(entry.key) is ir.Str and held.access:
                        for rest in self._after_member(held.access, entry.key.value):
                            self._bind(entry.value, replace(held, access=rest))
                    elif type(entry) is ir.Spread:
                        self._bind(entry.value, held)
            case ir.Items():
                for item in target.items:
                    self._bind(item, held)
            case ir.Default():
                self._bind(target.target, held)

    def _variable(self, name: ir.Name, held: Held) -> None:
        uses = self._variables.local_uses(_beside(held.at, name), name.id)
        if uses is None:
            self._module_name(held.at.file, name.id, held)
        for at in uses or ():
            self.follow(replace(held, at=at))

    def _handed(self, held: Held, holder: ir.Node) -> None:
        """To an element, as an attribute or a child."""
        attribute = _beside(held.at, holder)
        for context in provided_contexts(self._analysis, self._variables.typer, attribute):
            self._module_name(context.file, context.unit, replace(held, access=(PROVIDED, *held.access)))
        if is_function(held.access):
            self._use(held, holder)
            return
        self._lose(held)
        passed = replace(held, handed_at=(*held.handed_at, held.at))
        for name, receiver in receivers(self._analysis, self._variables.typer, attribute):
            self._prop(name, receiver, passed)

    def _prop(self, name: str, component: Anchor, held: Held) -> None:
        member, file = replace(held, at=component, access=(name, *held.access)), component.file
        if file.endswith(SINGLE_FILE):
            for at in members_in(self._analysis, file, name):
                self.read(at, member)
            if name in module_scope(self._analysis, file).exports:  # Svelte's `export let`
                self._references(file, name, held)
        elif type(function := self._analysis.node(component)) is ir.Func and function.params:
            self._bind(function.params[0].target, member)

    def _use(self, held: Held, top: ir.Node) -> None:
        # A function that is written in place was used where its own body made the call.
        is_in_place = isinstance(self._analysis.node(held.at), ir.Func | ir.Fields) and (
            held.stack[0].file,
            held.stack[0].unit,
        ) == (held.at.file, held.at.unit)
        stack = held.stack if is_in_place else (held.at, *held.stack)
        if self._is_new(Used, held.at, held.goal):
            self._pending.append(Used(_beside(held.at, top), stack, held.goal))
            if held.goal is not None:
                self._pending += (Used(at, (at, *held.stack), held.goal) for at in held.handed_at)

    def _lose(self, held: Held) -> None:
        access = from_last_member(held.access)
        if not is_function(access) and self._is_new(Lost, access, held.stack[0], held.goal):
            self._pending.append(Lost(replace(held, access=access)))

    # Out of a unit

    def _definition(self, function: ir.Func, name: ir.Name, held: Held) -> None:
        header = headers(self._analysis, held.at.file)[held.at.unit]
        for decorator in (one for one in function.decorators if type(one) is ir.Call):
            self._on_message(listened_for(self._analysis, held.at.file, decorator), held.at, held.stack, held.goal)
        if header.kind == "function":
            self._module_name(held.at.file, name.id, held)
        elif "constructor" in function.modifiers:
            if not component_of(self._analysis, held.at.file, held.at.unit):
                self._module_name(held.at.file, header.owner, held)
        else:
            access = (name.id, *held.access["get" in function.modifiers :])
            member = replace(held, at=_beside(held.at, name), access=access)
            self._class_member(member, is_static="static" in function.modifiers)

    def _class_member(self, member: Held, *, is_static: bool) -> None:
        file, known = member.at.file, headers(self._analysis, member.at.file)
        owner = known[member.at.unit].owner or member.at.unit
        is_component = component_of(self._analysis, file, owner) is not None
        siblings = [key for key, one in known.items() if owner in (key, one.owner)]
        self._read_by_siblings(member, siblings + [TEMPLATE_UNIT] * is_component)
        if not is_component:
            self._lose(member)
            if known[owner].kind == "class":
                self._module_name(file, owner, member if is_static else replace(member, access=(CALL, *member.access)))

    def _module_name(self, file: str, name: str, held: Held) -> None:
        analysis, scope = self._analysis, module_scope(self._analysis, file)
        if not self._is_new(file, name, held.access, held.goal):
            return
        if file.endswith(".vue") and name == "default":
            self._vue_member(held)
            return
        components = (component_of(analysis, file, unit) for unit in scope.units.get(name, ()))
        if any(one and one.unit for one in components):  # its parents only show it
            return
        self._references(file, name, held)
        for exported in (one for one, local in scope.exports.items() if local == name):
            self._export(file, exported, held)
        symbol = Declared(file, name)
        if name in scope.bound and analysis.ambient_symbol(file, name) == symbol:
            for user in analysis.files.with_word("typescript", name, tests=self._with_tests):
                if analysis.ambient_symbol(user, name) == symbol and lookup(analysis, user, name) is None:
                    self._references(user, name, held)

    def _references(self, file: str, name: str, held: Held) -> None:
        for word in (name, "$" + name) if file.endswith(".svelte") else (name,):
            for at in self._variables.module_uses(file, word):
                self.follow(replace(held, at=at))

    def _vue_member(self, held: Held) -> None:
        """What the options of a component define is a member of `this`, and a name in its template."""
        access = tuple(dropwhile(_VUE_PARENTS.__contains__, held.access))
        if access and access[0] in _VUE_GROUPS:
            access = access[2 if access[1:2] == (CALL,) else 1 :]
        if access and not is_function(access):
            self._read_by_siblings(replace(held, access=access), ["default", TEMPLATE_UNIT])

    def _loaded(self, module: Held) -> None:
        """`import()` yields the module where it is awaited, or to the callback of its `then`."""
        match self._analysis.nodes_down_to(module.at)[-3:]:
            case [ir.Call(args=(ir.Func(params=(first, *_)), *_)), ir.Member(name="then"), _]:
                self._bind(first.target, module)
            case _:
                self.follow(module)

    def _export(self, file: str, name: str, held: Held) -> None:
        if not self._is_new("export", file, name, held.access, held.goal):
            return
        # A table of lazily loaded routes is only handed on to its router.
        for loading in loadings_of(self._analysis, file, name, self._with_tests) if CALL in held.access else ():
            self._loaded(replace(held, at=loading, access=(name, *held.access)))
        has_default = "default" in module_scope(self._analysis, file).exports
        for user, imported in imports_of(self._analysis, file, name, self._with_tests):
            is_whole = name in ("default", WHOLE_MODULE) and imported.name in ("default", WHOLE_MODULE)
            is_namespace = imported.name in ("", WHOLE_MODULE) or (imported.name == "default" and not has_default)
            if imported.name == name or is_whole or (name == WHOLE_MODULE and not imported.name):
                brought = held
            elif imported.name == "*":
                self._export(user, name, held)
                continue
            elif is_namespace:
                brought = replace(held, access=(name, *held.access))
            elif name == WHOLE_MODULE and held.access[:1] == (imported.name,):
                brought = replace(held, access=held.access[1:])
            else:
                continue
            if imported.local:
                self._module_name(user, imported.local, brought)
            else:
                self._export(user, imported.exported, brought)


def _beside(at: Anchor, node: ir.Node) -> Anchor:
    return Anchor(at.file, at.unit, node.n)


def _is_run_by_its_holder(member: ir.Member, above: list[ir.Node]) -> bool:
    """Whether a function puts it on an object that its caller gave it, or makes it an event's handler."""
    params = (param for one in above if type(one) is ir.Func for param in one.params)
    is_given = any(ir.dotted(one.target) == ir.dotted(member.obj) != "" for one in params)
    return is_given or (member.name.startswith("on") and member.name.islower() and ir.Func in map(type, above))


def _is_mapping(call: ir.Call) -> bool:
    return type(call.callee) is ir.Member and call.callee.name in _MAPPING


def _is_table(items: ir.Items) -> bool:
    return all(isinstance(one, ir.Fields | ir.Spread | ir.Cond | ir.Binary) for one in items.items)
