"""Compares an engine's references with frozen answers, pooled over sites."""

from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from oracle.lsp_client import LspError
from oracle.references.answers import Answers
from oracle.references.catalog import HERE, Project
from oracle.references.declarations import Declaration

FLOORS = HERE / "floors.json"

# From a declaration to the (path, line) of each reference.
Engine = Callable[[Declaration], list[tuple[str, int]]]


class Floor(msgspec.Struct, frozen=True):
    precision: float
    recall: float


@dataclass(frozen=True)
class Disagreement:
    declaration: Declaration
    site: str


@dataclass
class Tally:
    agreed: int = 0
    wrong: list[Disagreement] = field(default_factory=list)
    missed: list[Disagreement] = field(default_factory=list)
    # Hits on declarations that the draw passed over as unreferenced. They are no part of the ratios.
    stray: list[Disagreement] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    @property
    def precision(self) -> float | None:
        return _ratio(self.agreed, self.agreed + len(self.wrong))

    @property
    def recall(self) -> float | None:
        return _ratio(self.agreed, self.agreed + len(self.missed))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(**{name: value + vars(other)[name] for name, value in vars(self).items()})

    def figures(self) -> dict[str, float | None]:
        ratios = {"precision": self.precision, "recall": self.recall}
        return {
            **{name: None if ratio is None else round(ratio, 4) for name, ratio in ratios.items()},
            "agreed": self.agreed,
            "wrong": len(self.wrong),
            "missed": len(self.missed),
            "stray": len(self.stray),
            "failed": len(self.failures),
        }

    def shortfalls(self, floor: Floor) -> list[str]:
        """Why this does not pass. An undefined ratio meets no floor."""
        marks = (("precision", self.precision, floor.precision), ("recall", self.recall, floor.recall))
        return self.failures + [
            f"{name} {'null' if ratio is None else f'{ratio:.4f}'} is under its floor of {least}"
            for name, ratio, least in marks
            if ratio is None or ratio < least
        ]


def floor_for(project: Project) -> Floor:
    return msgspec.json.decode(FLOORS.read_bytes(), type=dict[str, Floor])[project.language]


def compare(engine: Engine, answers: Answers, project: Project) -> Tally:
    tally = Tally()

    def ask(declaration: Declaration) -> set[str]:
        try:
            places = set(engine(declaration)) - {(declaration.file, declaration.line)}
        except LspError as error:
            tally.failures.append(f"{declaration}: {error}")
            return set()
        return {f"{file}:{line}" for file, line in places if project.counts(file)}

    for query in answers.queries:
        found, expected = ask(query), set(query.sites)
        tally.agreed += len(found & expected)
        tally.wrong += [Disagreement(query, site) for site in sorted(found - expected)]
        tally.missed += [Disagreement(query, site) for site in query.sites if site not in found]
    for declaration in answers.unreferenced:
        tally.stray += [Disagreement(declaration, site) for site in sorted(ask(declaration))]
    return tally


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
