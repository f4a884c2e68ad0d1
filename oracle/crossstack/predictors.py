"""Three ways to say how likely an accepted target is to be right. Each learns from observations."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean, pstdev
from typing import NamedTuple

from oracle.crossstack.results import Observation
from seamline.domain.confidence import EvidenceClass

Predictor = Callable[[Observation], float]
Learner = Callable[[Sequence[Observation]], Predictor]

# As declared, in the order of the classes.
PRIORS: dict[str, float] = dict(member.value[:2] for member in EvidenceClass)
PRIOR_WEIGHT = 10  # in observations
LEAST_OBSERVATIONS = 10
_RIDGE = 2.0
_SWEEPS = 60


class Fit(NamedTuple):
    observed: int
    right: int
    confidence: float
    # Before it is held down to the class above.
    estimate: float

    @property
    def is_measured(self) -> bool:
        return self.observed >= LEAST_OBSERVATIONS


def fit_classes(observations: Sequence[Observation]) -> dict[str, Fit]:
    """For every class of each group that was observed. Within a group, confidence never rises."""
    counts = Counter(one.evidence_class for one in observations)
    right = Counter(one.evidence_class for one in observations if one.right)
    fits = {}
    for group in _groups():
        if not counts.keys() & group:
            continue
        common = [label for label in group if counts[label] >= LEAST_OBSERVATIONS]
        smoothed = [(right[label] + PRIOR_WEIGHT * PRIORS[label], counts[label] + PRIOR_WEIGHT) for label in common]
        measured = dict(zip(common, _never_rising(smoothed), strict=True))
        confidence = 1.0
        for label in group:
            # Order is kept by lowering only: no class gains from another's answers unless it is measured too.
            confidence = min(confidence, measured.get(label, PRIORS[label]))
            fits[label] = Fit(counts[label], right[label], confidence, measured.get(label, PRIORS[label]))
    return fits


def _groups() -> Iterator[list[str]]:
    """The classes are declared group by group, each group's priors falling."""
    group: list[str] = []
    for label, prior in PRIORS.items():
        if group and prior > PRIORS[group[-1]]:
            yield group
            group = []
        group.append(label)
    yield group


def _never_rising(fractions: Sequence[tuple[float, float]]) -> list[float]:
    """Isotonic regression of (part, whole) pairs: neighbours that are out of order are pooled."""
    blocks: list[tuple[float, float, int]] = []
    for part, whole in fractions:
        size = 1
        while blocks and blocks[-1][0] / blocks[-1][1] < part / whole:
            earlier = blocks.pop()
            part, whole, size = part + earlier[0], whole + earlier[1], size + earlier[2]
        blocks.append((part, whole, size))
    return [part / whole for part, whole, size in blocks for _ in range(size)]


def priors(_: Sequence[Observation]) -> Predictor:
    return lambda one: PRIORS[one.evidence_class]


def classes(training: Sequence[Observation]) -> Predictor:
    confidences = PRIORS | {label: fit.confidence for label, fit in fit_classes(training).items()}
    return lambda one: confidences[one.evidence_class]


def logistic(training: Sequence[Observation]) -> Predictor:
    """Corrects the prior's log-odds by the match's features. A ridge penalty pulls it back to the prior."""
    scales = [(fmean(column), pstdev(column) or 1) for column in zip(*map(_features, training), strict=True)]

    def inputs(one: Observation) -> list[float]:
        return [1, *((value - mean) / spread for value, (mean, spread) in zip(_features(one), scales, strict=True))]

    columns = list(zip(*map(inputs, training), strict=True))
    weights, odds = [0.0] * len(columns), list(map(_prior_log_odds, training))
    for _ in range(_SWEEPS):
        for index, column in enumerate(columns):
            rows = list(zip(column, map(_sigmoid, odds), training, strict=True))
            slope = sum(x * (one.right - p) for x, p, one in rows) - _RIDGE * weights[index]
            curvature = sum(x * x * p * (1 - p) for x, p, _ in rows) + _RIDGE
            step = max(-0.5, min(0.5, slope / curvature))  # Newton's overshoots where probabilities are near 1
            weights[index] += step
            odds = [old + step * x for old, x in zip(odds, column, strict=True)]
    return lambda one: _sigmoid(_prior_log_odds(one) + sum(w * x for w, x in zip(weights, inputs(one), strict=True)))


def _features(one: Observation) -> tuple[float, ...]:
    return _prior_log_odds(one), one.static_segments, one.parameters, math.log1p(one.evidence_count), one.targets > 1


def _prior_log_odds(one: Observation) -> float:
    prior = PRIORS[one.evidence_class]
    return math.log(prior / (1 - prior))


def _sigmoid(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
