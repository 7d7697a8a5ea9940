import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import graphval as gv
from graphval.audits.loosening import loosening
from graphval.base.ids import moment
from graphval.base.randomness import stream
from graphval.bounds.tail import most_marked
from simulations.coverage import fails_too_often
from simulations.fixed_audits import actual, measure, nightly_runs, tonight
from simulations.networks import planted_network, showing
from simulations.sampling import snowball


@pytest.fixture(scope="module")
def truth():
    return planted_network(1000, classes=("fraud", "ok"), shares=[0.25, 0.75], homophily=0.85)


@pytest.fixture(scope="module")
def run(truth):
    return gv.validate(showing(truth, snowball(truth, 150, np.random.default_rng(0))), "wvrn")


def answers(audit, truth):
    return {key: truth.classes[truth.codes[key]] for key in audit.sheet["key"]}


def test_the_bound_is_the_errors_found_plus_the_tail(run, truth):
    audit = gv.draw_audit(run, size=200, seed=0)
    given = answers(audit, truth)
    k = sum(run.predictions.at[key, "predicted"] != answer for key, answer in given.items())
    assert audit.close(given).max_errors == k + most_marked(k, 200, run.working - 200, 0.05)
    assert list(audit.sheet) == ["key", "answer"] and not audit.sheet["key"].is_monotonic_increasing


def test_unanswered_rows_count_as_wrong_and_as_misses(run):
    closed = gv.draw_audit(run, size=50, positive="fraud").close({})
    assert (closed.max_errors, closed.max_false_alarms + closed.max_misses) == (run.working, run.working)


@pytest.mark.thorough
@pytest.mark.parametrize(("top", "stratify", "unanswered"), [(None, False, 0), (100, True, 0.05)])
def test_audits_hold_also_when_carried_and_are_not_vacuous(truth, top, stratify, unanswered):
    runs = nightly_runs(truth, "vote", "fraud", top)[::5]
    _, ever, slack, later = measure(runs, 100, 150, stratify, unanswered, 0.3)
    assert runs[0][0].exit_code == 4
    assert not fails_too_often(ever, 100, 0.3)
    assert slack < 0.1 and slack < later < 0.25


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_a_census_carried_through_any_changes_is_never_wrong(truth, run, seed):
    """With every node audited nothing is left to chance, so this tests the carrying arithmetic alone."""
    rng = np.random.default_rng(seed)
    before = gv.classify(run.network._among(np.arange(1000) < 900), "wvrn", positive="fraud")
    audit = gv.draw_audit(before, size=before.working)
    kept = rng.random(1000) < rng.uniform(0.7, 1)
    shown = (run.network.known & (rng.random(1000) < 0.9)) | (rng.random(1000) < rng.uniform(0, 0.5))
    after = gv.classify(showing(truth, shown)._among(kept), "vote", positive="fraud", top=int(rng.integers(1, 300)))
    statements = audit.close(answers(audit, truth)).follow(tonight(after, 0.05)).statements
    assert (actual(after, truth.codes[kept]) <= [each.value for each in statements]).all()


def test_an_audit_turns_an_estimate_into_a_guarantee_with_nothing_lost(run, truth):
    audit = gv.draw_audit(run, size=200, seed=0)
    closed = audit.close(answers(audit, truth))
    carried = gv.validate(run.network, "wvrn", audit=closed, max_error=0.9, spread_over=30)
    assert (run.exit_code, carried.exit_code, carried.method, carried.delta) == (4, 0, "audit", 0.05)
    assert carried.max_errors == closed.max_errors


def test_errors_beyond_the_audits_bound_void_it(run, truth):
    audit = gv.draw_audit(run, size=200, seed=0)
    rubber_stamped = audit.close(run.predictions["predicted"][audit.sheet["key"]])
    later = gv.validate(showing(truth, np.arange(1000) > 20), "wvrn", audit=rubber_stamped)
    assert later.exit_code == 4 and "come to light" in later.objection and "suspended" in later.objection


@pytest.mark.parametrize(("stratify", "guaranteed"), [(False, True), (True, False)])
def test_only_a_plain_audits_answers_leave_the_labels_a_random_sample(truth, stratify, guaranteed):
    shown = stream(0, "labels").random(1000) < 0.3
    audit = gv.draw_audit(gv.classify(showing(truth, shown), "wvrn"), size=40, stratify=stratify, seed=0)
    shown[audit.sheet["key"]] = True
    later = gv.validate(showing(truth, shown), "wvrn", method="holdout", audit=audit.close(answers(audit, truth)))
    assert later.guaranteed == guaranteed


def test_the_margin_sets_the_size(run):
    audit = gv.draw_audit(run, margin=0.08, seed=0)
    predicted = run.predictions["predicted"][audit.sheet["key"]]
    half_wrong = predicted.where(np.arange(len(predicted)) % 2 == 0, predicted.map({"ok": "fraud", "fraud": "ok"}))
    closed = audit.close(half_wrong)
    assert closed.max_error_rate - closed.estimated_error_rate == pytest.approx(0.08, abs=0.005)


def test_draws_are_fresh_and_their_seed_is_recorded(run):
    first, second = gv.draw_audit(run, size=30), gv.draw_audit(run, size=30)
    assert set(first.sheet["key"]) != set(second.sheet["key"])
    assert gv.draw_audit(run, size=30, seed=int(first.to_dict()["seed"])).sheet.equals(first.sheet)


def test_answers_as_people_type_them(run, truth):
    audit = gv.draw_audit(run, size=30, seed=0)
    clean = answers(audit, truth)
    typed = pd.DataFrame({"key": [f" {key}" for key in clean], "answer": [f"{a.upper()} " for a in clean.values()]})
    assert audit.close(typed).to_dict() == audit.close(clean).to_dict()
    assert audit.close({f"{key}.0": answer for key, answer in clean.items()}).to_dict() == audit.close(clean).to_dict()
    key = next(iter(clean))
    for mistaken, message in [
        ({key: "frod"}, "Did you mean `fraud`"),
        ({"stranger": "ok"}, "did not ask about"),
        (pd.Series(["ok", "fraud"], index=[key, key]), "two different answers"),
    ]:
        with pytest.raises(gv.InputError, match=message):
            audit.close(mistaken)
    assert audit.close({key: "mule"}, classes="mule").errors == 1


def test_the_next_audit_is_due_when_the_room_runs_out():
    drawn = pd.Timestamp.now("UTC") - pd.Timedelta(days=10)
    detail = {"audited_max_error_rate": 0.04, "audited_estimated_error_rate": 0.02, "drawn_at": drawn.isoformat()}
    limit = {"name": "max_error", "limit": 0.08, "value": 0.05, "met": True}
    gated = loosening({"max_error_rate": 0.05}, [limit], detail, moment())
    assert gated["room_used"] == pytest.approx(0.25) and not gated["audit_due"]
    assert abs(pd.Timestamp(gated["audit_due_on"], tz="UTC") - drawn - pd.Timedelta(days=40)) <= pd.Timedelta(days=1)
    assert loosening({"max_error_rate": 0.061}, [], detail, moment())["audit_due"]


def test_a_frozen_prediction_stays_unless_the_new_one_is_clearly_better(truth):
    network = showing(truth, stream(0, "labels").random(1000) < 0.3)
    audit = gv.draw_audit(gv.validate(network, "wvrn", positive="fraud", top=100), size=50, seed=0)
    held, free = (
        gv.validate(
            network, "wvrn", audit=audit.close(answers(audit, truth)), positive="fraud", top=100, change_margin=m
        )
        for m in (0.2, 0)
    )
    assert held.detail["changed"] < free.detail["changed"] and held.flagged == free.flagged == 100
