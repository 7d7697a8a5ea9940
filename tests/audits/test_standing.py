"""What a standing audit does from night to night."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import graphval as gv
from graphval.audits.steady import steady_classes, steady_top
from graphval.classifiers.protocol import Prediction
from graphval.network.attributes import Attribute
from graphval.saved import archive
from graphval.saved.audits import from_document, to_document
from simulations.networks import planted_network, showing
from simulations.sampling import snowball
from simulations.standing_audits import actual, answering, frozen_of, made_up_night, unlinked

SIZE = 2000


@pytest.fixture(scope="module")
def truth():
    return unlinked(np.arange(SIZE) % 3)


def night_of(truth, wrong=200, **more):
    """The first `wrong` predictions are wrong."""
    predicted = (truth.codes + (np.arange(len(truth)) < wrong)) % len(truth.classes)
    return made_up_night(showing(truth, False), predicted, sure=0.9, **more)


def started(truth, night, size=400, **options):
    return answering(gv.start_audit(frozen_of(night), size=size, seed=0, renew_every="never", **options), truth)


def values(statements):
    return {each.name: each.value for each in statements}


def saved(audit):
    return from_document(archive.read(archive.to_bytes(to_document(audit))))


def test_a_week_through_the_library():
    truth = planted_network(600, classes=("fraud", "ok"), shares=[0.25, 0.75], homophily=0.85)
    shown, options = snowball(truth, 90, np.random.default_rng(0)), {"positive": "fraud", "top": 40}
    result = gv.validate(showing(truth, shown)._among(np.arange(600) < 540), "vote", **options)
    audit = gv.start_audit(result, size=200, seed=0)
    assert audit.max_errors == result.working and audit.estimated_error_rate is None
    for size in (560, 580, 600):
        audit = audit.answer({key: truth.classes[truth.codes[key]] for key in audit.sheet["key"]})
        result = gv.validate(showing(truth, shown)._among(np.arange(600) < size), "vote", audit=audit, **options)
        assert np.array_equal(result.audit.asked[: audit.size], audit.asked) and result.audit.steps[-1] == result.run_id
        audit = saved(result.audit)
        assert json.dumps(audit.to_dict()) == json.dumps(result.audit.to_dict())
        wrong = ((result._prediction.codes != truth.codes[:size]) & result.network.working).sum()
        assert result.guaranteed and wrong <= result.max_errors == audit.max_errors < wrong + 0.2 * result.working
    assert len(set(audit.asked)) == audit.size and result.flagged == audit.flagged == 40 and audit.nights == 3
    assert abs(result.estimated_error_rate - wrong / result.working) < 0.06
    assert audit.audit_id in result.detail["explanation"] and "misses cannot be bounded" in result.detail["outlook"]


def test_a_retry_finds_the_same_coins_and_a_dry_run_tosses_none(truth):
    audit, worse = started(truth, night_of(truth)), night_of(truth, 700)
    once, again, dry = audit.follow(worse), saved(audit).follow(worse), audit.follow(replace(worse, stored=False))
    assert np.array_equal(once.audit.asked, again.audit.asked) and 60 < once.detail["drawn_tonight"] < 180
    assert (np.diff(once.audit.asked[audit.size :]) < 0).any()
    assert dry.audit is audit and dry.detail["drawn_tonight"] == 0
    assert dry.statements[0].value == once.statements[0].value == audit.max_errors + 500


def test_a_late_sheet_costs_only_its_changes_and_answers_win_them_back(truth):
    audit = started(truth, night_of(truth, 800))
    later = audit.follow(night_of(truth, 200)).audit
    assert audit.max_errors < later.max_errors <= audit.max_errors + 600
    assert 200 <= answering(later, truth).max_errors < 450
    assert audit.follow(night_of(truth, 800)).audit.max_errors == audit.max_errors


def test_a_correction_reaches_every_term_of_its_node(truth):
    audit = answering(started(truth, night_of(truth)).follow(night_of(truth, 900)).audit, truth)
    keys = audit.asked[(audit.asked > 200) & (audit.asked < 900)][:20].tolist()
    mistaken = audit.answer({key: truth.classes[(key + 1) % 3] for key in keys})
    assert mistaken.max_errors != audit.max_errors == answering(mistaken, truth, np.array(keys)).max_errors


def test_labels_are_not_answers_and_deleted_nodes_take_nothing_off(truth):
    audit, first = started(truth, night := night_of(truth)), np.arange(SIZE) < 200
    found = int(first[audit.asked].sum())
    labelled = audit.follow(replace(night, network=showing(truth, first)))
    assert labelled.detail["left"] == 200 and labelled.statements[0].value > audit.max_errors - 2 * found
    assert answering(labelled.audit, truth).max_errors < audit.max_errors - 150
    deleted = audit.follow(night_of(truth._among(~first), 0))
    assert (deleted.detail["deleted"], deleted.detail["drawn_tonight"]) == (200, 0)
    assert deleted.statements[0].value == audit.max_errors - found
    assert deleted.audit.follow(night).detail["new"] == 200


def test_extending_tightens_it_once_answered_and_never_loosens_it(truth):
    audit = started(truth, night_of(truth), 150)
    longer = audit.extend(600)
    assert abs(longer.unanswered - 600) < 70 and longer.max_errors == audit.max_errors and len(longer.steps) == 1
    assert 0 <= answering(longer, truth).max_errors - 200 < 0.6 * (audit.max_errors - 200)
    assert longer.chance > 4 * audit.chance and values(longer.most()) == values(audit.most())
    assert (1 / longer.chances()).sum() == pytest.approx(SIZE, rel=0.1)
    with pytest.raises(gv.InputError, match="have not been asked about"):
        audit.extend(SIZE)


def test_most_and_least_are_about_the_first_predictions(truth):
    audit = started(truth, night_of(truth, 600))
    later = answering(audit.follow(night_of(truth, 0)).audit, truth)
    assert 400 < later.least(0.01)["max_errors"] <= 600 <= later.most()[0].value == audit.max_errors


def test_what_was_not_reserved_is_trivial(truth):
    flags = truth.codes == 0
    audit = started(truth, night_of(truth, flags=flags))
    groups = Attribute("category", np.zeros(SIZE, dtype=np.int32), ("north",))
    other = night_of(replace(truth, groups=groups, values=np.ones(SIZE)), flags=flags, positive=1, accepted=flags)
    followed = audit.follow(other)
    errors, *rest = followed.statements
    assert errors.value == audit.max_errors and len(rest) == 5 and len(followed.warnings) == 4
    assert all(each.value == each.of and each.delta == 0 for each in rest)
    assert values(audit.follow(night_of(truth)).statements) == {"max_errors": audit.max_errors}
    assert followed.audit.follow(night_of(truth, flags=flags)).audit.max_misses == audit.max_misses


def test_flagged_nodes_are_likelier_to_be_asked_about(truth):
    audit = started(truth, night_of(truth, flags=np.arange(SIZE) < 200), flagged_weight=4)
    assert set(audit.chances()[audit.asked < 200].round(3)) == {round(4 * 400 / 2600, 3)}
    assert audit.chance == pytest.approx(400 / 2600)


def test_two_declared_classes_spend_nothing_on_the_errors():
    two = unlinked(np.arange(SIZE) % 2, ("a", "b"))
    night = night_of(two)
    frozen = replace(frozen_of(night), declared=True, positive="a")
    audit = answering(gv.start_audit(frozen, size=400, seed=0, renew_every="never"), two)
    assert [each["delta"] for each in audit.statements] == [0, 0.025, 0.025]
    assert 200 <= audit.max_errors == audit.max_false_alarms + audit.max_misses < 400
    ranked = audit.follow(night_of(two, flags=np.arange(SIZE) < 10))
    assert "differ from their flag" in ranked.warnings[0]


def test_one_huge_account_makes_the_value_neither_false_nor_useless(truth):
    worth = np.random.default_rng(0).lognormal(size=SIZE)
    worth[[1, 1003]] = 1e9  # neither is of the class
    rich = replace(truth, values=worth)
    night = night_of(rich, flags=np.arange(SIZE) >= 1500)
    audit, true = started(rich, night), actual(night, truth.codes)["max_missed_value"]
    assert {1, 1003} <= set(audit.asked) and true < audit.max_missed_value < 1.6 * true
    assert audit.follow(replace(night, network=replace(night.network, values=0.9 * worth))).detail["changed"] == 0
    worth = np.where(np.arange(SIZE) == 3 * np.setdiff1d(range(500), audit.asked // 3)[0], 1e7, worth)
    later = audit.follow(replace(night, network=replace(night.network, values=worth))).audit
    assert 1e7 + true < answering(later, rich).max_missed_value < 1.2e7


def test_accept_at_reserves_the_most_confident(truth):
    sure = np.where(np.arange(SIZE) < 500, 0.5, 0.999)
    night = made_up_night(showing(truth, False), night_of(truth).prediction.codes, sure=sure)
    audit = started(truth, night, accept_at=0.002001 * 1.1)
    assert np.array_equal(audit.accepted_before(night.network), sure > 0.5) and audit.max_accepted_errors < 35
    assert started(truth, night).accepted_before(night.network) is None


def test_it_lapses_and_then_asks_no_more(truth):
    audit = started(truth, night_of(truth), max_age=30)
    assert audit.guaranteed and "lapses on" in audit.outlook
    old = replace(audit, drawn_at="2020-01-01T00:00:00.000+00:00")
    followed = old.follow(night_of(truth, 900))
    assert not old.guaranteed and "lapsed on 2020-01-31" in followed.objection == old.objection
    assert followed.audit is old and "lapses on" not in old.outlook


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "Give --size"), ({"size": SIZE + 1}, "only 2,000"), ({"size": 5, "max_age": 0}, "--max-age")],
)
def test_bad_options_are_named(truth, options, message):
    with pytest.raises(gv.InputError, match=message):
        gv.start_audit(frozen_of(night_of(truth)), **options)


@pytest.mark.parametrize(
    ("scores", "codes", "expected"),
    [([0.46, 0.54, 0.7], [0, 1, 1], [1, 0, 1]), ([0.19, 0.2, 0.3], [0, 1, 1], [1, 0, 1]), ([0.1, 0.2], [0, 1], [0, 0])],
    ids=["likeliest", "threshold", "back from a threshold"],
)
def test_a_prediction_changes_only_by_the_margin(scores, codes, expected):
    scores = np.c_[1 - np.array(scores), scores]
    prediction = Prediction(codes=np.array(codes), probabilities=scores, reached=None, converged=True)
    assert steady_classes(prediction, 1 - prediction.codes, 0.1).codes.tolist() == expected


def test_a_flag_moves_only_by_the_margin(truth):
    flags, before = np.array([1, 1, 1, 0, 0], dtype=bool), np.array([0, 0, 1, 1, 1], dtype=bool)
    assert steady_top(np.array([0.9, 0.5, 0.5, 0.45, 0.2]), flags, before, 0.1).tolist() == [1, 0, 1, 1, 0]
    audit, night = started(truth, night_of(truth)), night_of(truth, 900)
    for margin, moved in ((0, True), (0.5, True), (1, False)):
        expected = np.where(moved, night.prediction.codes, night_of(truth).prediction.codes)
        assert np.array_equal(audit.steady(night.network, night.prediction, None, None, margin)[0].codes, expected)


@pytest.mark.thorough
@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_a_census_is_never_wrong_whatever_changes(seed):
    """With every chance at 1 nothing is left to luck, so this tests the bookkeeping alone: nodes come, go and return,
    labels are wrong, classes appear, and flags, groups, values and the class of interest all change.
    """
    rng, size, classes = np.random.default_rng(seed), 30, ("a", "b", "c", "d")
    keys = [[*range(size)], [f"k{n:02}" for n in range(size)], [*range(15), *map(str, range(10, 25))]][seed % 3]
    truth, two = unlinked(rng.integers(4, size=size), classes, keys), bool(rng.integers(2))

    def night(number):
        known = classes if number > 1 else ("b", "d")
        network = replace(
            truth,
            classes=known,
            codes=np.where(rng.random(size) < 0.2, rng.integers(len(known), size=size), -1),
            groups=Attribute(
                "category", rng.integers(3, size=size), ("x", "y", "z") if number < 3 else ("w", "x", "y")
            ),
            values=rng.choice([0, 1, 1.05, 50], size),
        )._among(present := rng.random(size) < 0.85)
        positive = known.index("d" if number != 2 or seed % 2 else "b")
        predicted, flags, accepted = rng.integers(len(known), size=len(network)), *(rng.random((2, len(network))) < 0.4)
        tonight = made_up_night(network, predicted, flags, positive, accepted=accepted & network.working)
        code = np.array([known.index(each) if each in known else 9 for each in classes])
        return tonight, actual(tonight, code[truth.codes[present]])

    frozen = frozen_of(night(0)[0])
    audit = gv.start_audit(replace(frozen, declared=two, top=None), size=len(frozen.keys), seed=seed)
    for number in range(1, 5):
        tonight, true = night(number)
        dry, followed = audit.follow(replace(tonight, stored=False)), audit.follow(tonight)
        answers = dict(zip(truth.keys.tolist(), np.array(classes)[truth.codes].tolist(), strict=True))
        audit = saved(followed.audit.answer({key: answers[key] for key in followed.audit.waiting}, classes=classes))
        for statements in (dry.statements, followed.statements, audit.follow(tonight).statements):
            assert values(statements).keys() == true.keys() and sum(each.delta for each in statements) < 0.0501
            assert all(each.value >= true[each.name] - 1e-9 for each in statements)
        assert two or audit.max_errors == true["max_errors"]
