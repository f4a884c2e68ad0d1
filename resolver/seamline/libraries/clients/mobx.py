"""mobx-react up to version 9: `inject` gives a component, as props, the stores of a `Provider`."""

from __future__ import annotations

from seamline.base.memo import query
from seamline.domain.facts import Fact
from seamline.domain.frames import Mode
from seamline.domain.values import External, Record, Value, literal
from seamline.libraries.clients.react_parents import give, survey_of
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import files_with_all
from seamline.rules.library import CALLED, JSX, Library
from seamline.semantics.script_modules import package_folder
from seamline.semantics.users import mentions
from seamline.source.paths import folder_of

library = Library("typescript")
_PACKAGE, _INJECTOR = "mobx-react", "mobx-react.<injector>"


class _Stores(Fact, frozen=True):
    props: Record


@library.function(JSX)
def provider(call: Call) -> None:
    run, (tag, props) = call.run, call.arguments
    is_wanted = run.mode is Mode.EFFECTS and call.at.file in _providing_files(run.project)
    if is_wanted and type(props) is Record and run.call(tag) == External(f"{_PACKAGE}.Provider"):
        run.emit(_Stores(props))


@query
def _providing_files(project: Project) -> frozenset[str]:
    return frozenset(files_with_all(project, "typescript", "mobx", "Provider"))


@library.function(f"{_PACKAGE}.inject")
def inject(call: Call) -> Value | None:
    """A name that several providers of the package supply is left unknown."""
    run, survey = call.run, survey_of(call.run)
    if survey is None or survey.sought is None:
        return None
    project = run.project
    package = package_folder(project, folder_of(call.at.file))
    files = (one for one in sorted(_providing_files(project)) if package_folder(project, folder_of(one)) == package)
    units = (unit for file in files for unit in mentions(project, file, "Provider"))
    supplied = [fact.props.fields for unit in units for fact in project.effects_of(unit).of(_Stores)]
    found = {
        name: [one[name] for one in supplied if name in one] for name in filter(None, map(literal, call.arguments))
    }
    return call.make(_INJECTOR, stores=run.record({name: one[0] for name, one in found.items() if len(one) == 1}))


@library.method(_INJECTOR, CALLED)
def injected(call: Call) -> Value:
    give(call, call.run.merged(call.handle.fields["stores"]).fields)
    return call.argument(0)
