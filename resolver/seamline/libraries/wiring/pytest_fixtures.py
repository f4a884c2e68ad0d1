"""pytest's fixtures: what a test, or another fixture, is passed by name."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from seamline.binding.users import mentions_of_imported
from seamline.evaluation.declarations import annotations_of, inspector, name_of, parameters
from seamline.evaluation.evaluator import Evaluator
from seamline.evaluation.globals import definition_at
from seamline.evaluation.library import Analysis, Call, Library
from seamline.evaluation.machine import MAX_STEPS_QUICK, Mode
from seamline.evaluation.values import RUNTIME, Function, Seq, Unknown, Value, join, literal
from seamline.memo import query, recursive_query
from seamline.source.paths import NAMED_LIKE_TEST, folder_of
from seamline.syntax import ir

library = Library("python")
BUILT_IN = "pytest.<fixture>"  # a plugin's fixture is the rule `BUILT_IN.name`; its argument is the test
_DECORATORS = ("pytest.fixture", "pytest_asyncio.fixture")


@query
def _fixtures_in(analysis: Analysis, file: str) -> dict[Function, str]:
    """With the name that each is asked for by."""
    found = {}
    for mention in mentions_of_imported(analysis, file, "fixture"):
        if type(function := definition_at(analysis, file, mention.unit)) is Function:
            run = inspector(analysis, function.at)
            for mark in (one for one in annotations_of(run, function) if one.path in _DECORATORS):
                found[function] = literal(mark.argument(None, "name")) or name_of(run, function)[0]
    return found


def visible_fixtures(run: Evaluator, asker: Function, name: str) -> Iterator[Function]:
    """Nearest first: the class's, the module's, then each `conftest.py` above. A module may import its fixtures."""
    analysis, file = run.analysis, asker.at.file
    for cls in run.info(asker.owner).lineage if asker.owner else ():
        own = _fixtures_in(analysis, cls.at.file)
        yield from (one for one, known in own.items() if known == name and one.owner == cls)
    conftests = [one for one in _conftests(analysis) if file.startswith(folder_of(one) + "/")]
    for module in (file, *conftests):
        yield from (one for one, known in _fixtures_in(analysis, module).items() if known == name and not one.owner)
        imported = run.global_value(module, name)
        if type(imported) is Function and _fixtures_in(analysis, imported.at.file).get(imported) == name:
            yield imported


@query
def _conftests(analysis: Analysis) -> tuple[str, ...]:
    """Deepest first."""
    files = (file for file in analysis.files.with_word("python", "import") if file.endswith("/conftest.py"))
    return tuple(sorted(files, key=lambda file: (-len(file), file)))


def _arguments(run: Evaluator, asker: Function) -> dict[str, Value]:
    """A fixture that asks for its own name gets the one that it overrides."""
    found = {}
    for name in (slot.name for slot in parameters(run, asker)[asker.owner is not None :]):
        fixture = next((one for one in visible_fixtures(run, asker, name) if one.at != asker.at), None)
        plugin = run.rules.functions.get(f"{BUILT_IN}.{name}")
        if fixture:
            value: Value | None = _value_of(run.analysis, fixture)
        else:
            value = plugin and run.apply(plugin, f"{BUILT_IN}.{name}", None, asker.at, asker)
        if value is not None and type(value) is not Unknown:
            found[name] = value
    return found


@recursive_query(RUNTIME)
def _value_of(analysis: Analysis, fixture: Function) -> Value:
    run, results = inspector(analysis, fixture.at), list[Value]()
    run.allowance = MAX_STEPS_QUICK  # it may build the whole application, whose routes are known anyway
    run.finish(lambda: results.append(run.enter(run.bound(fixture), (), _arguments(run, fixture), RUNTIME)))
    result = results[0] if results else RUNTIME
    yields = any(type(node) is ir.Yield for node in ir.walk(run.node_of(fixture)))
    is_generator = yields and not any(type(node) is ir.Return and node.value for node in run.node_of(fixture).body)
    return join(result.every) if is_generator and type(result) is Seq else result


@library.function("<arguments>")
def arguments(call: Call) -> Value | None:
    run, function = call.run, call.argument(0)
    if run.mode is not Mode.REQUESTS or type(function) is not Function:
        return None
    plain, file = Function(function.at, owner=function.owner), function.at.file
    if not run.analysis.files.is_test(file):
        return None
    is_test = name_of(run, plain)[0].startswith("test")
    return run.record(_arguments(run, plain)) if is_test or plain in _fixtures_in(run.analysis, file) else None


def fixtures_giving(
    analysis: Analysis, words: tuple[str, ...], is_wanted: Callable[[Value], bool], is_used_in: Callable[[str], bool]
) -> set[str]:
    """The names of those that are made with one of the words, or from another such fixture.

    A test module's fixtures serve that module, so they count only where `is_used_in` says so.
    """
    defining, pending = set(analysis.files.with_word("python", "fixture")), list(words)
    found: set[str] = set()
    for word in pending:
        for file in sorted(defining.intersection(analysis.files.with_word("python", word))):
            if NAMED_LIKE_TEST(file) and not is_used_in(file):
                continue
            for function, name in _fixtures_in(analysis, file).items():
                units = (one.unit for one in mentions_of_imported(analysis, file, word))
                if name not in found and function.at.unit in units and is_wanted(_value_of(analysis, function)):
                    found.add(name)
                    pending.append(name)
    return found
