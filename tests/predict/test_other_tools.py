"""A guarantee for another tool's predictions, and one for every class."""

import numpy as np
import pytest

import graphval as gv
from graphval.bounds.assumption.check import NOTHING_VARIES
from graphval.predict.methods import method, unseen
from simulations.coverage import fails_too_often
from simulations.graphs import as_json, fill, papers, put, written
from simulations.networks import planted_frames
from simulations.other_tools import is_false, predicted_table, with_labels

TRIALS, DELTA = 100, 0.2
TABLE = predicted_table()


@pytest.fixture
def unchecked(monkeypatch):
    """The bound must hold without the check's help, which is also most of a trial's time."""
    for module, name in ((method, "check_assumption"), (unseen, "check_unseen")):
        monkeypatch.setattr(module, name, lambda *_: NOTHING_VARIES)


@pytest.mark.thorough
@pytest.mark.parametrize(("trained_on", "holds"), [("seen", True), ("none", False)], ids=["declared", "control"])
@pytest.mark.parametrize("per_class", [False, True])
def test_unseen_labels_bound_the_errors_and_seen_ones_do_not(unchecked, trained_on, holds, per_class):
    rng = np.random.default_rng(0)
    networks = (with_labels(TABLE, rng, 0.5, 0.5, trained_on=trained_on) for _ in range(TRIALS))
    results = [gv.validate(network, delta=DELTA, per_class=per_class) for network in networks]
    assert fails_too_often(sum(is_false(each, TABLE["truth"]) for each in results), TRIALS, DELTA) != holds
    assert np.mean([each.max_error_rate for each in results]) < (TABLE["guess"] != TABLE["truth"]).mean() + 0.06
    if per_class:
        assert (
            np.mean([row["min_recall"] for each in results for row in each.per_class if row["class"] == "news"]) > 0.65
        )


@pytest.mark.thorough
@pytest.mark.parametrize("begin", [gv.draw_audit, gv.start_audit])
def test_answers_alone_bound_every_class(unchecked, begin):
    network = gv.Network.from_frames(TABLE, target="label", predictions="guess", confidence="sure")
    run, false, floors = gv.validate(network, per_class=True), 0, []
    assert run.exit_code == 4 and "No node has a known class" in run.objection
    for seed in range(40):
        audit = begin(run, size=500, delta=DELTA, seed=seed)
        result = gv.validate(network, per_class=True, delta=DELTA, audit=audit.answer(TABLE["truth"][audit.asked]))
        false += is_false(result, TABLE["truth"])
        floors += [row["min_precision"] for row in result.per_class if row["class"] == "news"]
    assert not fails_too_often(false, 40, DELTA) and np.mean(floors) > 0.8
    real = TABLE.value_counts(["guess", "truth"])
    assert all(abs(cell["nodes"] - real[cell["predicted"], cell["true"]]) < 40 for cell in result.confusion)


def test_a_holdout_bounds_every_class(unchecked):
    nodes, edges = planted_frames(500, classes=("a", "b", "c"), homophily=0.7)
    rng, false, floors = np.random.default_rng(0), 0, []
    for _ in range(40):
        network = gv.Network.from_frames(
            nodes.assign(label=nodes["label"].where(rng.random(500) < 0.6)), edges, target="label"
        )
        result = gv.validate(network, "vote", per_class=True, delta=DELTA)
        false, floors = (
            false + is_false(result, nodes["label"]),
            floors + [row["min_recall"] for row in result.per_class],
        )
    assert not fails_too_often(false, 40, DELTA) and np.mean(floors) > 0.4


def test_without_trained_on_labels_guarantee_nothing():
    result = gv.validate(with_labels(TABLE, np.random.default_rng(0)))
    assert result.exit_code == 4 and "--trained-on" in result.objection


def test_labels_that_fit_too_well_or_were_split_off_by_class_are_objected_to():
    copied = with_labels(TABLE, np.random.default_rng(0), memorised=1, trained_on="none", confidence="sure")
    assert not gv.validate(copied).guaranteed
    labels = TABLE.assign(label=TABLE["truth"].where(TABLE["id"] % 3 == 0), seen=TABLE["truth"] == "news")
    by_class = gv.Network.from_frames(labels, target="label", predictions="guess", trained_on="seen")
    assert "do not look like a random sample" in gv.validate(by_class).objection


def test_a_missing_prediction_counts_as_wrong_and_none_is_altered():
    table = TABLE.assign(guess=TABLE["guess"].mask(TABLE["id"] % 4 == 0))
    network = with_labels(table, np.random.default_rng(0), trained_on="none", confidence="sure")
    result = gv.validate(network, positive="arts", top=100, accept_at=0.2, per_class=True)
    assert (
        result.guaranteed
        and result.max_error_rate > 0.38
        and result.accepted
        and "no_prediction" in result.warning_codes
    )
    assert (
        result.predictions["predicted"].fillna("").tolist()
        == table["guess"][result.predictions.index].fillna("").tolist()
    )
    audit = gv.start_audit(result, size=result.working)
    assert not is_false(result, TABLE["truth"], audit.answer(TABLE["truth"][audit.asked]).to_dict())
    with pytest.raises(gv.InputError, match="nothing is fitted"):
        gv.validate(network, "wvrn")


def test_compare_sets_a_tool_against_a_classifier():
    nodes, edges = planted_frames(600, homophily=0.9)
    poor = nodes["label"].where(nodes["id"] % 3 > 0)
    network = gv.Network.from_frames(
        nodes.assign(guess=poor), edges, target="label", predictions="guess", trained_on="none"
    )
    found = gv.compare(network, "wvrn")
    assert found.better == "wvrn" and found.against_score == pytest.approx(2 / 3)


def test_results_show_as_html_with_their_text_escaped():
    table = TABLE.replace({"news": "<script>"})
    result = gv.validate(with_labels(table, np.random.default_rng(0), trained_on="none"), per_class=True)
    for page in (result._repr_html_(), gv.draw_audit(result, size=9).answer({}, reread=True)._repr_html_()):
        assert "<script>" not in page and ("&lt;script&gt;" in page or "no answers yet" in page)


def test_a_tool_has_its_own_runs_audits_and_properties(db, cli, tmp_path):
    nodes, edges, truth = papers(300)
    put(db, nodes.assign(llm=truth.mask(np.arange(300) % 10 == 0, "a").to_numpy()), edges)
    task = ("--node-label", "Paper", "--target", "label")
    cli("classify", *task, "--classifier", "vote", "--write")
    with gv.connect() as library:
        audit = gv.start_audit(library.predictions(gv.Task(node_label="Paper", target="label"), "llm"), size=90, seed=0)
        library.write_audit(audit)
    cli("audit", "sheet", "latest", "--out", tmp_path / "sheet.csv")
    fill(tmp_path / "sheet.csv", truth)
    cli("audit", "answer", "latest", "--answers", tmp_path / "sheet.csv")
    db.write("MATCH (n:Paper) SET n.llm = 'a'")
    run = as_json(cli("validate", *task, "--predictions", "llm", "--write", "--json"))
    wrong = sum(node["gv_label_by_llm_predicted"] != truth[key] for key, node in written(db).items())
    assert run["method"] == "audit" and run["links"] == 0 and run["max_errors"] >= wrong > 60
    assert as_json(cli("report", "latest", "--out", tmp_path / "page.html", "--json"))["run_id"] == run["run_id"]
    assert gv.replay(run["run_id"]).same
    assert as_json(cli("validate", *task, "--classifier", "vote", "--json"))["method"] == "holdout"
    assert as_json(cli("runs", "clear", *task, "--predictions", "llm", "--json"))["runs"] == 1
    assert all(
        {name.removeprefix("gv_label_") for name in node} >= {"predicted"} and "llm" not in str(node)
        for node in written(db).values()
    )
