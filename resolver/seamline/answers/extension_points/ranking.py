"""The answer: each definition's signals, summed and scaled by how public it is."""

from __future__ import annotations

from contextlib import closing

from msgspec import to_builtins

from seamline.answers.extension_points.definitions import Definition, Package
from seamline.answers.extension_points.signals import Signals
from seamline.answers.extension_points.surface import Surface, script_entries
from seamline.answers.shapes import Answer
from seamline.base.anchors import Place
from seamline.domain.edges import Data, Evidence
from seamline.semantics.program import Program
from seamline.semantics.script_modules import manifest

_BUILD_FOLDERS = ("dist", "build", "lib", "out")
_BELOW_ITS_BASE = 0.9


class Point(Data, frozen=True):
    """`score` orders the points of one answer. It is no probability."""

    name: str
    kind: str
    location: Place
    score: float
    evidence: tuple[Evidence, ...]


class PointsAnswer(Answer, frozen=True):
    points: tuple[Point, ...] = ()


def extension_points(program: Program) -> PointsAnswer:
    """Best first. A published script package is read from its build, which a workspace leaves out."""
    roots = program.files.roots
    builds = [f"{root}/{name}" for root in roots if _is_only_built(program, root) for name in _BUILD_FOLDERS]
    if not builds:
        return _ranked(program)
    wider = Program([*roots, *builds])
    wider.memo.cancelled = program.memo.cancelled
    with closing(wider.store):
        wider.files.scan(to_builtins(program.files.settings))
        return _ranked(wider)


def _is_only_built(program: Program, root: str) -> bool:
    has_entry = not {"main", "module", "exports"}.isdisjoint(manifest(program, root))
    return has_entry and all(entry.endswith(".d.ts") for entry in script_entries(program, root))


def _ranked(program: Program) -> PointsAnswer:
    package, surface = Package(program), Surface(program)
    signals = Signals(package)
    scores: dict[Definition, float] = {}
    evidence: dict[Definition, list[Evidence]] = {}
    for one in sorted(package.definitions, key=lambda one: len(one.ancestors())):
        found = [] if one.is_sample else sorted(signals.of(one), key=lambda signal: -signal.weight)
        if (total := sum(signal.weight for signal in found)) <= 0:
            continue
        exposure = max(surface.exposure(twin.unit) for twin in (one, *one.twins))
        scores[one] = total * exposure.share
        evidence[one] = [Evidence(signal.text, signal.location) for signal in found]
        evidence[one].append(Evidence(exposure.text, program.place(one.at)))
        bases = [base for base in one.parents if base in scores] if _only_implements(one, signals) else []
        if bases and (best := max(bases, key=scores.__getitem__)) and scores[one] >= scores[best]:
            scores[one] = _BELOW_ITS_BASE * scores[best]
            evidence[one].append(Evidence(f"ranked below `{best.name}`, which it implements", program.place(best.at)))
    points = [
        Point(one.name, one.kind, program.place(one.at), round(score, 3), tuple(evidence[one]))
        for one, score in scores.items()
    ]
    skipped = sorted(program.files.skipped.items())
    caveats = [f"{program.files.relative(file)} was not read ({reason})" for file, reason in skipped[:5]]
    caveats += [f"nor were {len(skipped) - 5} more files"] if len(skipped) > 5 else []
    return PointsAnswer(tuple(sorted(points, key=lambda point: (-point.score, point.location))), caveats=tuple(caveats))


def _only_implements(one: Definition, signals: Signals) -> bool:
    """It leaves nothing new to be written, and nobody is shown extending it."""
    is_open = one.kind == "interface" or any(method.body == "abstract" for method in one.methods)
    return not is_open and not signals.is_shown_extended(one)
