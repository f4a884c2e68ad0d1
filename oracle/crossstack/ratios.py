"""Precision, recall and F1, and how far they can be trusted. An undefined ratio is None."""

import math
import random
from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple

LEAST_F1 = 0.70
# Below this an application counts as a failure, which `doctor` should explain.
LOW_RECALL = 0.80
_Z = NormalDist().inv_cdf(0.975)
_SEED = 1614
_RESAMPLES = 10_000

Interval = tuple[float, float]


class Counts(NamedTuple):
    right: int
    wrong: int
    missed: int

    @property
    def precision(self) -> float | None:
        return _ratio(self.right, self.right + self.wrong)

    @property
    def recall(self) -> float | None:
        return _ratio(self.right, self.right + self.missed)

    @property
    def f1(self) -> float | None:
        return _ratio(2 * self.right, 2 * self.right + self.wrong + self.missed)

    def intervals(self) -> dict[str, Interval | None]:
        # F1 is no proportion, but it rises with one: J = right / (right + wrong + missed), and F1 = 2J / (1 + J).
        jaccard = wilson(self.right, sum(self))
        return {
            "precision": wilson(self.right, self.right + self.wrong),
            "recall": wilson(self.right, self.right + self.missed),
            "f1": jaccard and (2 * jaccard[0] / (1 + jaccard[0]), 2 * jaccard[1] / (1 + jaccard[1])),
        }


def pooled(parts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(Counts(0, 0, 0), *parts, strict=True)))


def wilson(successes: int, trials: int) -> Interval | None:
    """At 95%."""
    if not trials:
        return None
    centre = successes + _Z**2 / 2
    margin = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    return max(0, (centre - margin) / (trials + _Z**2)), min(1, (centre + margin) / (trials + _Z**2))


def f1_lower_bound(applications: Sequence[Counts]) -> float | None:
    """The 2.5th percentile of pooled F1 over resampled applications: one application's sites share their idioms."""
    if not applications:
        return None
    chance, ordered = random.Random(_SEED), sorted(applications)
    scores = sorted(pooled(chance.choices(ordered, k=len(ordered))).f1 or 0 for _ in range(_RESAMPLES))
    return scores[_RESAMPLES // 40]


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
