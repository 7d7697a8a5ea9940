"""Classes kept as linked nodes or as lists, and links and features that give the class away."""

import numpy as np
import pandas as pd
import pytest

import graphval as gv
from graphval.bounds.assumption.giveaways import giveaways
from simulations.graphs import as_json, papers, put, written
from simulations.networks import planted_frames, real_network, showing, uniform_sample

NODES, EDGES = planted_frames(1000, classes=("a", "b", "c"), homophily=0.7)
KNOWN = uniform_sample(1000, 0.3, np.random.default_rng(5))
GUESSED = NODES["label"].where(KNOWN | (NODES["id"] % 4 > 0), "a")


def validated(column, vouched=None, **task):
    nodes = NODES.assign(label=NODES["label"].where(KNOWN), topic=column)
    return gv.validate(gv.Network.from_frames(nodes, EDGES, target="label", **task), "logistic", not_a_leak=vouched)


@pytest.mark.parametrize("task", [{"same": "topic"}, {"features": "topic"}])
def test_a_record_of_the_class_is_objected_to_unless_it_is_vouched_for(task):
    result = validated(GUESSED, **task)
    wrong = (result.predictions["predicted"] != NODES["label"][~KNOWN]).sum()
    assert wrong > result.max_errors and result.exit_code == 4 and "--not-a-leak topic" in result.objection
    assert validated(NODES["label"], "topic", **task).guaranteed


def test_a_value_or_a_link_that_only_labelled_nodes_have_is_objected_to():
    assert (
        "gives the class away"
        in validated(NODES["x"].where(KNOWN & (NODES["label"] == "a")), features="topic").objection
    )
    assert not validated((NODES["id"] // 8).where(KNOWN & (NODES["id"] < 400)), same="topic").guaranteed


def test_strong_honest_links_pass():
    rings = NODES["label"] + (NODES["id"] % 25).astype(str)
    assert validated(rings, same="topic").guaranteed
    assert validated((NODES["id"] % 4).where(NODES["label"] == "a"), same="topic").guaranteed
    assert validated(NODES["label"].where(NODES["id"] % 10 > 0, "a"), features="topic").guaranteed


@pytest.mark.parametrize("name", ["polblogs", "aminer", "enron-2001"])
def test_real_links_pass(name):
    network = real_network(name)
    assert not giveaways(network) and not giveaways(showing(network, np.arange(len(network)) % 20 == 0))


def test_a_list_of_classes_is_predicted_one_class_at_a_time():
    lists = [
        [label, "other"][: 1 + key % 2] if known else []
        for key, label, known in zip(NODES["id"], NODES["label"], KNOWN, strict=True)
    ]
    network = gv.Network.from_frames(NODES.assign(label=lists), EDGES, target="label")
    with pytest.raises(gv.InputError, match=r"several classes\. Name one with"):
        gv.validate(network)
    result = gv.validate(network, "wvrn", positive="b")
    truth = np.where(NODES["label"][~KNOWN] == "b", "b", "not_b")
    assert (
        result.guaranteed
        and (result.predictions["predicted"] != truth).sum() <= result.max_errors < 0.4 * result.working
    )
    assert gv.evaluate(network, "wvrn", positive="b", shares=0.5, trials=2).classes == ("b", "not_b")


def test_a_class_link_is_read_and_never_followed(db, cli, tmp_path):
    nodes, edges, truth = papers(400)
    put(db, nodes.assign(words=truth.to_numpy() + " " + nodes["id"], copy=nodes["label"]), edges)
    db.write("MATCH (n:Paper) WHERE n.label IS NOT NULL MERGE (t:Topic {name: n.label}) CREATE (n)-[:IN_TOPIC]->(t)")
    linked, stored = (
        ("--node-label", "Paper", "--class-link", "IN_TOPIC:Topic.name"),
        ("--node-label", "Paper", "--target", "label"),
    )
    runs = [as_json(cli("validate", *task, "--classifier", "wvrn", "--write", "--json")) for task in (linked, stored)]
    assert runs[0]["fingerprint"] == runs[1]["fingerprint"]
    key, node = next(iter(written(db).items()))
    assert as_json(cli("score", key, *linked, "--json"))["scores"][0]["predicted"] == node["gv_topic_predicted"]
    assert "holds the class" in cli("validate", *linked, "--via", "IN_TOPIC").stderr
    assert not as_json(cli("inspect", *linked, "--json"))["other_links"]
    found = as_json(cli("inspect", *stored, "--json"))
    assert "via" not in found["proposal"] and found["proposal"]["feature"] == ["x"]
    assert any("use --class-link" in text for text in found["warnings"])
    db.write("MATCH (n:Paper), (t:Topic {name: 'a'}) WHERE n.label = 'b' AND n.x > 1 CREATE (n)-[:IN_TOPIC]->(t)")
    assert "several classes" in cli("classify", *linked).stderr
    assert (
        as_json(cli("classify", *linked, "--positive", "b", "--classifier", "wvrn", "--json"))["classes"][1]["class"]
        == "not_b"
    )
    queue = tmp_path / "queue.csv"
    cli("classify", *linked, "--positive", "b", "--classifier", "logistic", "--write", "--out", queue)
    db.write("MATCH (n:Paper {label: 'b'})-[r:IN_TOPIC]->({name: 'a'}) DELETE r")  # so that no list is in sight
    for key, flagged in pd.read_csv(queue, index_col="key")["flagged"].iloc[[0, -1]].items():
        (alone,) = as_json(cli("score", key, *linked, "--json"))["scores"]
        assert alone["flagged"] == flagged and set(alone["probabilities"]) == {"b", "not_b"}
    db.write("MATCH (n:Paper {label: 'b'}), (t:Topic {name: 'a'}) WITH n, t LIMIT 3 MERGE (n)-[:IN_TOPIC]->(t)")
    assert "as a link: IN_TOPIC" in cli("next", *linked, "--classifier", "wvrn", "--out", tmp_path / "next.csv").stdout
    assert cli("doubts", *linked, "--classifier", "wvrn", "--folds", 2).exit_code == 0
