import json

import pandas as pd
import pytest

import graphval as gv
from graphval.store.read.crossing import crossing_links
from simulations.networks import planted_frames, planted_network

TASK = ("--node-label", "Old", "--target", "label", "--classifier", "wvrn")


@pytest.fixture
def towns(db):
    """Two planted networks, :Old and :New, with no link between them."""
    for node_label, seed in (("Old", 0), ("New", 1)):
        nodes, edges = planted_frames(60, seed=seed)
        db.write(
            f"UNWIND $rows AS row CREATE (n:{node_label}) SET n = row, n.day = date({{year: 2020 + row.id % 3}}), "
            "n.part = CASE WHEN row.id < 40 THEN ['train'] WHEN row.id < 45 THEN ['train', 'test'] ELSE ['test'] END",
            rows=nodes.to_dict("records"),
        )
        db.write(
            f"UNWIND $rows AS row MATCH (a:{node_label} {{id: row.source}}), (b:{node_label} {{id: row.target}}) "
            "CREATE (a)-[:LINK]->(b)",
            rows=edges.to_dict("records"),
        )
    return db


def stored_runs(db):
    return [row["id"] for row in db.read("MATCH (run:GraphvalRun) RETURN run.id AS id")]


def test_evaluate_gives_the_library_s_figures_as_json_a_table_a_plot_and_a_run(towns, cli, tmp_path):
    table, plot = tmp_path / "trials.csv", tmp_path / "curves.png"
    protocols = ("--protocol", "balanced", "--protocol", "unlabel-test-all", "--share", 0.3)
    done = cli("evaluate", *TASK, *protocols, "--json", "--out", table, "--plot", plot, "--write")
    assert done.exit_code == 0, done.stderr
    result = json.loads(done.stdout)
    library = gv.evaluate(planted_network(60), "wvrn", shares=0.3).trials
    assert [row["auc"] for row in result["trials"][:10]] == library.auc.tolist()
    assert result["leaky_protocols"] == ["unlabel-test-all"]
    assert pd.read_csv(table).leaky.tolist() == [False] * 10 + [True] * 10
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert stored_runs(towns) == [result["run_id"]]


def test_times_and_splits_come_from_node_properties(towns, cli):
    options = ("--protocol", "temporal", "--time", "day", "--share", 0, "--split", "part", "--json")
    trials = json.loads(cli("evaluate", *TASK, *options).stdout)["trials"]
    found = [(row["name"], row["tested_and_trained"], row["leaky"]) for row in trials]
    assert found == [("2021", 0, False), ("2022", 0, False), ("part", 0.25, True)]
    assert stored_runs(towns) == []


def test_between_runs_on_separate_networks_and_refuses_linked_ones(towns, cli, tmp_path):
    (task := tmp_path / "new.toml").write_text('node_label = "New"\ntarget = "label"\n')
    assert "between: 10 trials" in cli("evaluate", *TASK, "--train-on", task, "--share", 0.5).stdout
    towns.write("MATCH (a:Old), (b:New {id: a.id}) WHERE a.id < 3 CREATE (a)-[:KNOWS]->(b), (b)-[:KNOWS]->(a)")
    refused = cli("evaluate", *TASK, "--train-on", task)
    assert refused.exit_code == 2 and "6 links cross" in refused.stderr


def test_crossing_counts_what_the_tasks_would_follow(db):
    db.write(
        "CREATE (a:A)-[:KNOWS]->(b:`B b`), (hub:Shop), (a)-[:BUYS]->(hub), (a)-[:BUYS]->(hub), (:A)-[:BUYS]->(hub), "
        "(b)-[:BUYS]->(hub)"
    )

    def crossing(**options):
        return crossing_links(db, *(gv.Task(node_label=name, target="t", **options) for name in ("A", "B b")))

    assert (crossing(), crossing(relationship="LIKES")) == (1, 0)
    assert (crossing(via="BUYS:Shop"), crossing(via="BUYS"), crossing(via="BUYS:Bank")) == (3, 3, 1)
    db.write("CREATE (:A:`B b`)")
    with pytest.raises(gv.InputError, match="share nodes: 1 "):
        crossing()


def test_compare_gives_a_verdict_and_a_run(towns, cli, tmp_path):
    done = cli("compare", *TASK, "--against", "prior", "--write", "--out", tmp_path / "folds.csv")
    assert "wvrn is better than prior" in done.stdout
    assert len(pd.read_csv(tmp_path / "folds.csv")) == 10
    (run_id,) = stored_runs(towns)
    assert run_id in done.stdout
    options = ("--against", "wvrn", "--against-parameter", "max_iterations=1", "--json")
    assert json.loads(cli("compare", *TASK, *options).stdout)["settings"]["against_parameters"] == {"max_iterations": 1}


@pytest.mark.parametrize("option", [("--plot", "curves.txt"), ("--out", "absent/trials.csv")])
def test_a_bad_output_path_is_refused_before_the_work(db, cli, tmp_path, option):
    refused = cli("evaluate", *TASK, option[0], tmp_path / option[1])
    assert refused.exit_code == 2 and option[1] in refused.stderr
