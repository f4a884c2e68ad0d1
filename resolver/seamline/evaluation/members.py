"""Reading and writing members."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.evaluation.classes import Declaration, is_abstract, is_decorated, is_getter, is_setter
from seamline.evaluation.declared_types import DeclaredTypes
from seamline.evaluation.dialects import JAVA, SCRIPT, Dialect, dialect_of
from seamline.evaluation.facts import Assigned
from seamline.evaluation.library import ANY_BASE, FUNCTION, SET
from seamline.evaluation.machine import EFFECTS, MAX_STEPS, MAX_STEPS_ASIDE, REQUESTS, Frame
from seamline.evaluation.values import (
    NOTHING,
    RUNTIME,
    Applied,
    Choice,
    Class,
    Const,
    External,
    Function,
    Handle,
    Instance,
    Module,
    Origin,
    Pattern,
    Record,
    Scope,
    Seq,
    Super,
    Text,
    Unknown,
    Value,
    join,
    present,
    text,
)
from seamline.evaluation.writers import assigning_methods, only_resets
from seamline.graph.anchors import Anchor
from seamline.syntax import ir

_PROMISE_METHODS = ("then", "catch", "finally")


def is_placeholder(value: Value) -> bool:
    """An initial value that is plainly there to be replaced."""
    return type(value) is Const or (type(value) is Text and value.literal == "")


class Members(DeclaredTypes):
    @property
    def dialect(self) -> Dialect:
        return self.frames[-1].dialect if self.frames else dialect_of(self.root.file) if self.root else SCRIPT

    def member(self, value: Value, name: str, at: Anchor | None = None) -> Value:
        if type(value) is Unknown:
            if value.declared is None:
                return value if value.wraps is None else self._wrapped_member(value.wraps, name, at)
            refined = self.refine(value)
            return refined if type(refined) is Unknown else self.member(refined, name, at)
        if name in _PROMISE_METHODS and self.dialect is SCRIPT and not self.has_member(value, name):
            return External("Promise." + name, value)  # `await` is dropped, so any value may be a promise
        if type(value) is Instance:
            return self._instance_member(value, name, at)
        if type(value) is External:
            return self.external_member(value.path, name, value.receiver, at)
        if type(value) is Record:
            return self._record_member(value, name, at)
        if type(value) is Choice:
            return join([self.member(one, name, at) for one in present(value)])
        if type(value) is Handle:
            return value.fields.get(name) or self.external_member(value.kind, name, value, at)
        if type(value) is Class:
            return self._declared_member(value, value, name, at) or self._inherited(value, value, name, at)
        if type(value) is Module:
            return self.module_member(value.file, value.dotted, name)
        if type(value) is Text:
            return self.external_member(self.dialect.text, name, value, at)
        if type(value) is Seq:
            return self.external_member(self.dialect.list, name, value, at)
        if type(value) is Super:
            this, after = value.this, value.after
            cls = this.cls if type(this) is Instance else this if type(this) is Class else after
            return self._declared_member(this, cls, name, at, after) or self._inherited(this, cls, name, at)
        if type(value) is Function:
            return self.external_member(FUNCTION, name, value, at)
        if type(value) is Pattern:
            return External("RegExp." + name, value)
        if type(value) is Applied:
            return self.member(value.generic, name, at)
        if type(value) is Const and value.value is None:
            return value if self.dialect is SCRIPT else RUNTIME
        return RUNTIME

    def _wrapped_member(self, wrapped: Value, name: str, at: Anchor | None) -> Value:
        return self.member(wrapped, name, at) if self.has_member(wrapped, name) else RUNTIME

    def external_member(self, path: str, name: str, receiver: Value | None, at: Anchor | None) -> Value:
        full, rule = self.rules.member(path, name)
        return (rule and self.apply(rule, full, receiver, at)) or External(full, receiver)

    def has_member(self, value: Value, name: str) -> bool:
        if isinstance(value, Record | Instance | Handle) and name in value.fields:
            return True
        cls = value.cls if type(value) is Instance else value
        return type(cls) is Class and self.declaration(cls, name) is not None

    # Records

    def key(self, record: Record, name: str) -> Value:
        found = record.fields.get(name)
        if record.owner is not self.token and record.identity and (found is None or is_placeholder(found)):
            later = self.assigned(record.identity, name, record.identity.at.file)
            found = join(later) if later else found
        return found or record.rest or NOTHING

    def _record_member(self, record: Record, name: str, at: Anchor | None) -> Value:
        dialect = self.dialect
        if not dialect.records_have_members or (name == "hasOwnProperty" and name not in record.fields):
            return self.external_member(dialect.record, name, record, at)
        found = self.key(record, name)
        if type(found) is Function and found.this is None and found.node and "arrow" not in found.node.modifiers:
            method = replace(found, this=record)
            return self.call(method, at=at) if "get" in found.node.modifiers else method
        return found

    # Classes and instances

    def declaration(self, cls: Class, name: str, after: Class | None = None) -> tuple[Class, Declaration] | None:
        """The class in the lineage that declares a member, and how. A bare annotation yields to a value."""
        key = ("declaration", cls, name, after)
        found: tuple[Class, Declaration] | None = self._cache.get(key)
        if found is None and (found := self._search_lineage(cls, name, after)):
            self._cache[key] = found
        return found

    def _search_lineage(self, cls: Class, name: str, after: Class | None) -> tuple[Class, Declaration] | None:
        lineage, weak = self.info(cls).lineage, None
        if after is not None:
            lineage = lineage[lineage.index(after) + 1 :] if after in lineage else self.info(after).lineage[1:]
        for holder in lineage:
            for found in reversed(self.info(holder).members.get(name, ())):
                node = self.definition(holder, found)[1]
                if type(node) is ir.Func and is_setter(node):
                    continue
                if (type(node) is ir.Assign and node.value is None) or (type(node) is ir.Func and is_abstract(node)):
                    weak = weak or (holder, found)
                else:
                    return holder, found
        return weak

    def definition(self, holder: Class, declared: Declaration) -> tuple[Anchor, ir.Node]:
        if type(declared) is ir.Deferred:
            return Anchor(holder.at.file, declared.unit, 0), self.analysis.unit(holder.at.file, declared.unit)
        return Anchor(holder.at.file, holder.at.unit, declared.n), declared

    def methods(self, holder: Class, this: Value | None = None) -> Iterator[tuple[str, Function]]:
        """Those that this very class declares, overloads included."""
        for name, found in self.info(holder).members.items():
            for declared in found:
                at, node = self.definition(holder, declared)
                if type(node) is ir.Func:
                    yield name, Function(at, holder.scope, this, holder, node if node is declared else None)

    def _instance_member(self, instance: Instance, name: str, at: Anchor | None) -> Value:
        found = instance.fields.get(name)
        if found is None and instance.like and not instance.built and not self._is_method(instance, name):
            instance = self._built(instance)
            found = instance.fields.get(name)
        if found is not None:
            return self._current(instance, name, found) if is_placeholder(found) else found
        return (
            self._declared_member(instance, instance.cls, name, at)
            or self._assigned_by_methods(instance, name)
            or self._inherited(instance, instance.cls, name, at)
        )

    def _is_method(self, instance: Instance, name: str) -> bool:
        found = self.declaration(instance.cls, name)
        return found is not None and isinstance(found[1], ir.Deferred | ir.Func)

    def own_copy(self, instance: Instance) -> Instance:
        """One that this run may change."""
        if instance.owner is self.token:
            return instance
        key = ("copy", instance)
        if key not in self._cache:
            copy = self._cache[key] = Instance(instance.cls, self.token, instance.identity, instance.like)
            copy.fields, copy.built = dict(instance.fields), instance.built
        found: Instance = self._cache[key]
        return found

    def _built(self, instance: Instance) -> Instance:
        """An instance known only by type runs its own constructor when a field is first needed."""
        instance = self.own_copy(instance)
        if not instance.built:
            instance.built, given = True, dict(instance.fields)
            name = dialect_of(instance.cls.at.file).constructor
            found = self.declaration(instance.cls, name)
            # Of a Java class's several constructors, none is known to have run.
            if found and (name != JAVA.constructor or len(self.info(found[0]).members[name]) == 1):
                origin = Origin.RECEIVER if instance.like and instance.like.origin else Origin.NOWHERE
                constructor = self._declared_member(instance, instance.cls, name, None) or RUNTIME
                self._aside(constructor, Unknown("an argument of the constructor", origin))
            instance.fields.update(given)
        return instance

    def _aside(self, function: Value, rest: Unknown) -> None:
        """Run for what it assigns, as if it had happened before the root began."""
        saved = self._journal, self.stack, self.doubt, self.allowance, self.limit
        self._journal, self.stack, self.doubt = None, (), 0
        self.allowance = self.limit = min(self.allowance, self.steps + MAX_STEPS_ASIDE)
        self.quiet += 1
        if type(function) is Function:
            self.enter(function, (), {}, rest)
        self.quiet -= 1
        self._journal, self.stack, self.doubt, self.allowance, self.limit = saved

    def _declared_member(
        self, this: Value, cls: Class, name: str, at: Anchor | None, after: Class | None = None
    ) -> Value | None:
        for base, rule in self.rules.asked_first(self.info(cls).externals):
            if answer := self.apply(rule, f"{base}.{name}", this, at):
                return answer
        found = self.declaration(cls, name, after)
        if found is None:
            return None
        holder, declared = found
        where, node = self.definition(holder, declared)
        if type(node) is ir.Assign:
            return self._field(this, holder, name, node)
        if type(node) is not ir.Func:
            return Class(where, holder.scope)
        method = Function(
            where, holder.scope, self._receiver(this, cls, node, holder), holder, node if node is declared else None
        )
        return self.call(method, at=at) if type(this) is Instance and is_getter(node) else method

    def _receiver(self, this: Value, cls: Class, node: ir.Func, holder: Class) -> Value | None:
        if not dialect_of(holder.at.file).explicit_self:
            return this
        if is_decorated(node, "classmethod"):
            return cls
        return None if type(this) is Class or is_decorated(node, "staticmethod") else this

    def class_frame(self, holder: Class, this: Value | None = None) -> Frame:
        """Where a class's fields and its members' decorators are evaluated."""
        at, dialect = holder.at, dialect_of(holder.at.file)
        sees_members = dialect is not SCRIPT or self.info(holder).node.kind != "class"
        implicit = (this if dialect.implicit_this and this else holder) if sees_members else None
        return Frame(
            at.file, at.unit, Scope(holder.scope or self.module_scope(at.file), self.token, implicit), this, holder
        )

    def _field(self, this: Value, holder: Class, name: str, node: ir.Assign) -> Value:
        dialect = dialect_of(holder.at.file)
        if type(this) is not Instance or "static" in node.modifiers:
            value = self.class_field(holder, name) if node.value else Unknown(f"the field `{name}`")
            later = self.assigned(holder.at, name, holder.at.file) if is_placeholder(value) or not node.value else ()
            return join(later) if later else value
        key = (this, name)
        if key not in self._cache:
            frame = self.class_frame(holder, this)
            origin = this.like.origin if this.like else Origin.NOWHERE
            unknown = self._cache[key] = self.typed(Unknown(f"the field `{name}`", origin), node.type, frame)
            if node.value is None:
                is_primitive = unknown.declared is None or type(self.refine(unknown)) is Unknown
                value = (self._assigned_by_methods(this, name) if is_primitive else None) or unknown
            elif dialect.explicit_self:
                value = self.class_field(holder, name)
                # An annotated default says little about an object that was filled from outside.
                if node.type is not None and (
                    type(value) in (Unknown, Const)
                    or (this.like and type(value) is not Class and (unknown.declared or is_placeholder(value)))
                ):
                    value = unknown
            else:
                value = self._initial(this, node.value, frame)
                if type(value) is Unknown and value.wraps is None and unknown.declared:
                    value = unknown
                elif is_placeholder(value) and not {"readonly", "final"}.intersection(node.modifiers):
                    value = unknown if node.decorators or type(value) is Const else value
                    value = self._assigned_by_methods(this, name) or value
            self._cache[key] = value
        cached: Value = self._cache[key]
        return cached

    def _initial(self, this: Instance, initialiser: ir.Node, frame: Frame) -> Value:
        """Evaluated on first access, yet with the identity that it would have had at construction."""
        saved, quiet = (self.stack, self.turns), self.mode is not EFFECTS
        made = this.identity
        self.stack, self.turns = ((*made.stack, made.at), made.turns) if made else ((), ())
        self.quiet += quiet
        self.frames.append(frame)
        value = self.evaluate(initialiser, frame)
        self.frames.pop()
        self.quiet -= quiet
        self.stack, self.turns = saved
        return value

    def _current(self, instance: Instance, name: str, initial: Value) -> Value:
        if self.frames and self.frames[-1].unit.endswith(self.dialect.constructor):
            return initial
        return self._assigned_by_methods(instance, name) or initial

    def _assigned_by_methods(self, instance: Instance, name: str) -> Value | None:
        """What methods other than the constructor store in a field."""
        key = ("stored", instance.cls, name)
        if key not in self._cache:
            self._cache[key] = None
            stored: list[Value] = []
            for holder in self.info(instance.cls).lineage:
                for method in assigning_methods(self.analysis, holder.at.file).get((holder.at.unit, name), ()):
                    if only_resets(self.analysis, method, name):
                        stored += [] if RUNTIME in stored else [RUNTIME]
                    elif len(stored) < 4:
                        scratch = Instance(instance.cls, self.token, instance.identity, instance.like)
                        scratch.fields.update(instance.fields)
                        self._aside(Function(method, None, scratch, holder), RUNTIME)
                        value = scratch.fields.get(name, RUNTIME)
                        stored += [RUNTIME if is_placeholder(one) else one for one in present(value) or [RUNTIME]]
            self._cache[key] = join(stored) if stored else None
        found: Value | None = self._cache[key]
        return found

    def _inherited(self, this: Value, cls: Class, name: str, at: Anchor | None) -> Value:
        """A member that no class of the project declares: a library base's, or unknown."""
        info, rules = self.info(cls), self.rules
        if name in ("__name__", "name") and type(this) is Class and (name == "__name__" or self.dialect is SCRIPT):
            return text(info.name, info.name_at(cls))
        if name in ("__class__", "class"):
            return cls
        native = this.native if type(this) is Instance else None
        if type(native) is Handle and name in native.fields:
            return native.fields[name]
        for base in (native.kind, *info.externals) if type(native) is Handle else info.externals:
            path = f"{base}.{name}"
            if name == dialect_of(cls.at.file).constructor and base in rules.functions:
                return External(path, this)
            if rules.function(path) or path in rules.attributes or base + ".*" in rules.attributes:
                return self.external_member(base, name, this, at)
        rule = rules.attributes.get(ANY_BASE + ".*") if info.externals else None
        if rule and (answer := self.apply(rule, f"{ANY_BASE}.{name}", this, at)):
            return answer
        if type(this) is Instance and not name.startswith("_") and self.declaration(cls, "__getattr__"):
            if self.allowance == MAX_STEPS:
                return self.call(self.member(this, "__getattr__"), (text(name),), at=at)
            self.spent |= self.mode is REQUESTS  # the background search leaves proxies to a cursor
        like = this.like if type(this) is Instance else None
        return Unknown(f"the member `{name}`", like.origin if like else Origin.NOWHERE)

    # Writing

    def set_member(self, target: Value, name: str, value: Value) -> bool:
        """Returns whether the value went somewhere that we follow."""
        if type(target) is Choice:
            return all([self.set_member(one, name, value) for one in present(target)])  # noqa: C419
        if type(target) is External and type(target.receiver) is Handle:
            inner = target.path.removeprefix(target.receiver.kind + ".")
            return self.set_member(target.receiver, f"{inner}.{name}", value)
        for base in self.info(target.cls).externals if type(target) is Instance else ():
            if rule := self.rules.functions.get(f"{base}.{SET}"):
                self.apply(rule, f"{base}.{SET}", target, None, text(name), value)
        if isinstance(target, Record | Instance | Handle):
            if type(target) is Handle and (rule := self.rules.functions.get(f"{target.kind}.{name}=")):
                self.apply(rule, f"{target.kind}.{name}=", target, None, value)
            elif target.owner is self.token:
                self.write(target.fields, name, value)
            elif target.identity:
                self.emit(Assigned(target.identity, name, value))
            return type(target) is not Handle
        if isinstance(target, External | Class):
            self.emit(Assigned(target.path if isinstance(target, External) else target.at, name, value))
        return False
