"""Aggregates, paths and times, from tables."""

import datetime
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import graphval as gv
from graphval.classifiers.prior import Prior
from graphval.evaluation import runner, temporal
from graphval.network.patterns import Aggregate, Pattern, Step
from graphval.network.task_file import read_task, write_task
from graphval.saved import archive, documents
from simulations.transactions import TIMES, bank

AGGREGATES = {"aggregate": ["amount", "channel"], "weight": "amount"}


def network_of(nodes, edges, **options):
    return gv.Network.from_frames(nodes, edges, target="label", **options)


def table(network):
    return pd.DataFrame({name: each.values for name, each in network.attributes.items()})


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.none() | st.floats(-1e6, 1e6)), min_size=1))
def test_aggregates_equal_those_of_pandas_in_any_order(rows):
    nodes = pd.DataFrame({"id": range(5), "label": list("ababa")})
    edges = pd.DataFrame([*rows, (0, 1, 2.5)], columns=["source", "target", "x"])
    edges["word"] = edges["x"].map(lambda x: "ab"[x > 0], na_action="ignore")
    found = table(network_of(nodes, edges, aggregate=["x", "LINK.word"]))
    for side, end in (("out", "source"), ("in", "target")):
        x, words = edges.groupby(end)["x"], edges.groupby(end)["word"]
        expected = {f"x_{name}": x.agg(name) for name in ("count", "sum", "min", "mean", "max")}
        expected |= {"x_spread": x.std(ddof=0), "word_count": words.count(), "word_distinct": words.nunique()}
        for name, values in expected.items():
            gap = 0 if name.endswith(("count", "sum", "distinct")) else np.nan
            np.testing.assert_allclose(
                found[f"LINK_{side}_{name}"], values.reindex(range(5), fill_value=gap), atol=1e-6
            )
    assert found.shape == (5, 16) and found.equals(table(network_of(nodes, edges[::-1], aggregate=["word", "x"])))


@pytest.mark.parametrize("as_of", ["2024-03", "2024-03-31", datetime.date(2024, 3, 31), "2024-03-31T23:59:59"])
def test_as_of_a_date_is_the_network_that_the_tables_of_that_day_gave(as_of):
    nodes, edges = bank()
    nodes.loc[nodes["decided"] > "2024-04", "label"] = "only later"
    then = nodes[nodes["opened"] < "2024-04"]
    then = then.assign(label=then["label"].where(then["decided"] < "2024-04"))
    paid = edges[(edges["at"] < "2024-04") & edges["source"].isin(then["id"]) & edges["target"].isin(then["id"])]
    found = network_of(nodes, edges, as_of=as_of, **TIMES, **AGGREGATES)
    assert found.fingerprint == network_of(then, paid, **TIMES, **AGGREGATES).fingerprint
    assert found.classes == ("fraud", "legit") and 0 < found.links.count < len(edges) and not found.notes


def test_what_has_no_time_is_left_out_or_kept_with_a_note():
    nodes, edges = bank()
    whole = network_of(nodes, edges, as_of=2030, time="opened")
    assert whole.links.count == network_of(nodes, edges).links.count
    assert "--label-time" in whole.notes[0] and "--link-time" in whole.notes[1]
    edges.loc[edges["source"] == 1, "at"] = nodes.loc[0, "opened"] = None
    nodes.loc[2, ["label", "decided"]] = "legit", None
    network = network_of(nodes, edges, as_of=2030, **TIMES)
    assert network.keys[0] == 1 and not network.links.directed[[0]].nnz and not network.known[1]
    assert len(network.notes) == 3


@dataclass
class Spy:
    """Keeps all that it is shown."""

    seen: list = field(default_factory=list)

    def fit(self, view, train, seed):
        self._keep(view)
        self.model = Prior().fit(view, train, seed)
        return self

    def infer(self, view):
        self._keep(view)
        return self.model.infer(view)

    def _keep(self, view):
        self.seen.append((view.codes.tolist(), view.links.matrix.toarray().tolist(), table(view).to_json()))


def views(network):
    """What the fit, and then inference, are shown for each period."""
    spy = Spy()
    experiment = runner.Experiment(network=network, classifiers={"": [spy]}, positive=None, seed=0)
    for plan in temporal.plans(network, "month", [0.0], 0):
        trial = plan(network)
        experiment.infer(trial, experiment.fit(trial))
        yield trial.name, spy.seen[-2:]


def test_the_temporal_protocol_shows_each_period_the_network_as_it_stood():
    nodes, edges = bank()
    seen = dict(views(network_of(nodes, edges, **TIMES, **AGGREGATES)))
    spy = Spy()
    spy._keep(network_of(nodes, edges, as_of="2024-03", **TIMES, **AGGREGATES).view())
    assert seen["2024-04"][0] == spy.seen[0]

    later = edges["at"] >= "2024-05"
    edges.loc[later, ["amount", "channel", "target"]] = 1e6, "future", 0
    nodes.loc[nodes["decided"] >= "2024-05", "label"] = "fraud"
    changed = dict(views(network_of(nodes, edges, **TIMES, **AGGREGATES)))
    assert changed["2024-04"] == seen["2024-04"] and changed["2024-05"][0] == seen["2024-05"][0]
    assert changed["2024-05"][1] != seen["2024-05"][1]


def test_swapping_and_scrambling_hidden_classes_changes_nothing_that_a_classifier_sees():
    nodes, edges = bank()
    hidden, spy = nodes["id"] % 2 == 0, Spy()
    for labels in (nodes["label"], np.random.default_rng(0).choice(np.array(["fraud", "new", None]), len(nodes))):
        scrambled = nodes.assign(label=nodes["label"].mask(hidden, labels))
        network = network_of(scrambled, edges, as_of="2024-05", by="region", value="balance", **TIMES, **AGGREGATES)
        spy._keep(network.view(network.keys % 2 == 1))
    assert spy.seen[0] == spy.seen[1]


def test_a_saved_network_keeps_its_times_groups_and_values(tmp_path):
    network = network_of(*bank(), by="region", value="balance", **TIMES, **AGGREGATES)
    archive.write(tmp_path / "n.npz", documents.from_network(network))
    back = documents.to_network(archive.read(tmp_path / "n.npz"))
    assert back.fingerprint == network.fingerprint and list(views(back)) == list(views(network))


def test_groups_and_values_follow_their_nodes_and_change_the_fingerprint():
    nodes, edges = bank()
    network = network_of(nodes[::-1], edges, by="region", value="balance")._among(np.arange(len(nodes)) > 9)
    assert [network.groups.names[at] for at in network.groups.values] == nodes["region"].fillna("(none)")[10:].tolist()
    assert network.values.tolist() == nodes["balance"][10:].tolist()
    options = [{}, {"by": "region"}, {"value": "balance"}, {"time": "opened"}, {"time": "opened", "link_time": "at"}]
    assert len({network_of(nodes, edges, **each).fingerprint for each in options}) == len(options)


def test_the_smallest_weights_predict_as_any_equal_weights_do():
    nodes, edges = bank()
    tiny, plain = (gv.classify(network_of(nodes, edges.assign(w=w), weight="w"), "wvrn") for w in (5e-324, 1))
    np.testing.assert_allclose(tiny.predictions["confidence"], plain.predictions["confidence"])


@pytest.mark.parametrize("option", [{"default_weight": 0}, {"link_time": "at"}, {"label_time": "decided"}], ids=str)
def test_an_option_with_no_effect_is_noted(option):
    (note,) = network_of(*bank(), **option).notes
    assert note.startswith(f"--{next(iter(option)).replace('_', '-')} has no effect without")


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"aggregate": "amont"}, "Did you mean `amount`"),
        ({}, {"aggregate": "PAID.amount"}, "Known: `LINK`"),
        ({}, {"aggregate": "label"}, "is the target"),
        ({"LINK_in_amount_sum": 1}, {"aggregate": "amount", "features": "LINK_in_amount_sum"}, "has that name"),
        ({}, {"by": "label"}, "is the target"),
        ({}, {"value": "gv_label_confidence"}, "graphval writes"),
        ({"v": -1}, {"value": "v"}, "negative.* on 120 of 120 nodes"),
        ({"v": np.inf}, {"value": "v"}, "what a miss costs"),
        ({}, {"value": "region"}, "not a number"),
        ({"t": 45382}, {"time": "t"}, "Excel date serials"),
        ({"t": np.arange(120) * 1000}, {"as_of": 5000, "time": "t"}, "give --as-of 1970-01-01T01:23:20"),
        ({}, {"as_of": "2024"}, "needs to know when"),
        ({}, {"as_of": "31/03/2024", "time": "opened"}, "not a time"),
        ({}, {"as_of": 2001, "time": "opened"}, "No node existed as of 2001"),
        ({}, {"label_time": "decided", "features": "decided"}, "give hidden classes away"),
    ],
)
def test_bad_options_name_their_cause(columns, options, message):
    nodes, edges = bank()
    with pytest.raises(gv.InputError, match=message):
        network_of(nodes.assign(**columns), edges, **options)


NAMES = st.text("aé1_ `:.()[]<>-\n\\", min_size=1, max_size=6)


@settings(max_examples=50)
@given(
    st.lists(st.tuples(NAMES, st.sampled_from(["out", "in", "undirected"]), st.none() | NAMES), min_size=2, max_size=6)
)
def test_any_names_come_back_from_their_text(steps):
    path = Pattern((*(Step(*step) for step in steps[:-1]), Step(*steps[-1][:2], None)))
    assert (
        Pattern.parse(str(path), "A a") == Pattern.parse(path.written("A a"), "A a") == path.backwards.backwards == path
    )
    aggregate = Aggregate(steps[0][0], steps[0][2], steps[1][0])
    assert Aggregate.parse(str(aggregate)) == aggregate


@pytest.mark.parametrize(
    "text",
    [
        "-[:A]->",
        "-[:A]->(:T)",
        "-[:A|B]->(:T)-[:C]->",
        "-[:A*]->()-[:C]->",
        "-[:A]->(:T {x: 1})-[:C]->",
        "-[:A]->(t)-[:B]->(m) DETACH DELETE m //",
        "<-[:A]->(:T)-[:B]->",
        "(:Other)-[:A]->(:T)-[:B]->",
        "-[:A]->()" * 6 + "-[:A]->",
        "(" + " " * 100_000,
    ],
    ids=lambda text: text[:30],
)
def test_only_plain_paths_are_taken(text):
    with pytest.raises(gv.InputError, match="--path"):
        gv.Task(node_label="Account", target="label", path=text)


def test_a_task_file_comes_back_as_it_was_written_and_replaces_nothing(tmp_path):
    path, file = ' (a:A) -[s:SENT]-> (t : Tx) <-[:`GOT "it"`]- (b) ', tmp_path / "task.toml"
    task = gv.Task(node_label="A", target="y", path=path, classes=[1, 2], as_of=2024, link_time="at", count_once=True)
    write_task(task, file)
    assert read_task(file) == task
    file.write_text(edited := file.read_text().replace('"2024"', "2024-03-31"))
    with pytest.raises(gv.InputError, match="already there"):
        write_task(task, file)
    assert file.read_text() == edited and read_task(file).as_of == "2024-03-31"
