import json
from dataclasses import replace

import numpy as np
import pytest

import graphval as gv
from graphval.base.randomness import stream
from graphval.report import wording
from simulations.networks import planted_network, showing, uniform_sample
from simulations.sampling import designed, snowball


def sampled(size=600, share=0.4, **options):
    return showing(planted_network(size, **options), uniform_sample(size, share, np.random.default_rng(0)))


def test_the_json_keys_are_attributes():
    result = gv.validate(sampled(), "wvrn", positive="a", max_error=0.9)
    facts = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert all(getattr(result, name) == value for name, value in facts.items())
    assert (result.labelled, result.working, len(result.predictions)) == (240, 360, 360)
    assert result.guaranteed and result.max_error_rate == result.max_errors / 360 < 0.3


def test_both_kinds_of_prediction_rest_on_one_event():
    whole, held = (
        gv.validate(sampled(), "wvrn", predict_with=kind, holdout=0.3) for kind in ("all-labels", "held-out")
    )
    changed = (whole.predictions["predicted"] != held.predictions["predicted"]).sum()
    assert changed > 0 and whole.max_errors == held.max_errors + changed


@pytest.mark.parametrize(
    ("limits", "code"),
    [
        ({"max_error": 0.5}, 0),
        ({"max_error": 0.001}, 3),
        ({"max_false_alarms": 0}, 3),
        ({"max_misses": 0}, 3),
        ({"min_precision": 0.999}, 3),
        ({"min_recall": 0.999}, 3),
        ({"max_false_alarms": 100, "max_misses": 100, "min_precision": 0.5, "min_recall": 0.5}, 0),
    ],
)
def test_gates(limits, code):
    assert gv.validate(sampled(), "wvrn", positive="a", **limits).exit_code == code


def test_a_snowball_gets_an_estimate_that_meets_no_limit():
    truth = planted_network(600)
    result = gv.validate(showing(truth, snowball(truth, 120, np.random.default_rng(0))), "wvrn", max_error=1.0)
    assert (result.guaranteed, result.exit_code, result.limits_met) == (False, 4, False)
    assert "standard deviations" in result.objection
    assert wording.headline(result.to_dict()).startswith("No guarantee")


def test_a_vacuous_bound_says_so_and_the_labels_it_asks_for_do_help():
    few = gv.validate(sampled(2000, 0.003), "wvrn")
    assert few.vacuous and f"About {few.labels_needed} " in wording.vacuity(few.to_dict())
    assert not gv.validate(sampled(2000, few.labels_needed / 2000), "wvrn").vacuous


@pytest.mark.parametrize(
    ("share", "network_options", "options", "method"),
    [
        (0.4, {"classes": ["a", "b"]}, {}, "holdout"),
        (0.98, {}, {}, "holdout"),
        (0.98, {"classes": ["a", "b"]}, {}, "worst-likely"),
        (0.98, {"classes": ["a", "b"]}, {"positive": "a"}, "holdout"),
        (0.98, {"classes": ["a", "b"]}, {"predict_with": "held-out"}, "holdout"),
        (0.9, {"classes": ["a", "b"]}, {"parts": 6}, "worst-likely"),
    ],
)
def test_auto_picks_from_sizes_and_settings(share, network_options, options, method):
    result = gv.validate(replace(sampled(600, share), declared=bool(network_options)), "vote", **options)
    assert result.method == method and result.method_reason


def test_cohorts_are_counted_and_one_without_labels_is_named():
    cohorts = np.repeat([0, 1, 2], [400, 180, 20])
    shown = stream(0, "labels").random(600) < np.array([0.5, 0.3, 0])[cohorts]
    result = gv.validate(designed(planted_network(600), shown, cohorts=cohorts), "wvrn")
    assert [row["labelled"] for row in result.cohorts] == np.bincount(cohorts[shown], minlength=3).tolist()
    assert [row["counted_wrong"] for row in result.cohorts] == [False, False, True]
    assert "c002" in " ".join(result.warnings) and 20 <= result.max_errors < 150


def test_nodes_outside_the_scope_are_neither_predicted_nor_held_out():
    scope = np.arange(600) < 300
    network = designed(planted_network(600), uniform_sample(600, 0.4, np.random.default_rng(0)), scope=scope)
    result = gv.validate(network, "wvrn")
    assert result.labelled + result.working == 300 and result.predictions.index.max() < 300
    assert "scope" in result.assumption


def test_the_review_queue_flags_the_most_probable_and_names_their_labelled_neighbours():
    network = sampled()
    queue = gv.validate(network, "wvrn", positive="b", top=25).predictions
    flagged = queue[queue["flagged"]]
    assert len(flagged) == 25 and flagged["probability"].min() >= queue[~queue["flagged"]]["probability"].max()
    for key, evidence in flagged["evidence"].items():
        named = int(evidence.split()[0])
        assert network.links.matrix[key, named] > 0 and evidence.startswith(f"{named} (b)")


def test_one_delta_spread_over_runs():
    spread, single = gv.validate(sampled(), "wvrn", spread_over=10), gv.validate(sampled(), "wvrn", delta=0.005)
    assert (spread.delta, spread.max_errors) == (0.005, single.max_errors)


def test_training_on_another_network():
    other = planted_network(seed=1, features="x")
    blank = showing(planted_network(features="x"), np.zeros(300, dtype=bool))
    predicted = gv.classify(blank, "attributes", train_on=other).predictions["predicted"]
    assert (predicted.to_numpy() == np.array(["a", "b"])[planted_network().codes]).mean() > 0.6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"delta": 5}, "0.05 for 5%"),
        ({"delta": float("nan")}, "--delta"),
        ({"max_error": 20}, "0.2 for 20%"),
        ({"seed": -1}, "--seed"),
        ({"method": "worst-likely"}, "--class"),
        ({"method": "holdout", "splits": 50}, "--splits does not go with"),
        ({"method": "audit"}, "closed audit"),
        ({"positive": "A"}, "Did you mean `a`"),
        ({"top": 5}, "--positive"),
        ({"min_recall": 0.5}, "--positive"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(gv.InputError, match=message):
        gv.validate(sampled(), "wvrn", **options)


def test_figures_round_toward_safety():
    assert (wording.at_most(0.04201), wording.at_least(0.89999), wording.at_most(0.07)) == ("4.3%", "89.9%", "7.0%")
    assert [wording.confidence(d) for d in (0.05, 0.05 / 30, 1e-6)] == ["95%", "99.83%", "99.9999%"]
