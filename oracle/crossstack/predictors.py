"""Three ways to say how likely an accepted target is to be right. Each learns from observations."""

import math
from collections.abc import Callable, Sequence
from itertools import takewhile
from statistics import fmean, pstdev
from typing import NamedTuple

from oracle.crossstack.results import Observation
from seamline.domain.confidence import EvidenceClass

Predictor = Callable[[Observation], float]
Learner = Callable[[Sequence[Observation]], Predictor]

# The classes between a request and a route, strongest first.
LINK_CLASSES = list(takewhile(lambda member: member is not EvidenceClass.DECLARED, EvidenceClass))
PRIORS: dict[str, float] = dict(member.value[:2] for member in LINK_CLASSES)
LEAST_OBSERVATIONS = 10
LEAST_APPLICATIONS = 2
_OVERALL_WEIGHT = 4  # in observations
_RIDGE = 2.0
_SWEEPS = 60


class Fit(NamedTuple):
    observed: int
    right: int
    applications: int
    confidence: float = 0
    # Before it is held down to the class above.
    estimate: float = 0

    @property
    def is_measured(self) -> bool:
        """One application's answers are right or wrong together, however many they are."""
        return self.observed >= LEAST_OBSERVATIONS and self.applications >= LEAST_APPLICATIONS


def fit_classes(observations: Sequence[Observation]) -> dict[str, Fit]:
    """The most that the observations support for each class of link. It never rises down the classes."""
    fits = {label: _counted([one for one in observations if one.evidence_class == label]) for label in PRIORS}
    common = {label: (fit.right, fit.observed) for label, fit in fits.items() if fit.is_measured}
    pooled = dict(zip(common, _never_rising([*common.values()]), strict=True))
    overall = _succession(sum(one.right for one in observations), len(observations))
    confidence = 1.0
    for label, fit in fits.items():
        if fit.is_measured:
            estimate = min(pooled[label], fit.right / fit.observed)
        else:
            # A few wrong answers lower a prior, and a few right ones never raise it.
            own = (fit.right + _OVERALL_WEIGHT * overall) / (fit.observed + _OVERALL_WEIGHT)
            estimate = min(PRIORS[label], overall, own)
        confidence = min(confidence, estimate)
        fits[label] = fit._replace(confidence=confidence, estimate=estimate)
    return fits


def _counted(some: Sequence[Observation]) -> Fit:
    return Fit(len(some), sum(one.right for one in some), len({one.application for one in some}))


def _succession(right: int, observed: int) -> float:
    """Laplace's rule: a run of right answers is not yet certainty."""
    return (right + 1) / (observed + 2)


def _never_rising(counts: Sequence[tuple[int, int]]) -> list[float]:
    """Isotonic regression of (right, observed) pairs: neighbours that are out of order are pooled."""
    blocks: list[tuple[int, int, int]] = []
    for right, observed in counts:
        size = 1
        while blocks and _succession(*blocks[-1][:2]) < _succession(right, observed):
            earlier = blocks.pop()
            right, observed, size = right + earlier[0], observed + earlier[1], size + earlier[2]
        blocks.append((right, observed, size))
    return [_succession(right, observed) for right, observed, size in blocks for _ in range(size)]


def priors(_: Sequence[Observation]) -> Predictor:
    return lambda one: PRIORS[one.evidence_class]


def classes(training: Sequence[Observation]) -> Predictor:
    confidences = {label: fit.confidence for label, fit in fit_classes(training).items()}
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
