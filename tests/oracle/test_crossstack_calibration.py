"""Calibration, on made-up observations whose truth is known."""

import random
from xml.etree import ElementTree

import pytest

from oracle.crossstack import calibrate, predictors
from oracle.crossstack.calibrate import held_out, is_clearly_better
from oracle.crossstack.predictors import PRIORS, fit_classes
from oracle.crossstack.reliability import Forecast, calibration_error
from oracle.crossstack.results import Observation, Result, Tally, save


def seen(label, right, wrong, application="a", segments=2):
    return [
        Observation(application, "", label, PRIORS[label], verdict, segments, 1, 3, 1)
        for verdict in [True] * right + [False] * wrong
    ]


def test_a_common_class_is_smoothed_and_a_rare_one_keeps_its_prior():
    fits = fit_classes(seen("literal", 89, 1) + seen("assumed", 0, 3))
    assert fits["literal"][:3] == (90, 89, pytest.approx((89 + 10 * PRIORS["literal"]) / 100))
    assert fits["assumed"][:3] == (3, 0, PRIORS["assumed"])
    assert [label for label, fit in fits.items() if fit.is_measured] == ["literal"]
    assert "declared" not in fits


def test_classes_out_of_order_are_pooled_and_a_rare_one_stays_below_them():
    fits = fit_classes(seen("literal", 30, 10) + seen("parameters", 40, 0))
    together = pytest.approx((70 + 10 * (PRIORS["literal"] + PRIORS["parameters"])) / 100)
    assert [fits[label].confidence for label in ("literal", "parameters", "rewritten")] == [together] * 3
    assert fits["inferred-base"].confidence == PRIORS["inferred-base"]


def test_a_weak_class_that_does_well_raises_no_unobserved_class():
    fits = fit_classes(seen("inferred-base", 40, 0))
    assert fits["inferred-base"].confidence == fits["any-method"].confidence == PRIORS["any-method"]
    assert fits["inferred-base"].estimate > 0.9


@pytest.mark.parametrize("seed", range(20))
def test_confidence_never_rises_down_the_classes(seed):
    chance, labels = random.Random(seed), fit_classes(seen("literal", 1, 0))
    observations = [one for label in labels for one in seen(label, chance.randrange(20), chance.randrange(6))]
    confidences = [fit.confidence for fit in fit_classes(observations).values()]
    assert confidences == sorted(confidences, reverse=True)


def test_errors_in_different_bins_do_not_cancel():
    bold, shy = [Forecast(0.9, n < 7) for n in range(10)], [Forecast(0.6, n < 8) for n in range(10)]
    assert calibration_error(bold + shy) == pytest.approx(0.2)
    assert calibration_error([Forecast(0.7, n < 7) for n in range(10)]) == pytest.approx(0)


def test_an_application_is_forecast_without_its_own_answers():
    forecasts = held_out(predictors.classes, seen("literal", 50, 0, "good") + seen("literal", 0, 50, "bad"))
    assert forecasts["bad"][0].confidence > 0.99
    assert forecasts["good"][0].confidence < 0.2


@pytest.mark.parametrize(
    ("short", "long", "wins"), [((2, 8), (20, 0), True), ((8, 2), (16, 4), False), ((10, 0), (20, 0), False)]
)
def test_the_logistic_model_wins_only_where_a_feature_tells(short, long, wins):
    observations = [one for app in "abcd" for one in seen("assumed", *short, app, 1) + seen("assumed", *long, app, 4)]
    logistic, classes = (held_out(learn, observations) for learn in (predictors.logistic, predictors.classes))
    assert is_clearly_better(logistic, classes) == wins


def test_the_command_prints_counts_and_errors_and_draws_the_plot(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(calibrate, "RESULTS", tmp_path)
    assert calibrate.main([]) == 2
    assert "cannot read the result first-batch" in capsys.readouterr().err
    for batch, applications in (("first-batch", "ab"), ("second-batch", "cd")):
        answers = {app: seen("literal", 20, 0, app) + seen("any-method", 5, 5, app) for app in applications}
        tallies = {app: Tally(observations=some) for app, some in answers.items()}
        save(Result("0" * 40, tallies={"http": tallies}), tmp_path / f"{batch}.json")
    assert calibrate.main([]) == 0
    rows = {line[:20].strip(): line[20:].split() for line in capsys.readouterr().out.splitlines()}
    assert rows["any-method"] == ["40", "20", "0.80", "0.560", "measured"]
    assert float(rows["fitted classes"][0]) < 0.05 < float(rows["priors"][0])
    assert len(ElementTree.parse(tmp_path / "reliability.svg").findall("{*}circle")) == 6
    assert calibrate.main(["first-batch", "first-batch"]) == 2
