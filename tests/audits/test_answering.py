"""What people write in a sheet, and what it is taken to mean."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import graphval as gv
from graphval.network.attributes import Attribute
from simulations.networks import planted_frames, showing
from simulations.standing_audits import actual, answering, frozen_of, made_up_night, unlinked

SIZE = 2000


@pytest.fixture(scope="module")
def frames():
    nodes, edges = planted_frames(600, classes=("fraud", "legit"), shares=[0.2, 0.8])
    return nodes, edges, nodes.set_index("id")["label"]


def network_of(frames, shown, **options):
    nodes, edges, _ = frames
    return gv.Network.from_frames(
        nodes.assign(label=nodes["label"].where(shown, "unknown")), edges, target="label", unknown="unknown", **options
    )


def night_of(truth, wrong):
    return made_up_night(showing(truth, False), (truth.codes + wrong) % len(truth.classes), sure=0.9)


@pytest.mark.parametrize("unsure", ["unknown", "?", "Can't tell"])
def test_an_unsure_answer_is_no_answer_and_cannot_become_a_class(frames, unsure):
    truth = frames[2]
    audit = gv.draw_audit(
        gv.classify(network_of(frames, truth.index < 100), "vote", positive="fraud"), size=200, seed=1
    )
    frauds = truth[audit.asked] == "fraud"
    answered = audit.answer(truth[audit.asked].mask(frauds, unsure))
    assert answered.unanswered == frauds.sum() and answered.max_misses >= audit.answer(truth[audit.asked]).max_misses
    with pytest.raises(gv.InputError, match="means no class"):
        audit.answer(truth[audit.asked], classes="unknown")


def test_answers_under_positives_only_agree_with_real_labels_later(frames):
    truth, only = frames[2], {"positive": "fraud", "positives_only": True}
    first = gv.validate(network_of(frames, (truth == "fraud") & (truth.index < 200)), "vote", **only)
    audit = gv.start_audit(first, size=150, seed=0)
    audit = audit.answer(truth[audit.asked], classes="legit")
    assert {line.answer for line in audit.log} == {"fraud", "legit"}
    later = gv.validate(network_of(frames, truth.index < 300), "vote", positive="fraud", audit=audit)
    wrong = (later.predictions["predicted"] != truth[later.predictions.index]).sum()
    assert (
        later.guaranteed
        and wrong
        <= answering(
            later.audit, replace(network_of(frames, truth.index >= 0), classes=audit.frozen.classes)
        ).max_errors
        < 0.5 * later.working
    )


def test_keys_that_changed_type_are_named(frames):
    nodes, edges, truth = frames
    audit = gv.start_audit(gv.classify(network_of(frames, truth.index < 100), "vote"), size=50, seed=0)
    as_text = network_of((nodes.astype({"id": str}), edges.astype(str), truth), truth.index < 100)
    assert "keys_changed_type" in gv.validate(as_text, "vote", audit=audit).warning_codes


def test_row_ids_survive_what_a_spreadsheet_does_to_keys_and_a_bad_row_stops_no_other(tmp_path):
    keys = ["007", "7", *(str(10**15 + n) for n in range(8))]
    truth = unlinked(np.arange(10) % 3, keys=keys)
    audit = gv.start_audit(frozen_of(night_of(truth, 0)), size=10)
    right = dict(zip(truth.keys, np.array(truth.classes)[truth.codes], strict=True))
    sheet = audit.sheet.assign(answer=lambda rows: rows["key"].map(right), Investigator="desk", region="north")
    sheet.loc[sheet["key"] == keys[-1], "answer"] = "bb"
    sheet.assign(key=sheet["key"].astype(float).map("{:.5g}".format)).to_csv(tmp_path / "sheet.csv", index=False)
    received = audit.receive(tmp_path / "sheet.csv")
    assert [each.code for each in received.notices] == ["bad_row", "ignored_columns"]
    answered = audit.with_received(received)
    assert answered.answers == {key: right[key] for key in keys[:-1]} and answered.answered_by == ["desk"]


def test_two_people_who_disagree_both_wait_for_a_third():
    truth = unlinked(np.arange(30) % 3)
    audit = gv.start_audit(frozen_of(night_of(truth, 0)), size=30)
    for name, answer in (("first desk", "a"), ("second desk", "b")):
        audit = audit.answer(pd.DataFrame({"key": [0], "answer": answer, "by": name}), source=name, reread=True)
    assert 0 not in audit.answers and audit.disagreements == 1 and audit.answer({0: "a"}).answers == {0: "a"}


def test_a_group_named_late_is_not_flattered_by_deleting_the_errors_found():
    groups = Attribute("category", (np.arange(SIZE) % 2).astype(np.int32), ("east", "west"))
    truth, wrong = unlinked(np.arange(SIZE) % 3), np.arange(SIZE) % 5 == 0
    for seed in range(10):
        audit = answering(gv.draw_audit(frozen_of(night_of(truth, wrong)), size=400, delta=0.001, seed=seed), truth)
        kept = ~(wrong & np.isin(truth.keys, audit.asked))
        later = replace(night_of(replace(truth, groups=groups)._among(kept), wrong[kept]), delta=0.001)
        true = actual(later, truth.codes[kept])
        assert all(true[each.name] <= each.value < 0.7 * each.of for each in audit.follow(later).statements)


def test_only_an_identical_retry_meets_the_same_coins():
    truth, nodes = unlinked(np.arange(SIZE) % 3), np.arange(SIZE)
    audit = answering(gv.start_audit(frozen_of(night_of(truth, 0)), size=300, seed=0), truth)
    first, again, other = (set(audit.follow(night_of(truth, nodes < wrong)).audit.waiting) for wrong in (900, 900, 901))
    assert first == again and len(first & other) < len(first) / 2


def test_a_property_with_too_many_groups_is_refused():
    nodes = pd.DataFrame({"id": range(SIZE), "label": "a", "iban": range(SIZE)})
    with pytest.raises(gv.InputError, match="at most 1,000"):
        gv.Network.from_frames(nodes, target="label", by="iban")
