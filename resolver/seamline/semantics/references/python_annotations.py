"""What Python's annotations mean."""

from __future__ import annotations

import sys

from seamline.semantics.references.python_scopes import PythonScopes
from seamline.semantics.references.scopes import Sites, Target, Targets, remembered
from seamline.semantics.references.shapes import (
    ANY,
    PLAIN,
    ClassObject,
    Instance,
    Row,
    Signature,
    Type,
    Variable,
    union,
)
from seamline.semantics.references.sites import LIBRARY, Site, last_name, listed
from seamline.semantics.references.typer import variables_in
from seamline.semantics.symbols import Foreign
from seamline.syntax import ir

# `await` is not in the IR, so an awaitable stands for its result.
_TRANSPARENT = frozenset(
    {"Optional", "Annotated", "ClassVar", "Final", "Required", "NotRequired", "InitVar", "Awaitable", "Future", "Task"}
)
_PLAIN = frozenset({"str", "bytes", "int", "float", "bool", "complex", "bytearray"})
_SPELLINGS = {
    **dict.fromkeys(("List", "MutableSequence", "deque", "Deque"), "list"),
    **dict.fromkeys(("Dict", "MutableMapping", "OrderedDict", "WeakValueDictionary", "WeakKeyDictionary"), "dict"),
    **dict.fromkeys(("Set", "FrozenSet", "frozenset", "AbstractSet", "MutableSet", "WeakSet"), "set"),
    **dict.fromkeys(("AsyncIterable", "Collection", "Reversible", "ValuesView", "KeysView"), "Iterable"),
    **dict.fromkeys(("AsyncIterator", "Generator", "AsyncGenerator"), "Iterator"),
    **dict.fromkeys(("AsyncContextManager", "AbstractContextManager", "AbstractAsyncContextManager"), "ContextManager"),
    **dict.fromkeys(("LifoQueue", "PriorityQueue", "SimpleQueue"), "Queue"),
    "DefaultDict": "defaultdict",
}


class PythonAnnotations(PythonScopes):
    sequence = "list"

    def standard_name(self, target: Target) -> str:
        """The last part of the name of something that the standard library offers."""
        if not isinstance(target, Foreign):
            return ""
        top = target.path.partition(".")[0]
        return target.path.rpartition(".")[2] if top in sys.stdlib_module_names or top == "typing_extensions" else ""

    def modelled(self, targets: Targets) -> Targets:
        """With the library's definitions in place of the standard names that it has."""
        found: list[Target] = []
        for target in targets:
            name = self.standard_name(target)
            found += (name and self.top_level(LIBRARY, _SPELLINGS.get(name, name))) or (target,)
        return tuple(found)

    def form(self, site: Site) -> str:
        """The standard or built-in name that this expression stands for, such as `Optional` or `isinstance`."""
        if not ir.dotted(site.node):
            return ""
        targets = self.meaning(site)
        return next(filter(None, map(self.standard_name, targets)), "") if targets else ir.dotted(site.node)

    def _is_generic(self, site: Site) -> bool:
        assert isinstance(site.node, ir.Index)
        generic = site[site.node.obj]
        form = self.form(generic)
        is_class = any(isinstance(shape, ClassObject) for shape in self.type_of(generic))
        return is_class or form in ("type", "tuple") or form[:1].isupper()

    @remembered
    def annotated(self, site: Site) -> Type:
        match node := site.node:
            case ir.Str():
                quoted = self.units.quoted(site)
                return self.annotated(quoted) if quoted else ()
            case ir.Binary(op="|"):
                return union((self.annotated(site[node.left]), self.annotated(site[node.right])))
            case ir.Items(items=items):
                return (Row(tuple(self.annotated(site[item]) for item in items)),)
            case ir.Index():
                return self._applied(site[node.obj], tuple(site[one] for one in listed(node.key)))
            case ir.Name() | ir.Member():
                return self._applied(site, ())
        return ()

    def _applied(self, generic: Site, written: Sites) -> Type:
        form = self.form(generic)
        if form == "Literal":
            return union(map(self.type_of, written))
        arguments = tuple(map(self.annotated, written[:1] if form in _TRANSPARENT else written))
        match form:
            case "Any":
                return (ANY,)
            case "Self":
                cls = generic.enclosing(ir.ClassDef)
                return (Variable(cls),) if cls else ()
            case "Union":
                return union(arguments)
            case "Coroutine":
                return union(arguments[2:])
            case "type" | "Type":
                return tuple(map(ClassObject, union(arguments)))
            case "tuple" | "Tuple":
                is_open = not written or isinstance(written[-1].node, ir.Other)
                return self.sequence_of(union(arguments)) if is_open else (Row(arguments),)
            case "Callable" if len(arguments) == 2:
                inputs = next((shape.items for shape in arguments[0] if isinstance(shape, Row)), ())
                return (Signature(inputs, arguments[1]),)
            case _ if form in _TRANSPARENT:
                return union(arguments)
            case _ if form in _PLAIN:
                return (PLAIN,)
        return union(self._named(target, arguments) for target in self.modelled(self.meaning(generic)))

    def _named(self, target: Target, arguments: tuple[Type, ...]) -> Type:
        if not isinstance(target, Site):
            return (target,)
        owner = target.up
        match owner.node:
            case ir.ClassDef():
                unspecified: tuple[Type, ...] = ((),) * len(self.type_parameters(owner))
                return self.instance(owner, *arguments, *unspecified)
            case ir.Param() if target in self.written_parameters(owner.up):
                return (Variable(target),)
            case ir.Assign(value=ir.Call(callee=callee, args=args)):
                if last_name(callee) == "NewType" and len(args) == 2:
                    return self.annotated(owner[args[1]])
                return (Variable(target),) if last_name(callee) == "TypeVar" else ()
            case ir.Assign(value=value) if value:
                aliased = self.annotated(owner[value])
                return self.aliased(aliased, variables_in(aliased), arguments)
        return ()

    def bound_of(self, variable: Site) -> Type:
        match variable.up.node:
            case ir.Assign(value=ir.Call(args=args)):
                limits = [one.value if isinstance(one, ir.Keyword) else one for one in args[1:]]
                return union(self.annotated(variable[limit]) for limit in limits)
        return self.written_type(variable.up)

    @remembered
    def type_parameters(self, definition: Site) -> Sites:
        node = definition.node
        if not isinstance(node, ir.ClassDef) or node.type_params:
            return self.written_parameters(definition)
        generic = [base for base in node.bases if isinstance(base, ir.Index)]
        generic.sort(key=lambda base: last_name(base) not in ("Generic", "Protocol"))
        keys = [one for base in generic for one in listed(base.key) if not isinstance(one, ir.Str)]
        return variables_in(union(self.annotated(definition[key]) for key in keys))

    def is_enum(self, cls: Site) -> bool:
        bases = (base for owner in self.lineage(Instance(cls)) for base in self.supertypes(owner.site))
        return any(isinstance(base, Foreign) and base.path.startswith("enum.") for base in bases)
