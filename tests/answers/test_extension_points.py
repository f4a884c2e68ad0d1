from pathlib import Path

from fixtures import opened
from seamline.answers.extension_points.ranking import extension_points


def ranked(text):
    """Each point's evidence by its name, best first."""
    with opened(text) as fixture:
        points = extension_points(fixture.workspace.analysis).points
        assert all(point.evidence for point in points)
        assert len({point.name for point in points}) == len(points)
        files = {point.name: Path(point.location.file).relative_to(fixture.root).as_posix() for point in points}
        return {point.name: " | ".join([*(one.text for one in point.evidence), files[point.name]]) for point in points}


def test_a_python_base_with_hooks_leads_and_look_alikes_are_left_out():
    points = ranked('''
        --- kiln/__init__.py
        from .glazes import Glaze as Glaze
        from .oven import Oven
        --- kiln/glazes.py
        import enum
        class Glaze:
            """Subclass this for a custom finish::

                class Matte(kiln.Glaze):
                    pass
            """
            def apply(self, pot):
                raise NotImplementedError
            def cooled(self, pot):
                """Does nothing."""
        class Clear(Glaze):
            def apply(self, pot):
                return pot.shine()
        class Cone(enum.Enum):
            """Subclass this."""
        class KilnError(Exception):
            """Base class for errors."""
        class Cracked(KilnError): ...
        --- kiln/oven.py
        from . import glazes
        class Oven:
            def fire(self, pot, glaze: "glazes.Glaze"):
                glaze.apply(pot)
        --- tests/base.py
        class KilnCase:
            """Subclass this."""
            def check(self):
                raise NotImplementedError
    ''')
    assert list(points) == ["Glaze"]
    for evidence in ("`apply`, `cooled`", "`Oven.fire`", "by `Clear`", "extend it (1x)", "kiln/__init__.py"):
        assert evidence in points["Glaze"]


def test_a_registering_decorator_is_a_point_and_a_wrapper_is_not():
    points = ranked("""
        --- kiln/hooks.py
        STEPS = {}
        def step(name):
            def record(fn):
                STEPS[name] = fn
                return fn
            return record
        def timed(fn):
            def wrapper(*args):
                return fn(*args)
            return wrapper
        def checked(value):
            print(value)
            return value
        class Studio:
            def register(self, plugin):
                self.plugins.append(plugin)
    """)
    assert set(points) == {"step", "Studio"}


def test_an_implementation_stays_below_its_base():
    points = ranked('''
        --- kiln/shelves.py
        class Shelf:
            def put(self, pot):
                raise NotImplementedError
        class Rack(Shelf):
            """A base class for custom plugins; override it."""
            def put(self, pot):
                self.pots.append(pot)
        class TallRack(Rack):
            def put(self, pot):
                self.top.append(pot)
    ''')
    assert list(points) == ["Shelf", "Rack"]
    assert "ranked below `Shelf`" in points["Rack"]


def test_a_private_module_ranks_below_a_public_one():
    points = ranked("""
        --- kiln/_inner.py
        class Burner:
            def light(self): ...
        --- kiln/vents.py
        class Vent:
            def open(self): ...
    """)
    assert list(points) == ["Vent", "Burner"]


def test_a_published_package_is_read_from_its_build_with_its_typings():
    points = ranked("""
        --- package.json
        {"name": "loom", "main": "dist/index.js", "types": "dist/index.d.ts"}
        --- README.md
        class Twill extends Weave {}
        --- dist/index.js
        class Weave { row(n) { return [n, n] } }
        class Loom { createWeave() { return new Weave() } }
        function Shuttle() {}
        Shuttle.prototype.passed = function () {}
        module.exports = { Weave, Loom, Shuttle }
        --- dist/index.d.ts
        export declare class Weave { row(n: number): number[] }
        export interface LoomOptions { width: number; height: number; onRow?: (n: number) => void }
        export interface Spool { unwind(length: number): string }
        export declare class Loom { use(spool: Spool, options: LoomOptions): void }
    """)
    assert set(points) == {"Weave", "Spool", "Shuttle"}
    assert points["Weave"].endswith("exported by index.js | dist/index.js")
    assert "`Loom.createWeave`" in points["Weave"]
    assert "nothing in the package implements it" in points["Spool"]


def test_the_editors_excludes_hold_for_a_published_package():
    with opened("""
        --- package.json
        {"name": "loom", "main": "dist/index.js"}
        --- dist/index.js
        export class Weave { row() {} }
        --- old/index.js
        export class Braid { row() {} }
    """) as fixture:
        fixture.workspace.configure({"exclude": ["old/"]})
        assert [point.name for point in extension_points(fixture.workspace.analysis).points] == ["Weave"]


def test_a_java_callback_outranks_the_context_that_it_is_handed():
    points = ranked("""
        --- src/main/java/org/example/Mill.java
        package org.example;
        public final class Mill {
            public interface Sieve { boolean passes(Batch batch); }
            public void grind(Sieve sieve) { sieve.passes(null); }
        }
        --- src/main/java/org/example/Batch.java
        package org.example;
        public interface Batch { int weight(); }
        --- src/main/java/org/example/Gear.java
        package org.example;
        interface Gear { void turn(); }
    """)
    assert list(points) == ["Sieve", "Batch", "Gear"]
    assert "accepted and called by `Mill.grind`" in points["Sieve"]


def test_classes_that_extend_each_other_do_not_hang():
    assert set(ranked("--- a.py\nclass A(B):\n    def f(self): ...\nclass B(A):\n    def g(self): ...\n")) == {"A", "B"}
