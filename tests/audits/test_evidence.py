import numpy as np
import pandas as pd
import pytest

import graphval as gv
from graphval.audits.evidence import LEVEL, conflict, disproof
from graphval.audits.fixed import draw_from
from graphval.audits.frozen import Frozen
from graphval.audits.options import Drawing
from graphval.base.ids import moment
from simulations.coverage import fails_too_often
from simulations.fixed_audits import several_classes, with_wrong_labels
from simulations.networks import planted_network, showing


def disproved(errors, promised, stratify, trials):
    """In how many audits of 60 of 400 predictions a promise is disproved."""
    predicted = (np.arange(400) < 80).astype(int)
    truth = np.where(np.arange(400) * errors % 400 < errors, 1 - predicted, predicted)
    promise = {"statements": [{"name": "max_errors", "value": promised}], "fingerprint": "", "audit_id": None}
    frozen = Frozen(keys=np.arange(400), classes=(0, 1), predicted=predicted, promised=promise)
    audits = (draw_from(frozen, Drawing(size=60, stratify=stratify, seed=seed)) for seed in range(trials))
    assert (truth != predicted).sum() == errors
    return sum(disproof(audit.answer({key: truth[key] for key in audit.asked})) is not None for audit in audits)


@pytest.mark.thorough
@pytest.mark.parametrize("stratify", [False, True])
def test_a_true_guarantee_is_seldom_disproved_and_a_badly_false_one_is(stratify):
    assert not fails_too_often(disproved(40, 40, stratify, 200), 200, LEVEL)
    assert disproved(160, 20, stratify, 5) == 5


def test_wrong_labels_take_nothing_off_a_carried_bound():
    assert not fails_too_often(with_wrong_labels(planted_network(1000, homophily=0.7), 0.2, 60, 0.1), 60, 0.1)


def test_asking_one_audit_about_every_class_stays_within_delta():
    truth = planted_network(1500, classes=tuple("abcdefg"), homophily=0.5)
    assert not fails_too_often(several_classes(truth, 60, 0.2), 60, 0.2)
    audit = gv.draw_audit(gv.classify(showing(truth, np.arange(1500) < 300), "vote", positive="a"), size=50)
    assert not audit.close({}).warnings and "hold singly" in audit.close({}, positive="b").warnings[0]


@pytest.mark.parametrize(("contradicted", "suspended"), [(0, False), (2, False), (12, True), (40, True)])
def test_many_contradicted_answers_suspend_and_a_few_do_not(contradicted, suspended):
    truth = planted_network(600, homophily=0.6)
    run = gv.classify(showing(truth, np.arange(600) < 200), "vote")
    audit = gv.draw_audit(run, size=40, seed=0)
    audit = audit.answer({key: truth.classes[truth.codes[key]] for key in audit.asked})
    codes = run.network.codes.copy()
    codes[audit.asked] = truth.codes[audit.asked] ^ (np.arange(40) < contradicted)
    found = conflict(audit, truth._with_codes(codes), moment())
    assert (len(found.contradicted), found.objection is not None) == (contradicted, suspended)


def test_a_carried_run_has_an_estimate_only_while_it_makes_the_audited_predictions():
    truth = planted_network(600)
    network = showing(truth, np.arange(600) < 200)
    audit = gv.draw_audit(gv.classify(network, "prior"), size=100, seed=0)
    audit = audit.answer({key: truth.classes[truth.codes[key]] for key in audit.asked})
    assert gv.validate(network, "prior", audit=audit).estimated_error_rate == audit.estimated_error_rate
    assert gv.validate(network, "wvrn", audit=audit).estimated_error_rate is None


def test_an_old_sheet_that_is_read_again_does_not_undo_a_correction():
    audit = gv.draw_audit(gv.classify(showing(planted_network(), np.arange(300) < 100), "vote"), size=5)
    key, other = audit.asked[:2]
    corrected = audit.answer({key: "a"}, source="monday").answer({key: "b"}, source="tuesday")
    assert corrected.answer({key: "a"}, source="monday", reread=True).log == corrected.log
    assert corrected.answer({key: "a"}, source="monday").corrections == 2
    assert audit.answer({other: "a"}).joined(corrected).answers == {key: "b", other: "a"}


def test_the_keys_1_and_quote_1_quote_keep_their_own_answers(db, cli, tmp_path):
    db.write(
        """UNWIND [[1, null], ['1', null], [2, 'a'], [3, 'a'], [4, 'b']] AS row
        CREATE (:Paper {id: row[0], label: row[1], verdict: CASE row[0] WHEN 1 THEN 'a' ELSE 'b' END})"""
    )
    cli("classify", "--node-label", "Paper", "--target", "label", "--classifier", "prior", "--write")
    cli("audit", "draw", "--run", "latest", "--size", 2, "--out", sheet := tmp_path / "sheet.csv")
    rows = pd.read_csv(sheet, dtype=str)
    rows.assign(answer=rows["key"].map({"1": "a", '"1"': "b"})).to_csv(sheet, index=False)
    for source in (("--answers", sheet), ("--answers-property", "verdict")):
        assert cli("audit", "answer", "latest", *source).exit_code == 0
        with gv.connect() as library:
            assert library.audit("latest").answers == {1: "a", "1": "b"}
