"""pytest's fixtures: what a test, or another fixture, is passed by name."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from seamline.base.memo import query, recursive_query
from seamline.domain.frames import Mode
from seamline.domain.values import RUNTIME, External, Function, Seq, Unknown, Value, join, literal
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import annotations_of, name_of, parameters
from seamline.rules.definitions import definition_at
from seamline.rules.library import Library
from seamline.semantics.users import mentions_of_imported
from seamline.source.paths import folder_of
from seamline.syntax import ir

library = Library("python")
BUILT_IN = "pytest.<fixture>"  # a plugin's fixture is the rule `BUILT_IN.name`; its argument is the test
_DECORATORS = ("pytest.fixture", "pytest_asyncio.fixture")


@query
def _fixtures_in(project: Project, file: str) -> dict[Function, str]:
    """With the name that each is asked for by."""
    found = {}
    for mention in mentions_of_imported(project, file, "fixture"):
        if type(function := definition_at(project, file, mention.unit)) is Function:
            run = project.inspector(function.at)
            for mark in (one for one in annotations_of(run, function) if one.path in _DECORATORS):
                found[function] = literal(mark.argument(None, "name")) or name_of(run, function)[0]
    return found


def visible_fixtures(run: Context, asker: Function, name: str) -> Iterator[Function]:
    """Nearest first: the class's, the module's, then each `conftest.py` above. A module may import its fixtures."""
    project, file = run.project, asker.at.file
    for cls in run.info(asker.owner).lineage if asker.owner else ():
        own = _fixtures_in(project, cls.at.file)
        yield from (one for one, known in own.items() if known == name and one.owner == cls)
    conftests = [one for one in _conftests(project) if file.startswith(folder_of(one) + "/")]
    for module in (file, *conftests):
        yield from (one for one, known in _fixtures_in(project, module).items() if known == name and not one.owner)
        imported = run.global_value(module, name)
        if type(imported) is Function and _fixtures_in(project, imported.at.file).get(imported) == name:
            yield imported


@query
def _conftests(project: Project) -> tuple[str, ...]:
    """Deepest first."""
    files = (file for file in project.files.with_word("python", "import") if file.endswith("/conftest.py"))
    return tuple(sorted(files, key=lambda file: (-len(file), file)))


def _arguments(run: Context, asker: Function) -> dict[str, Value]:
    """A fixture that asks for its own name gets the one that it overrides."""
    found = {}
    for name in (slot.name for slot in parameters(run, asker)[asker.owner is not None :]):
        fixture = next((one for one in visible_fixtures(run, asker, name) if one.at != asker.at), None)
        value = _value_of(run.project, fixture) if fixture else run.call(External(f"{BUILT_IN}.{name}"), [asker])
        if type(value) is not Unknown:
            found[name] = value
    return found


@recursive_query(RUNTIME)
def _value_of(project: Project, fixture: Function) -> Value:
    run = project.inspector(fixture.at)
    result = run.enter(run.bound(fixture), (), _arguments(run, fixture), RUNTIME)
    yields = any(type(node) is ir.Yield for node in ir.walk(run.node_of(fixture)))
    is_generator = yields and not any(type(node) is ir.Return and node.value for node in run.node_of(fixture).body)
    return join(result.every) if is_generator and type(result) is Seq else result


@library.function("<arguments>")
def arguments(call: Call) -> Value | None:
    run, function = call.run, call.argument(0)
    if run.mode is not Mode.REQUESTS or type(function) is not Function:
        return None
    plain, file = Function(function.at, owner=function.owner), function.at.file
    if not run.project.files.is_test(file):
        return None
    is_test = name_of(run, plain)[0].startswith("test")
    return run.record(_arguments(run, plain)) if is_test or plain in _fixtures_in(run.project, file) else None


def fixtures_giving(project: Project, words: tuple[str, ...], is_wanted: Callable[[Value], bool]) -> set[str]:
    """The names of those that are made with one of the words, or from another such fixture."""
    defining, pending = set(project.files.with_word("python", "fixture")), list(words)
    found: set[str] = set()
    for word in pending:
        for file in sorted(defining.intersection(project.files.with_word("python", word))):
            for function, name in _fixtures_in(project, file).items():
                units = (one.unit for one in mentions_of_imported(project, file, word))
                if name not in found and function.at.unit in units and is_wanted(_value_of(project, function)):
                    found.add(name)
                    pending.append(name)
    return found
