"""An audit in a changing world: renewal, second looks, grace, and acting on what was found."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import graphval as gv
from graphval.audits.calibration import positive_share
from graphval.predict.moves import Observed, what_moved
from graphval.saved import archive
from graphval.saved.audits import from_document, to_document
from simulations import years
from simulations.coverage import fails_too_often
from simulations.networks import planted_frames, showing
from simulations.standing_audits import answering, frozen_of, made_up_night, unlinked
from simulations.years import FIRST_DAY

WEEKLY = {"nodes": 2000, "arrivals": 20, "nights": 40, "days_apart": 7, "size": 300}
AS_RELEASED = {"renew_every": "never", "second_looks": 0}
TRIALS = 8


def day(number):
    return FIRST_DAY + timedelta(days=number)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("world", "options", "slack"),
    [(years.World(changing=0.001), {}, 0.15), (years.HOSTILE, {"drift": 0.0005}, 0.25)],
    ids=["watched", "declared"],
)
def test_changing_classes_do_not_break_it(world, options, slack):
    lived = [years.year(world, seed, **WEEKLY, **options) for seed in range(TRIALS)]
    assert not fails_too_often(sum(each.false.any() for each in lived), TRIALS, 0.05)
    assert np.mean([each.slack for each in lived]) < slack and all(each.audit.renewals == 3 for each in lived)


def test_they_break_one_that_never_renews_or_looks_again():
    false = [years.year(years.World(changing=0.001), seed, **WEEKLY, **AS_RELEASED).false.any() for seed in range(4)]
    assert fails_too_often(sum(false), 4, 0.05)


def test_renewal_forgets_deleted_nodes_and_survives_saving():
    world = years.World(deleted=40)
    renewed, released = (years.year(world, 0, **WEEKLY | {"arrivals": 40}, **how) for how in ({}, AS_RELEASED))
    assert renewed.slack[-10:].mean() < 0.8 * released.slack[-10:].mean()
    again = from_document(archive.read(archive.to_bytes(to_document(renewed.audit))))
    assert again.to_dict() == renewed.audit.to_dict() and again.oldest_answer_days < 120
    assert again.second_looks["agreed"] == again.second_looks["answered"] > 100 and again.expected_tomorrow > 0


@pytest.fixture
def tool():
    """`tool(size)` is a network of that many of another tool's predictions, a tenth of them wrong; and the truth."""
    keys = np.arange(3000)
    truth = pd.Series(np.where(keys % 4, "ok", "fraud"))
    table = pd.DataFrame({"id": keys, "guess": truth.mask(keys % 10 == 1, "fraud"), "worth": 5.0})

    def network(size, changed=table, **options):
        return gv.Network.from_frames(changed[:size], target="label", predictions="guess", **options)

    return network, truth, table


def started(network, truth, **options):
    audit = gv.start_audit(gv.validate(network, **options), size=600, seed=0, now=day(0))
    return audit.answer(truth[audit.asked], classes=list(truth.unique()), now=day(0))


def test_an_old_sheet_answers_no_second_look_and_a_difference_gets_a_third(tool, tmp_path):
    network, truth, _ = tool
    first = started(network(2000), truth)
    audit = gv.validate(network(2000), audit=first, now=day(2)).audit
    truth[first.asked].rename_axis("key").rename("answer").to_csv(tmp_path / "old.csv")
    assert len(audit.answer(tmp_path / "old.csv", reread=True).waiting) == len(audit.waiting) == 6
    key = audit.waiting[0].item()
    other = "ok" if truth[key] == "fraud" else "fraud"
    audit = audit.answer(truth[audit.waiting].mask(audit.waiting == key, other), now=day(2))
    result = gv.validate(network(2000), audit=audit, now=day(3))
    assert "disagreements" in result.warning_codes and key in result.audit.waiting
    settled = result.audit.answer({key: other}, now=day(3))
    assert (settled.answers[key], settled.disagreements, settled.corrections) == (other, 0, 0)


def test_an_audit_that_never_renewed_does_once_asked_to(tool):
    network, truth, _ = tool
    audit = gv.start_audit(gv.validate(network(2000)), size=300, now=day(0), **AS_RELEASED)
    audit = audit.answer(truth[audit.asked], now=day(0))
    audit = gv.validate(network(2000), audit=audit, now=day(200)).audit
    assert not len(audit.waiting)
    audit = audit.renew(now=day(200))
    for number in (201, 215, 229):
        audit = (result := gv.validate(network(2000), audit=audit, now=day(number))).audit
        audit = audit.answer(truth[audit.waiting], now=day(number))
    assert audit.renewals == 1 and result.delta == pytest.approx(0.1)


def test_grace_spares_waiting_rows_for_a_while_and_a_failed_gate_names_its_cause(tool):
    network, truth, table = tool
    audit = started(network(2000), truth)
    limit = {"max_error": audit.max_error_rate + 0.01}
    plain = gv.validate(network(2200), audit=audit, now=day(1), **limit)
    assert plain.exit_code == 3 and plain.limits[0]["failed_by"] == "waiting rows"
    spared = gv.validate(network(2200), audit=audit, now=day(1), grace=3, **limit)
    assert (
        spared.exit_code == 0 and spared.limits_as_of[:10] == f"{day(0):%F}" and spared.max_errors == plain.max_errors
    )
    assert gv.validate(network(2200), audit=spared.audit, now=day(5), grace=3, **limit).exit_code == 3
    reshuffled = table.assign(guess=table["guess"].mask(table["id"] < 600, "ok"))
    for result in (
        gv.validate(network(2200, reshuffled), audit=audit, now=day(1), grace=3, **limit),
        gv.validate(network(2200), audit=audit, now=day(1), grace=3, seed=1, **limit),
    ):
        assert result.exit_code == 3 and "no_grace" in result.warning_codes
    assert gv.validate(network(2000), audit=audit, now=day(1), max_error=0.02).limits[0]["failed_by"] == "answers"


def test_a_node_without_its_value_withholds_only_that_statement(tool):
    network, truth, table = tool
    audit = started(network(2000, value="worth"), truth, positive="fraud")
    lacking = network(2003, table.assign(worth=table["worth"].mask(table["id"] == 2002)), value="worth")
    result = gv.validate(lacking, audit=audit, positive="fraud", now=day(1))
    assert result.guaranteed and result.max_missed_value is None and "max_missed_value" not in result.audit.to_dict()
    assert any("`2002`" in each for each in result.warnings)
    assert gv.validate(network(2003, value="worth"), audit=result.audit, positive="fraud", now=day(2)).max_missed_value
    assert "max_missed_value" not in started(lacking, truth, positive="fraud").to_dict()


@pytest.mark.parametrize("deleted", [False, True])
def test_closing_the_frauds_found_leaves_the_estimated_share_right(deleted):
    rng, size, shares = np.random.default_rng(0), 6000, []
    truth = unlinked((rng.random(size) > 0.07).astype(int), ("fraud", "ok"))
    predicted = np.where(rng.random(size) < 0.04, 1 - truth.codes, truth.codes)
    first = made_up_night(showing(truth, False), predicted, predicted == 0, sure=0.9)
    for seed in range(10):
        audit = answering(gv.start_audit(frozen_of(first), size=800, seed=seed), truth)
        closed = np.isin(truth.keys, audit.asked) & (truth.codes == 0) & (rng.random(size) < 0.8)
        kept = ~closed | (not deleted)
        network = showing(truth, closed)._among(kept)
        audit = audit.follow(made_up_night(network, predicted[kept], predicted[kept] == 0, sure=0.9)).audit
        shares.append(positive_share(audit, network, 0) - np.mean(truth.codes[~closed] == 0))
    assert abs(np.mean(shares)) < 0.004 and np.abs(shares).max() < 0.02


@pytest.fixture(scope="module")
def leads():
    """Only some frauds are known; the truth; and an answered audit."""
    nodes, edges = planted_frames(1500, classes=("fraud", "ok"), shares=[0.2, 0.8], homophily=0.8)
    truth, known = nodes["label"], (nodes["label"] == "fraud") & (nodes["id"] < 400)
    network = gv.Network.from_frames(
        nodes.assign(label=truth.where(known), half=nodes["id"] % 2), edges, target="label", by="half", features="half"
    )
    return network, truth, started(network, truth, classifier="vote", positive="fraud", positives_only=True)


def test_a_model_that_learns_the_answers_still_has_honest_estimates_and_its_queue_starts_with_open_cases(leads):
    from graphval.predict.outputs import queue

    network, truth, audit = leads
    result = gv.validate(network, "vote", positive="fraud", positives_only=True, audit=audit, now=day(1))
    assert result.detail["errors_when_asked"] > result.detail["errors"] == 0
    listed = queue(result.predictions)
    assert listed["answered"][listed["flagged"]].notna().is_monotonic_increasing and listed["answered"].count() == len(
        audit.answers
    )
    audit = result.audit.answer(truth[result.audit.waiting], now=day(1))
    result = gv.validate(network, "vote", positive="fraud", positives_only=True, audit=audit, now=day(1))
    wrong = (result.predictions["predicted"] == "fraud") != (truth[result.predictions.index] == "fraud")
    assert all(abs(row["estimated_error_rate"] - wrong.mean()) < 0.06 for row in result.groups) and wrong.mean() > 0.02


@pytest.mark.thorough
def test_a_challenger_is_scored_on_answers_that_it_did_not_learn(leads):
    network, _, audit = leads
    how = {"positive": "fraud", "positives_only": True, "audit": audit, "folds": 3, "metric": "auc"}
    found = gv.compare(network, "wvrn", against="attributes", **how)
    assert found.better == found.classifier and 0.7 < found.score < 0.995 and audit.audit_id in found.verdict
    assert not gv.compare(network, "wvrn", against="wvrn", **how).significant


def test_a_move_is_named_and_arrivals_alone_are_none():
    rng, size = np.random.default_rng(0), 4000
    nodes = pd.DataFrame(
        {"id": range(size), "label": None, "age": rng.normal(size=size), "kind": rng.choice(list("xyz"), size)}
    )
    predicted = (rng.random(size) < 0.05).astype(int)

    def observed(table, predicted=predicted):
        network = gv.Network.from_frames(table, target="label", classes=["a", "b"], features=["age", "kind"])
        return Observed(network, predicted[: len(table)])

    nights = [observed(nodes[:count]) for count in range(1000, 3000, 20)]
    profiles = [each.profile() for each in nights]
    assert not any(what_moved(each, profiles[:at][::-1][:14]) for at, each in enumerate(nights))
    same = nodes[:2980]
    for phrase, tonight in {
        "`age` is missing on 50%": observed(same.assign(age=same["age"].mask(same["id"] % 2 == 0))),
        "`age` is missing on most of the new": observed(nodes[:3010].assign(age=same["age"])),
        "`age` is over": observed(same.assign(age=same["age"] + 1)),
        "`kind` is `x` on 0%": observed(same.replace({"kind": {"x": "X"}})),
        "0.0% are predicted as `b`": observed(same, 0 * predicted),
    }.items():
        assert phrase in what_moved(tonight, profiles[::-1][:14])[0]
