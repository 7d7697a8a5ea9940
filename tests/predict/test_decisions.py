from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import graphval as gv
from graphval.bounds.accepting import accept
from graphval.bounds.class_sets import class_sets
from graphval.bounds.strata import Sample
from graphval.report import wording
from simulations.coverage import fails_too_often
from simulations.decisions import failures, grouped, under_audit, under_holdout
from simulations.graphs import PAPER, as_json, put_papers, written
from simulations.networks import planted_network, showing, uniform_sample


def samples(nodes, drawn):
    for chosen in combinations(range(nodes), drawn):
        mask = np.isin(np.arange(nodes), chosen)
        yield Sample(strata=np.zeros(nodes, dtype=int), drawn=mask, rest=~mask)


@pytest.mark.parametrize(("spent", "holds"), [(0.2, True), (0.4, False)])
def test_sets_fail_exactly_as_seldom_as_they_say(spent, holds):
    strangeness, truth = np.c_[np.full(12, -1), np.linspace(0.1, 0.9, 12)], np.ones(12, dtype=int)
    failed = []
    for sample in samples(12, 6):
        sets, statement = class_sets(sample, strangeness, truth, False, 0.4, spent)
        failed.append((~sets[sample.rest, 1]).sum() > statement.value)
    assert (0.05 < np.mean(failed) <= 0.2) == holds


def test_accepting_fails_as_seldom_as_it_says():
    wrong, failed = np.arange(10) < 2, []
    for sample in samples(10, 8):
        found = accept(sample, wrong & sample.drawn, np.arange(10.0), sample.rest, 0.5, 0.3)
        failed.append((wrong & found.accepted).sum() > found.statement.value)
    assert 0 < np.mean(failed) <= 0.3 / 12  # one sample in 45 draws neither error, and takes them all


@pytest.mark.thorough
@pytest.mark.parametrize("run", [under_holdout, under_audit])
def test_all_the_statements_hold_together_and_are_not_vacuous(run):
    truth = grouped(planted_network(2000, classes=("a", "b", "c"), homophily=0.7), 4)
    results = [run(truth, trial, "wvrn", delta=0.3, accept_at=0.1, sets=0.1, positive="a") for trial in range(20)]
    assert not fails_too_often(sum(any(failures(result, truth).values()) for result in results), 20, 0.3)
    last = results[-1]
    assert sum(each["delta"] for each in last.statements) == pytest.approx(0.3)
    assert last.accepted == last.predictions["accepted"].sum() > last.working / 2 and last.mean_set_size < 1.5
    assert all(row["estimated_error_rate"] < row["max_errors"] / row["working"] < 0.4 for row in last.groups)


def test_where_none_can_be_accepted_the_labels_that_are_advised_do():
    truth = planted_network(6000, homophily=0.95)
    few = gv.validate(showing(truth, uniform_sample(6000, 0.04, np.random.default_rng(0))), "wvrn", accept_at=0.03)
    needed = few.detail["needed_to_accept"]
    assert few.accepted == 0 and f"About {needed:,} random labels" in wording.decisions(few.to_dict())[0]
    more = showing(truth, uniform_sample(6000, 1.5 * needed / 6000, np.random.default_rng(0)))
    assert gv.validate(more, "wvrn", accept_at=0.03).accepted > 0
    assert gv.validate(more, "wvrn", accept_at=0.03, labels="chosen").predictions["accepted"].sum() == 0


def test_a_thin_group_is_marked():
    truth = grouped(planted_network(1000), 2)
    groups = replace(truth.groups, values=(np.arange(1000) < 40).astype(np.int32))
    result = under_holdout(replace(truth, groups=groups), 0, "vote")
    assert [row["thin"] for row in result.groups] == [False, True]


def test_positives_alone_give_a_queue_and_then_a_guarantee_from_an_audit():
    truth = planted_network(800, classes=("fraud", "legit"), shares=[0.2, 0.8], homophily=0.9)
    known = showing(truth, (truth.codes == 0) & (np.arange(800) % 3 == 0))
    network = replace(known, classes=("fraud",))
    options = {"positives_only": True, "positive": "fraud", "top": 50}
    first = gv.validate(network, "wvrn", **options)
    queue = first.predictions
    assert first.exit_code == 4 and "probability" not in queue and "score" in queue
    assert (truth.codes[queue.index[queue["flagged"]]] == 0).mean() > 0.7
    assert "probability" in gv.classify(network, "wvrn", positive_share=0.14, **options).predictions

    audit = gv.draw_audit(first, size=200, seed=0)
    audit = audit.answer({key: truth.classes[truth.codes[key]] for key in audit.asked}, classes="legit")
    assert set(audit.answers.values()) == {"fraud", "not_fraud"}
    later = gv.validate(network, "wvrn", audit=audit, **options)
    assert later.guaranteed and not any(failures(later, truth).values()) and "probability" in later.predictions


def test_accepted_nodes_and_their_sets_are_stored_and_come_off_with_the_guarantee(db, cli, tmp_path):
    *_, truth = put_papers(db, 400, share=0.6, homophily=0.95)
    options = ("--labels", "random", "--accept-at", 0.2, "--sets", 0.2, "--write", "--out", tmp_path / "out.csv")
    facts = as_json(cli("validate", *PAPER, *options, "--json"))
    nodes = written(db).values()
    assert sum(node["gv_label_accepted"] for node in nodes) == facts["accepted"] > 0
    assert all(node["gv_label_predicted"] in node["gv_label_classes"] for node in nodes)
    assert pd.read_csv(tmp_path / "out.csv")["accepted"].is_monotonic_increasing
    with gv.connect() as library:
        audit = gv.start_audit(facts["run_id"], size=100, seed=0)
        library.write_audit(audit.answer(truth[audit.asked].map({"a": "b", "b": "a"})))
        assert library.run("latest")["accepted"] == 0
    assert not any({"gv_label_accepted", "gv_label_classes"} & set(node) for node in written(db).values())


def test_a_standing_audit_bounds_the_accepted_from_night_to_night():
    truth, ids = planted_network(2000, homophily=0.9), np.arange(2000)
    first = gv.validate(showing(truth, ids < 300), "wvrn", labels="chosen", accept_at=0.03)
    audit = gv.start_audit(first, size=800, seed=0)
    assert gv.validate(first.network, "wvrn", audit=audit, accept_at=0.03).accepted == 0  # with no answer yet
    for labelled in (300, 320, 340):
        audit = audit.answer({key: truth.classes[truth.codes[key]] for key in audit.waiting})
        night = gv.validate(showing(truth, ids < labelled), "wvrn", audit=audit, accept_at=0.03)
        audit = night.audit
        assert night.max_accepted_errors <= 0.03 * night.accepted and not any(failures(night, truth).values())
    assert night.working > night.accepted > night.working / 2  # the first answers widened the set, which took a night


def test_an_audit_corrects_scores_that_were_learned_from_leads_and_changes_no_prediction():
    truth = planted_network(2000, shares=[0.1, 0.9], homophily=0.6, features="x")
    network = showing(truth, np.arange(2000) < np.where(truth.codes == 0, 1000, 100))
    first = gv.classify(network, "attributes", positive="a")
    audit = gv.draw_audit(first, size=500, seed=0)
    audit = audit.answer({key: truth.classes[truth.codes[key]] for key in audit.asked})
    later = gv.validate(network, "attributes", positive="a", audit=audit)
    table, share = later.predictions, (truth.codes[network.working] == 0).mean()
    assert abs(table["calibrated"].mean() - share) < 0.03 < table["probability"].mean() - share - 0.2
    assert table["predicted"].equals(first.predictions["predicted"])
    assert sum(row["answers"] for row in later.reliability) == 500
