"""Java's lowering, as the evaluator and the library modules rely on it."""

import random

import pytest

from seamline.syntax import ir, units
from seamline.syntax.parsing import parse

SHOP = """
package shop.web;
import java.util.List;
import static shop.Paths.*;

@Mapping(value = {"/a", BASE}, open = true)
class Shop<T> extends Base<T> implements Opens {
    private final List<String> names = List.of(), others[];
    Shop(String... names) throws Closed { super(1L); }
    @Get("/x") int size() { return switch (kind) { case A, B -> 1; default -> { yield 2; } }; }
    abstract void size(int wanted);
    interface Limits { int MOST = 010; }
    enum Kind { A(1), B { void f() {} } }
    record Line(int count, String... notes) { Line { check(count); } }
}
"""


def unit(source, key):
    return units.unpack(parse("java", source.encode()).units[key])


def expression(text):
    return unit(f"class A {{ Object f() {{ return {text}; }} }}", "A.f").body[0].value


def test_types_and_their_members_are_units():
    parsed = parse("java", SHOP.encode())
    assert parsed.package == "shop.web"
    assert [(one.module, one.name) for one in parsed.imports] == [("java.util", "List"), ("shop.Paths", "*")]
    assert {header.key: header.binds for header in parsed.headers if header.kind != "imports"} == {
        "Shop": ("Shop",),
        **dict.fromkeys(("Shop.<init>", "Shop.size", "Shop.size#2", "Shop.Limits", "Shop.Kind", "Shop.Line"), ()),
        "Shop.Line.<init>": (),
    }


def test_annotations_are_decorators_and_their_words_stay_out_of_the_body():
    (mapping,) = unit(SHOP, "Shop").decorators
    paths, is_open = mapping.args
    assert (paths.name, paths.value.items[0].value, paths.value.items[1].id) == ("value", "/a", "BASE")
    assert (is_open.name, is_open.value.value) == ("open", True)
    header = next(one for one in parse("java", SHOP.encode()).headers if one.key == "Shop.size")
    assert " Get " in header.head
    assert " Get " not in header.words


def test_fields_constants_and_components():
    names, others = unit(SHOP, "Shop").members[:2]
    assert (names.declares, names.modifiers, ir.dotted(names.type.obj)) == ("field", ("private", "final"), "List")
    assert ir.dotted(others.type.obj) == "Array"
    (most,) = unit(SHOP, "Shop.Limits").members
    assert ("static" in most.modifiers, most.value.value) == (True, 8)
    plain, with_body = unit(SHOP, "Shop.Kind").members
    assert (plain.value.new, plain.value.callee.id, plain.value.args[0].value) == (True, "Kind", 1)
    assert ir.dotted(with_body.value.callee.bases[0]) == "Kind"
    assert [one.target.id for one in unit(SHOP, "Shop.Line").members[:2]] == ["count", "notes"]


def test_constructors_and_methods_without_a_body():
    constructor = unit(SHOP, "Shop.<init>")
    assert ("constructor" in constructor.modifiers, constructor.params[0].kind) == (True, "*")
    assert constructor.body[0].callee.id == "super"
    assert "abstract" in unit(SHOP, "Shop.size#2").modifiers


def test_a_switch_with_a_value_returns_from_each_arm():
    function = unit(SHOP, "Shop.size").body[0].value.callee
    assert sorted(node.value.value for node in ir.walk(function) if isinstance(node, ir.Return)) == [1, 2]


@pytest.mark.parametrize(
    ("literal", "value"),
    [
        (r'"a\t\"b\""', 'a\t"b"'),
        ('"""\n    select *\n      from a\n    """', "select *\n  from a\n"),
        ('"""\n    one \\\n    two"""', "one two"),
        ("0x1F", 31),
        ("1_000", 1000),
        ("1e3", 1000.0),
    ],
)
def test_literals(literal, value):
    assert expression(literal).value == value


def test_operators_and_member_forms():
    assert (expression("a && !b").op, expression("a && !b").right.op) == ("and", "not")
    assert ir.dotted(expression("a.B.class")) == "a.B.class"
    assert ir.dotted(expression("this::run").operand) == "this.run"
    assert expression("x -> x").modifiers == ("arrow",)


def test_code_that_is_being_edited_still_lowers():
    draw = random.Random(1)
    for _ in range(300):
        start = draw.randrange(len(SHOP))
        parsed = parse("java", (SHOP[:start] + SHOP[start + draw.choice((1, 3, 20)) :]).encode())
        assert [units.unpack(packed) for packed in parsed.units.values()]
