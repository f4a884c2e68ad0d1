"""Fit the confidence of each class of link on first-contact answers, and compare that with a logistic model."""

import argparse
import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from oracle.crossstack import predictors
from oracle.crossstack.corpus import BenchmarkError
from oracle.crossstack.predictors import PRIORS, Learner, fit_classes
from oracle.crossstack.ratios import wilson
from oracle.crossstack.reliability import Forecast, brier_score, calibration_error, plot
from oracle.crossstack.results import RESULTS, Observation, load

_LEARNERS: dict[str, Learner] = {
    "priors": predictors.priors,
    "fitted classes": predictors.classes,
    "logistic model": predictors.logistic,
}
FIRST_CONTACT = "first-contact"
_CLEAR_GAIN = 0.1  # of the Brier score

ByApplication = Mapping[str, Sequence[Forecast]]


def observations_in(record: str) -> list[Observation]:
    tallies = load(RESULTS / f"{record}.json").tallies.get("http", {})
    observations = [one for tally in tallies.values() for one in tally.observations]
    if len({one.application for one in observations}) < 2:
        raise BenchmarkError("leaving one application out needs answers in at least two")
    if gone := {one.evidence_class for one in observations} - PRIORS.keys():
        raise BenchmarkError(f"the record names classes that are no classes of link: {', '.join(sorted(gone))}")
    return observations


def held_out(learn: Learner, observations: Sequence[Observation]) -> ByApplication:
    """Each application's answers, as forecast from the other applications alone."""
    forecasts = {}
    for application in dict.fromkeys(one.application for one in observations):
        predict = learn([one for one in observations if one.application != application])
        forecasts[application] = [
            Forecast(predict(one), one.right) for one in observations if one.application == application
        ]
    return forecasts


def is_clearly_better(challenger: ByApplication, holder: ByApplication) -> bool:
    """By a tenth of the Brier score, and in most applications. With no wrong answer, boldness alone would win."""
    wins = sum(brier_score(challenger[name]) < brier_score(holder[name]) for name in holder)
    gains = brier_score(_joined(challenger)) < (1 - _CLEAR_GAIN) * brier_score(_joined(holder))
    return gains and 2 * wins > len(holder) and not all(one.right for one in _joined(holder))


def _joined(forecasts: ByApplication) -> list[Forecast]:
    return [one for some in forecasts.values() for one in some]


def _classes(observations: Sequence[Observation]) -> Iterator[str]:
    applications = {one.application for one in observations}
    refits = [fit_classes([one for one in observations if one.application != left]) for left in applications]
    yield f"{'class':20} answers  right  applications  95% interval  one left out  prior  confidence"
    for label, fit in fit_classes(observations).items():
        interval = wilson(fit.right, fit.observed)
        ranges = _range(interval or ()), _range([refit[label].confidence for refit in refits])
        kind = "measured" if fit.is_measured else "prior"
        if fit.confidence < fit.estimate:
            kind += f", lowered from {fit.estimate:.3f} to keep the order"
        elif not fit.is_measured and fit.confidence < PRIORS[label]:
            kind += ", lowered to what the answers support"
        yield (
            f"{label:20} {fit.observed:7} {fit.right:6} {fit.applications:13} {ranges[0]:>13} {ranges[1]:>13} "
            f"{PRIORS[label]:6.2f} {_rounded_down(fit.confidence):11.2f}  {kind}"
        )


def _range(values: Sequence[float]) -> str:
    return f"{min(values):.3f}-{max(values):.3f}" if values else "-"


def _rounded_down(confidence: float) -> float:
    """To the two places that a hover shows."""
    return math.floor(round(100 * confidence, 6)) / 100


def _report(observations: Sequence[Observation], forecasts: Mapping[str, ByApplication]) -> Iterator[str]:
    yield from _classes(observations)
    yield f"\n{len(observations)} answers, leaving out each of {len(forecasts['priors'])} applications in turn"
    yield f"{'':20} calibration error  Brier score"
    for name, some in forecasts.items():
        yield f"{name:20} {calibration_error(_joined(some)):17.4f} {brier_score(_joined(some)):12.4f}"
    is_better = is_clearly_better(forecasts["logistic model"], forecasts["fitted classes"])
    yield f"\nThe logistic model is {'' if is_better else 'not '}clearly better than the fitted classes."


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m oracle.crossstack.calibrate", description=__doc__)
    parser.add_argument("record", nargs="?", default=FIRST_CONTACT, help=f"in results/; default: {FIRST_CONTACT}")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="write a reliability plot, as SVG")
    options = parser.parse_args(arguments)
    try:
        observations = observations_in(options.record)
        forecasts = {name: held_out(learn, observations) for name, learn in _LEARNERS.items()}
        print(*_report(observations, forecasts), sep="\n")
        if options.plot:
            options.plot.write_text(plot({name: _joined(some) for name, some in forecasts.items()}), encoding="utf-8")
    except (BenchmarkError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
