"""Java's references. `$0` is the cursor; `//+` marks a line with a reference and `//?` one that is unresolved."""

import random
import re
import textwrap

import pytest

from seamline.base.anchors import Anchor
from seamline.base.memo import Cancelled
from seamline.semantics.java import names
from seamline.semantics.java.typer import Typer
from seamline.semantics.program import Program
from seamline.semantics.references.search import references_at
from seamline.semantics.symbols import Declared, Foreign
from seamline.semantics.users import users
from seamline.syntax import ir


@pytest.fixture
def lay_out(tmp_path):
    def lay_out(fixture):
        parts = re.split(r"^--- (\S+)\n", textwrap.dedent(fixture), flags=re.MULTILINE)[1:]
        cursor = None
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.replace("$0", ""), encoding="utf-8")
            cursor = (path.as_posix(), text.encode().index(b"$0")) if "$0" in text else cursor
        program = Program([tmp_path.as_posix()])
        program.files.scan()
        return program, cursor

    return lay_out


@pytest.fixture
def check(lay_out):
    def check(fixture):
        program, cursor = lay_out(fixture)
        found = references_at(program, *cursor)
        assert [one.kind for one in found].count("declaration") == 1

        def line(file, offset):
            lines = program.files.lines(file)
            return file, lines.position(offset)[0], lines.line(lines.position(offset)[0]).strip()

        for mark, is_unresolved in ((rb"//\+", False), (rb"//\?", True)):
            texts = {file: program.files.text(file) for file in program.files.sources()}
            marked = {line(file, hit.start()) for file, text in texts.items() for hit in re.finditer(mark, text)}
            sites = (one for one in found if one.kind != "declaration" and (one.basis == "unresolved") == is_unresolved)
            assert {line(one.file, one.start) for one in sites} == marked

    return check


def test_a_type_through_packages_and_imports(check):
    check("""
        --- src/a/Café.java
        package a;
        public class $0Café { public static int N; }
        --- src/b/Café.java
        package b;
        public class Café {}
        --- src/b/Other.java
        package b;
        import a.*;
        import static a.Café.N; //+
        class Other {
            Café own;
            a.Café far; //+
            String text = "Café";
        }
        --- src/c/Third.java
        package c;
        import a.*;
        class Third {
            java.util.List<? extends Café> all; //+
            Object kind = Café[].class; //+
            <Café> Café hidden() {}
        }
    """)


def test_a_field_and_what_shadows_it(check):
    check("""
        --- A.java
        class A {
            Object $0item;
            void f(int item) {
                item++;
                this.item = null; //+
            }
            void g(Object o) {
                if (o instanceof String item) { item.length(); }
                item = o; //+
                for (var item : list) item.run();
                new Thread() { public void run() { use(item); } }; //+
                use(library().item); //?
            }
        }
    """)


@pytest.mark.parametrize(
    ("parameter", "calls"),
    [
        ("int x", ["1", "'c'", '"".length()', "(short) 1"]),
        ("long x", ["1L", "1 + 2L"]),
        ("Object x", ["boxed", "1.5", "this"]),
        ("CharSequence x", ['"a" + 1', "new StringBuilder()", "names.get(0)"]),
        ("int... x", ["", "1, 2", "new int[0]"]),
    ],
)
def test_overloads_by_argument_types(check, parameter, calls):
    parameters = ("int x", "long x", "Object x", "CharSequence x", "int... x")
    arguments = ["1", "'c'", '"".length()', "(short) 1", "1L", "1 + 2L", "boxed", "1.5", "this", '"a" + 1']
    arguments += ["new StringBuilder()", "names.get(0)", "", "1, 2", "new int[0]"]
    methods = "".join(f"void {'$0' * (one == parameter)}f({one}) {{}}\n" for one in parameters)
    body = "".join(f"f({one}); {'//+' * (one in calls)}\n" for one in arguments)
    check(f"--- A.java\nclass A {{\n{methods}void g(Integer boxed, java.util.List<String> names) {{\n{body}}}}}")


def test_an_overload_that_cannot_be_told_is_unresolved_and_a_private_one_is_out_of_reach(check):
    check("""
        --- A.java
        public class A {
            public static void $0f(Number x) {}
            public static void f(String x) {}
            private static void f(Integer x) {}
        }
        --- B.java
        class B {
            void g(Integer n) {
                A.f(Library.value()); //?
                A.f(n); //+
            }
        }
    """)


def test_receivers_through_generics_lambdas_and_streams(check):
    check("""
        --- Book.java
        class Book { String $0title() {} }
        class Film { String title() {} Book novel() {} }
        class Shelf<T> { T first() {} }
        class Books extends Shelf<Book> {}
        --- Use.java
        import java.util.*;
        import static java.util.stream.Collectors.*;
        class Use {
            void f(List<Film> films, Map<String, Book> byName, Books shelf, List<Book> books) {
                shelf.first().title(); //+
                films.get(0).title();
                films.stream().map(Film::novel).findFirst().orElseThrow().title(); //+
                films.stream().map(film -> film.novel()).map(book -> book.title()); //+
                films.forEach(film -> film.title());
                byName.forEach((name, book) -> book.title()); //+
                for (var entry : byName.entrySet()) entry.getValue().title(); //+
                books.sort(Comparator.comparing(book -> book.title())); //+
                books.stream().collect(groupingBy(book -> book.title())); //+
                films.stream().collect(toMap(Film::title, Film::novel)).get("").title(); //+
                Comparator.comparing(Book::hashCode).thenComparing(book -> book.title()); //+
                new ArrayList<>(books).get(0).title(); //+
                books.stream().map(Book::title); //+
                Library.find().title(); //?
            }
        }
    """)


def test_entities_that_come_back_from_a_repository(check):
    check("""
        --- Pet.java
        import org.springframework.data.jpa.repository.JpaRepository;
        class Pet { void $0feed() {} }
        interface Pets extends JpaRepository<Pet, Long> {}
        class Use {
            void f(Pets pets) {
                pets.findById(1L).ifPresent(pet -> pet.feed()); //+
                pets.findAll().get(0).feed(); //+
            }
        }
    """)


def test_an_override_gets_the_calls_that_may_run_it(check):
    check("""
        --- A.java
        interface Shape { void draw(); }
        class Square implements Shape { public void $0draw() {} }
        class Circle implements Shape { public void draw() {} }
        class Tile extends Square {
            public void draw() {
                super.draw(); //+
            }
            void f(Shape shape, Circle circle, Tile tile) {
                shape.draw(); //+
                circle.draw();
                tile.draw();
            }
        }
    """)


def test_an_override_of_a_library_method_gets_calls_on_the_library_type(check):
    check("""
        --- A.java
        import lib.Filter;
        import lib.Other;
        class A implements Filter {
            public void $0apply(String text) {}
            void f(Filter filter, Other other) {
                filter.apply(""); //+
                other.apply("");
            }
        }
    """)


def test_constructors(check):
    check("""
        --- A.java
        class A {
            $0A() {}
            A(int size) {
                this(); //+
            }
        }
        --- B.java
        class B extends A { //+
            java.util.function.Supplier<A> make = A::new; //+
            A sized = new A(1);
            A anonymous = new A() {}; //+
        }
        class C extends A {
            C() {} //+
            C(int size) { super(size); }
        }
    """)


def test_an_enum_constant_in_a_switch(check):
    check("""
        --- A.java
        enum Size { $0SMALL, LARGE }
        enum Cup { SMALL }
        class A {
            int f(Size size, Cup cup) {
                switch (cup) { case SMALL: break; }
                return switch (size) { case SMALL -> 1; default -> 2; }; //+
            }
        }
    """)


def test_a_field_gets_its_accessors_whether_written_or_generated(check):
    check("""
        --- Pet.java
        import lombok.*;
        @Getter @Builder
        class Pet {
            private String $0name;
            private Pet friend;
            void setName(String text) {}
        }
        --- Use.java
        class Use {
            void f(Pet pet, Thread thread) {
                pet.getFriend().getName(); //+
                pet.setName(""); //+
                Pet.builder().friend(pet).name(""); //+
                Pet.builder().build().getName(); //+
                thread.getName();
            }
        }
    """)


def test_a_record_component_from_its_accessor(check):
    check("""
        --- A.java
        record Point(int x, int y) {
            Point { check(x); } //+
        }
        class A {
            int f(Point point, int x) {
                use(x);
                return point.$0x(); //+
            }
        }
    """)


def test_javadoc_links(check):
    check("""
        --- A.java
        class A { void $0put(String key, int... more) {} void put(int key) {} }
        --- B.java
        /**
         * {@link A#put(String, int...)} //+
         * {@link A#put(int)}
         * {@code {@link A#put(String, int[])}}
         * @see A#put(String key, int[] more) //+
         */
        class B {
            // {@link A#put(String, int...)}
            String text = "/** {@link A#put(String, int...)} */";
        }
    """)


def test_an_annotation_element(check):
    check("""
        --- A.java
        @interface Tag { String $0value() default ""; int rank() default 0; }
        --- B.java
        @Tag("a") //+
        class B {
            @Tag(value = "b") int one; //+
            @Tag(rank = 1) int two;
        }
    """)


MODULES = """
    --- one/src/main/java/p/Name.java
    package p;
    public class Name { public static final String HOME = "/"; public static class Part {} }
    --- two/src/main/java/p/Name.java
    package p;
    public class Name { public static final String HOME = "/"; public static class Part {} }
    --- two/src/main/java/q/Use.java
    package q;
    import p.Name;
    import static p.Name.*;
    import lib.Tool;
    import other.*;
    class $0Use { Name name; String home() { return HOME; } int size() { return home().length(); } }
"""


def test_top_level_names_come_from_the_nearest_module(lay_out):
    program, (file, _) = lay_out(MODULES)
    name = Declared(file.replace("q/Use", "p/Name"), "Name")
    assert names.lookup(program, file, "Name") == name
    assert names.lookup(program, file, "Tool") == Foreign("lib.Tool")
    assert names.imported_member(program, file, "Part") == (name, ("Part",))
    assert names.foreign_candidates(program, file, "Thing") == ("other.Thing", "java.lang.Thing")
    assert {one.unit for one in users(program, name, False) if one.file == file} == {"Use", "Use.home"}


def test_the_typer_answers_by_anchor(lay_out):
    program, (file, _) = lay_out(MODULES)
    typer = Typer(program)
    calls = [Anchor(file, "Use.size", one.n) for one in ir.walk(program.unit(file, "Use.size")) if type(one) is ir.Call]
    assert [str(typer.type_of(call)) for call in calls] == ["int", "String"]
    assert [method.at.unit for method in typer.targets(calls[1])] == ["Use.home"]


def test_a_search_can_be_cancelled(lay_out):
    program, cursor = lay_out(MODULES)
    assert references_at(program, *cursor)
    program.memo.cancelled = lambda: True
    with pytest.raises(Cancelled):
        references_at(program, *cursor)


def test_cycles_and_half_written_code_give_ranges_within_the_file(lay_out):
    source = """class A<T extends U, U extends T> extends B<T> implements A.I { interface I extends I { void m(T t); }
        enum E { X(1) { }; E(int... i) {} } record R(int x) { R { } }
        /** {@link #m(T)} @param t */ public void m(T t) { t.m(() -> new B<>() {}, A::new); var v = v.m(E.X); } }
        class B<T> extends A<B<T>, T> { B() { switch (this) { case R(var x) when x > 0 -> m(null); } } }"""
    program, (file, _) = lay_out("--- A.java\n$0")
    draw, hits = random.Random(1), 0
    for _ in range(150):
        start = draw.randrange(len(source))
        text = source[:start] + source[start + draw.choice((0, 1, 6)) :]
        program.files.set_buffer(file, text)
        for one in references_at(program, file, draw.choice(list(re.finditer(r"\w+", text))).start()):
            assert 0 <= one.start < one.end <= len(text)
            hits += 1
    assert hits


def test_hundreds_of_joined_strings(check):
    terms = ' + "x"' * 400
    check(f"--- A.java\nclass A {{\nString $0start;\nString all = start{terms}; //+\n}}")
