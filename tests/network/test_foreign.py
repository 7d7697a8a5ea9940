"""Networks from other libraries' objects equal the network from the same pandas tables."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings, strategies as st
from scipy import sparse

import graphval as gv

DATA = gv.generate(nodes=80, classes=3, labelled=0.5)
EDGES = DATA.edges[["source", "target"]].apply(sorted, axis=1, result_type="broadcast").drop_duplicates()
PLAIN = gv.Network.from_frames(DATA.nodes, EDGES, target="label")
CLASSES = DATA.nodes["label"].tolist()
MATRIX = sparse.coo_array((np.ones(len(EDGES)), (EDGES["source"], EDGES["target"])), shape=(80, 80))
BOTH_WAYS = np.array((MATRIX + MATRIX.T).nonzero())


def graph_of(kind):
    graph = kind()
    graph.add_nodes_from((row.pop("id"), row) for row in DATA.nodes.to_dict("records"))
    graph.add_edges_from((*ends, {"w": 1 + at, "target": "unused"}) for at, ends in enumerate(EDGES.to_numpy()))
    return graph


def test_polars_frames():
    options = {"target": "label", "features": ["x1"]}
    network = gv.Network.from_frames(pl.from_pandas(DATA.nodes), pl.from_pandas(EDGES), **options)
    assert network.fingerprint == gv.Network.from_frames(DATA.nodes, EDGES, **options).fingerprint


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_graphs(kind):
    options = {"target": "label", "features": "x1", "weight": "w"}
    expected = gv.Network.from_frames(DATA.nodes, EDGES.assign(w=np.arange(len(EDGES)) + 1), **options)
    assert gv.Network.from_networkx(graph_of(kind), **options).fingerprint == expected.fingerprint


def test_a_graph_whose_nodes_are_no_keys_takes_them_from_an_attribute():
    graph = nx.grid_2d_graph(2, 2)
    nx.set_node_attributes(graph, {node: {"name": f"n{node[0]}{node[1]}", "side": node[0]} for node in graph})
    with pytest.raises(gv.InputError, match=r"node `\(0, 0\)`.*--key"):
        gv.Network.from_networkx(graph, target="side")
    network = gv.Network.from_networkx(graph, target="side", key="name")
    assert list(network.keys) == ["n00", "n01", "n10", "n11"] and network.links.count == 4


@pytest.mark.parametrize(
    "adjacency",
    [MATRIX, sparse.csr_matrix(MATRIX + MATRIX.T), MATRIX.toarray(), BOTH_WAYS, BOTH_WAYS.T, EDGES.to_numpy().T],
)
def test_every_form_of_adjacency(adjacency):
    assert gv.Network.from_arrays(adjacency, CLASSES).fingerprint == PLAIN.fingerprint


def test_a_mask_hides_the_other_classes():
    network = gv.Network.from_arrays(BOTH_WAYS, DATA.truth["label"], labelled=DATA.nodes["label"].notna())
    assert network.fingerprint == PLAIN.fingerprint


def test_minus_one_is_a_class_unless_it_is_named(caplog):
    assert gv.Network.from_arrays(None, [0, 1, -1], unknown=-1).working.tolist() == [False, False, True]
    assert not caplog.text
    assert gv.Network.from_arrays(None, [0, 1, -1]).classes == (-1, 0, 1) and "unknown=-1" in caplog.text


@settings(max_examples=15)
@given(st.permutations(range(6)), st.sampled_from([np.asarray, sparse.csr_array, pd.DataFrame]))
def test_features_and_links_follow_their_keys(order, form):
    keys, values = [f"k{at}" for at in order], np.array(order)[:, None] * [1.0, 2.0]
    network = gv.Network.from_arrays([[0], [1]], order, keys=keys, features=form(values), direction="out")
    first = next(iter(network.attributes.values())).values
    first = first.toarray() if sparse.issparse(first) else first
    assert first.reshape(6, -1)[:, 0].tolist() == network.codes.tolist() == list(range(6))
    assert network.links.matrix[order[0], order[1]] == network.links.matrix.sum() == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gv.Network.from_frames(graph_of(nx.Graph), target="label"), "from_networkx"),
        (lambda: gv.Network.from_frames(DATA.nodes, MATRIX, target="label"), "from_arrays"),
        (lambda: gv.Network.from_frames(pl.from_pandas(DATA.nodes).lazy(), target="label"), "collect"),
        (lambda: gv.Network.from_networkx(DATA.nodes, target="label"), "must be a NetworkX graph"),
        (lambda: gv.Network.from_networkx(graph_of(nx.Graph), target="lable"), "Did you mean `label`"),
        (lambda: gv.Network.from_networkx(graph_of(nx.Graph), target="label", weight="x"), "No edge"),
        (lambda: gv.Network.from_networkx(graph_of(nx.Graph), target="label", direction="in"), "undirected"),
        (lambda: gv.Network.from_arrays(MATRIX, CLASSES[1:]), r"shape \(79, 79\)"),
        (lambda: gv.Network.from_arrays(BOTH_WAYS + 1, CLASSES), "from 0 to 79"),
        (lambda: gv.Network.from_arrays(BOTH_WAYS - 1, CLASSES), "from 0 to 79"),
        (lambda: gv.Network.from_arrays(MATRIX, np.eye(80)), "one value for each node"),
        (lambda: gv.Network.from_arrays(MATRIX, CLASSES, labelled=range(80)), "true or false"),
        (lambda: gv.Network.from_arrays(MATRIX, CLASSES, features=np.ones((3, 80))), "a row for each of the 80"),
        (lambda: gv.Network.from_arrays(BOTH_WAYS, CLASSES, weights=[1]), "one for each"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(gv.InputError, match=message):
        call()
