"""Calibration, on made-up observations whose truth is known."""

import random
from xml.etree import ElementTree

import pytest

from oracle.crossstack import calibrate, predictors
from oracle.crossstack.calibrate import FIRST_CONTACT, held_out, is_clearly_better
from oracle.crossstack.predictors import LINK_CLASSES, PRIORS, fit_classes
from oracle.crossstack.reliability import Forecast, calibration_error
from oracle.crossstack.results import RESULTS, Observation, Result, Tally, save


def seen(label, right, wrong, application="a", segments=2):
    return [
        Observation(application, "", label, PRIORS[label], verdict, segments, 1, 3, 1)
        for verdict in [True] * right + [False] * wrong
    ]


def spread(label, right, wrong):
    """The counts in each of two applications."""
    return seen(label, right, wrong, "a") + seen(label, right, wrong, "b")


@pytest.mark.skipif(not (RESULTS / f"{FIRST_CONTACT}.json").exists(), reason="needs the first-contact record")
@pytest.mark.parametrize("member", LINK_CLASSES, ids=lambda member: member.label)
def test_a_hover_claims_no_more_than_first_contact_supports(member):
    fit = fit_classes(calibrate.observations_in(FIRST_CONTACT))[member.label]
    assert max(member.confidence, round(member.confidence, 2)) <= fit.confidence + 1e-9
    assert member.is_measured == fit.is_measured


def test_the_classes_of_link_are_fitted_and_no_others():
    assert {"literal", "named", "nearest-server", "unknown-client"} <= fit_classes([]).keys()
    assert "declared" not in fit_classes([])


def test_a_run_of_right_answers_is_not_certainty():
    assert fit_classes(spread("literal", 9, 0))["literal"][:4] == (18, 18, 2, pytest.approx(19 / 20))


def test_a_class_seen_in_one_application_is_thin():
    fits = fit_classes(spread("literal", 50, 0) + seen("any-method", 40, 0))
    assert [label for label, fit in fits.items() if fit.is_measured] == ["literal"]
    assert fits["any-method"].confidence == PRIORS["any-method"]


def test_a_thin_class_is_lowered_by_its_own_errors_and_by_those_of_all_links():
    assert fit_classes(spread("literal", 50, 0) + seen("assumed", 0, 3))["assumed"].confidence < 0.6
    assert fit_classes(spread("named", 20, 4))["literal"].confidence == pytest.approx(41 / 50)


def test_classes_out_of_order_are_pooled_but_none_passes_its_own_share():
    fits = fit_classes(spread("literal", 5, 0) + spread("parameters", 44, 0))
    assert fits["literal"].confidence == fits["parameters"].confidence == pytest.approx(99 / 100)
    fits = fit_classes(spread("literal", 15, 5) + spread("parameters", 20, 0))
    assert [fits[label].confidence for label in ("literal", "parameters", "rewritten")] == [0.75] * 3


def test_a_weak_class_that_does_well_raises_no_unobserved_class():
    fits = fit_classes(spread("inferred-base", 20, 0))
    assert fits["inferred-base"].confidence == fits["any-method"].confidence == PRIORS["any-method"]
    assert fits["inferred-base"].estimate > 0.9


@pytest.mark.parametrize("seed", range(20))
def test_confidence_never_rises_down_the_classes(seed):
    chance, labels = random.Random(seed), fit_classes(seen("literal", 1, 0))
    observations = [one for label in labels for one in spread(label, chance.randrange(20), chance.randrange(6))]
    confidences = [fit.confidence for fit in fit_classes(observations).values()]
    assert confidences == sorted(confidences, reverse=True)


def test_errors_in_different_bins_do_not_cancel():
    bold, shy = [Forecast(0.9, n < 7) for n in range(10)], [Forecast(0.6, n < 8) for n in range(10)]
    assert calibration_error(bold + shy) == pytest.approx(0.2)
    assert calibration_error([Forecast(0.7, n < 7) for n in range(10)]) == pytest.approx(0)


def test_an_application_is_forecast_without_its_own_answers():
    forecasts = held_out(predictors.classes, seen("literal", 50, 0, "good") + seen("literal", 0, 50, "bad"))
    assert forecasts["bad"][0].confidence > 0.95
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
    assert "cannot read the result first-contact" in capsys.readouterr().err
    answers = {app: seen("literal", 20, 0, app) + seen("any-method", 5, 5, app) for app in "abcd"}
    tallies = {app: Tally(observations=some) for app, some in answers.items()}
    save(Result("0" * 40, tallies={"http": tallies}), tmp_path / "first-contact.json")
    assert calibrate.main(["--plot", str(tmp_path / "reliability.svg")]) == 0
    rows = {line[:20].strip(): line[20:].split() for line in capsys.readouterr().out.splitlines()}
    prior = f"{PRIORS['any-method']:.2f}"
    assert rows["any-method"] == ["40", "20", "4", "0.352-0.648", "0.500-0.500", prior, "0.50", "measured"]
    assert rows["literal"][-2:] == ["0.98", "measured"]  # 81 / 82, rounded down
    assert float(rows["fitted classes"][0]) < 0.02 < float(rows["priors"][0])
    assert len(ElementTree.parse(tmp_path / "reliability.svg").findall("{*}circle")) == 6
