"""The queues of BullMQ and Bull, also through Nest's packages for them. A job runs the workers of its queue's name."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.memo import query
from seamline.domain.facts import Called, Fact
from seamline.domain.frames import Mode
from seamline.domain.invocations import Invocation
from seamline.domain.values import INERT, NOTHING, RUNTIME, Class, Record, Value, literal, literals
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import Annotation, annotations_of, classes_mentioning, files_with_all, real_files
from seamline.rules.handlers import function_in
from seamline.rules.library import INJECTED, Library
from seamline.rules.queries import lose_tables, records_tables
from seamline.semantics.users import mentions, mentions_of_imported

_QUEUE, _WORKER, _NEST = "bullmq.Queue", "bullmq.Worker", "@nestjs/bullmq"

library = Library("typescript")
library.alias(_QUEUE, "bull.Queue")
library.alias(_NEST, "@nestjs/bull")


class _Consumer(Fact, frozen=True):
    """With no `job`, it takes all of the queue's."""

    queue: str
    work: Invocation
    job: str = ""


@library.function(_QUEUE, "bull", f"{_NEST}.InjectQueue.{INJECTED}")
def queue(call: Call) -> Value:
    return call.make(_QUEUE, INERT, name=call.argument(0))


@library.function(_WORKER)
def worker(call: Call) -> None:
    _consume(call, call.argument(0), NOTHING, call.argument(1))


@library.method(_QUEUE, "process")
def process(call: Call) -> Value:
    """Bull's, which may be given a job's name and a number before the function."""
    for work in call.arguments[-1:]:
        _consume(call, call.handle.fields.get("name", RUNTIME), call.argument(0), work)
    return RUNTIME


def _consume(call: Call, name: Value, job: Value, work: Value) -> None:
    if call.run.mode is Mode.EFFECTS and (function := function_in(work)):
        invocation, kind = call.run.invocation(function), (literal(job) or "").strip("*")
        call.run.emit(*(_Consumer(one, invocation, kind) for one in literals(name)))


@query
def _consumers(project: Project) -> tuple[_Consumer, ...]:
    files = files_with_all(project, "typescript", "bullmq", "Worker")
    units = [one for file in files for one in mentions_of_imported(project, file, "Worker")]
    files = real_files(project, "typescript", "process") if real_files(project, "typescript", "bull") else []
    units += [one for file in files if _calls_process(project, file) for one in mentions(project, file, "process")]
    made = (fact for unit in units for fact in project.effects_of(unit).of(_Consumer))
    declared = (
        one for cls in classes_mentioning(project, "typescript", "Processor") for one in _declared(project, cls)
    )
    return tuple(dict.fromkeys((*made, *declared)))


def _calls_process(project: Project, file: str) -> bool:
    return b".process(" in (project.files.text(file) or b"")


def _declared(project: Project, cls: Class) -> Iterator[_Consumer]:
    """A `WorkerHost` has one method for all jobs. With Bull, a decorator marks the method for each."""
    run = project.inspector(cls.at)
    this, marks = run.instance_of(cls), (one for one in annotations_of(run, cls) if one.path == f"{_NEST}.Processor")
    for name in filter(None, map(_name_in, marks)):
        for _, method in run.methods(cls, this):
            for mark in (one for one in annotations_of(run, method) if one.path == f"{_NEST}.Process"):
                yield _Consumer(name, run.invocation(method), (_name_in(mark) or "").strip("*"))
        if f"{_NEST}.WorkerHost" in run.info(cls).externals and (work := function_in(run.member(this, "process"))):
            yield _Consumer(name, run.invocation(work))


def _name_in(mark: Annotation) -> str | None:
    given = mark.argument(0)
    return literal(given.fields.get("name") if type(given) is Record else given)


@library.method(_QUEUE, "add", "addBulk")
def add_job(call: Call) -> Value:
    names, job = literals(call.handle.fields.get("name")), literal(call.argument(0))
    consumers = _consumers(call.run.project) if records_tables(call) and names else ()
    taking = [one for one in consumers if one.queue in names and (not one.job or job in (None, one.job))]
    call.run.emit(*(Called(one.work, call.at, "event") for one in taking))
    if not taking:
        lose_tables(call, "a job is queued, and its worker was not found")
    return RUNTIME


library.sends_events(("bullmq", "bull"), ("add", "addBulk"))
