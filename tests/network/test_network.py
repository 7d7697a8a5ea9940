import datetime
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import graphval as gv
from simulations.networks import planted_frames

EDGES = st.lists(
    st.tuples(st.integers(0, 5), st.integers(0, 5), st.sampled_from([0, 0.1, 0.2, 3]), st.sampled_from("AB"))
)


def network_of(labels, edges=(), columns=None, **options):
    nodes = pd.DataFrame({"id": range(len(labels)), "label": pd.Series(labels, dtype=object), **(columns or {})})
    table = pd.DataFrame(edges, columns=["source", "target", "weight", "type"])
    return gv.Network.from_frames(nodes, table, target="label", **options)


@given(EDGES, st.sampled_from(["undirected", "out", "in"]), st.booleans(), st.booleans())
def test_the_matrix_equals_a_plain_count(edges, direction, once, weighted):
    expected = np.zeros((6, 6))
    for a, b, weight, _ in edges:
        for pair in {"out": [(a, b)], "in": [(b, a)], "undirected": [(a, b), (b, a)]}[direction] * (a != b):
            value = weight if weighted else 1
            expected[pair] = max(expected[pair], value) if once else expected[pair] + value
    options = {"direction": direction, "count_once": once, "weight": "weight" if weighted else None}
    links = network_of(list("ababab"), edges, relationship="type", **options).links
    np.testing.assert_allclose(links.matrix.toarray(), expected)
    assert links.self_loops == sum(a == b for a, b, *_ in edges)


@given(EDGES, st.randoms(use_true_random=False))
def test_the_order_of_edge_rows_changes_nothing(edges, random):
    options = {"relationship": "type", "weight": "weight"}
    shuffled = random.sample(edges, len(edges))
    assert (
        network_of(list("ababab"), edges, **options).fingerprint
        == network_of(list("ababab"), shuffled, **options).fingerprint
    )


@pytest.mark.parametrize("classifier", ["vote", "wvrn"])
def test_the_order_of_node_rows_changes_no_result(classifier):
    nodes, edges = planted_frames(degree=2)
    nodes.loc[100:, "label"] = None
    first, second = (
        gv.validate(gv.Network.from_frames(table, edges, target="label", features="x"), classifier)
        for table in (nodes, nodes.sample(frac=1, random_state=0))
    )
    assert (first.fingerprint, first.max_errors) == (second.fingerprint, second.max_errors)
    pd.testing.assert_frame_equal(first.predictions, second.predictions)


def test_the_fingerprint_sees_every_input():
    edge, columns = [(0, 1, 2.0, "A")], {"x": [1, 2, 3], "s": [True, True, False], "q": [0.5] * 3}
    variants = [{}, {"weight": "weight"}, {"relationship": "type"}, {"direction": "out"}, {"features": "x"}]
    variants += [{"cohort": "x"}, {"scope": "s"}, {"working_probability": "q"}, {"classes": ["a", "b"]}, {"time": "x"}]
    prints = [network_of(["a", "b", None], edge, columns, **options).fingerprint for options in variants]
    prints.append(network_of(["b", "a", None], edge).fingerprint)
    assert len(set(prints)) == len(prints)


def test_a_view_hides_classes_and_the_class_list():
    network = network_of(["a", "b", "c", None])
    view = network.view(np.array([True, False, True, False]))
    assert (view.classes, view.codes.tolist()) == (("a", "c"), [0, -1, 1, -1])
    assert network_of(["a", None], classes=["b", "a"]).view().classes == ("a", "b")
    with pytest.raises(ValueError, match="read-only"):
        view.codes[0] = 1


@pytest.mark.parametrize(
    ("labels", "options", "classes", "codes"),
    [
        ([1.0, np.nan, 0.0], {}, (0, 1), [1, -1, 0]),
        ([True, None, False], {"classes": ["TRUE", "false"]}, (False, True), [1, -1, 0]),
        ([1, "?", -1, 2], {"unknown": ["?", "-1"], "classes": ["1", "2", "3"]}, (1, 2, 3), [0, -1, -1, 1]),
        (["1", "", "a"], {}, ("1", "a"), [0, -1, 1]),
    ],
)
def test_classes_keep_their_type(labels, options, classes, codes):
    network = network_of(labels, **options)
    assert (repr(network.classes), network.codes.tolist()) == (repr(classes), codes)


def test_lookalike_classes_get_a_warning(caplog):
    assert len(network_of(["fraud", "Fraud ", "ok"]).classes) == 3
    assert "differ only in case" in caplog.text


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([1, None, 2.5], "number"),
        ([True, None, False], "number"),
        ([datetime.date(2020, 1, 1), None, datetime.date(2021, 1, 1)], "number"),
        (["New York", None, "New York"], "category"),
        (["red fox", None, "red hen"], "tokens"),
        ([[1, 2], None, [3]], "tokens"),
        ([[0.5, 1.0], None, [1.5, 2.0]], "vector"),
    ],
)
def test_features_keep_their_kind_and_gaps(values, kind):
    attribute = network_of(list("aba"), (), {"f": pd.Series(values, dtype=object)}, features="f").attributes["f"]
    gap = attribute.of(np.array([1])).values
    assert attribute.kind == kind
    assert {"category": lambda: gap[0] == -1, "tokens": lambda: gap.nnz == 0}.get(kind, lambda: np.isnan(gap).all())()


@pytest.mark.parametrize("value", [2020, "2020", 1577836800, 1577836800000, "2020-01-01", "2020-01-01T01:00+01:00"])
def test_times_in_every_form(value):
    time = network_of(["a", "b"], (), {"t": pd.Series([value, None], dtype=object)}, time="t").time
    assert time[0] == np.datetime64("2020-01-01") and np.isnat(time[1])


@pytest.mark.parametrize(
    ("labels", "edges", "columns", "options", "message"),
    [
        ([1, "1"], (), {}, {}, "all strings, all integers"),
        ([1, True], (), {}, {}, "all strings, all integers"),
        ([0.5, 1], (), {}, {}, "all strings, all integers"),
        (list(range(1001)), (), {}, {}, "limit is 1,000"),
        (["a", "b"], (), {}, {"classes": ["a", "c"]}, "`b`, which --class does not declare"),
        (["a", "b"], (), {"id": [1, 1]}, {}, "not unique"),
        (["a", "b"], (), {"id": [1, None]}, {}, "1 of 2 nodes have no `id`"),
        (["a", "b"], (), {"id": [1, 1.5]}, {}, "strings or 64-bit integers"),
        (["a", "b"], [(0, 7, 1, "A")], {}, {}, "no node's key"),
        (["a", "b"], [(0, 1, -1, "A")], {}, {"weight": "weight"}, "--default-weight"),
        (["a", "b"], [(0, 1, np.inf, "A")], {}, {"weight": "weight"}, "--default-weight"),
        (["a", "b"], (), {"size": [1, 2]}, {"features": "siz"}, "Did you mean `size`"),
        (["a", "b"], (), {}, {"features": "label"}, "is the target"),
        (["a", "b"], (), {"gv_label_predicted": [1, 2]}, {"features": "gv_label_predicted"}, "graphval writes"),
        (["a", "b"], (), {"f": [1, "x"]}, {"features": "f"}, "mixes types"),
        (["a", "b"], (), {"s": ["yes", "no"]}, {"scope": "s"}, "boolean"),
        (["a", None], (), {"q": [0.5, 0]}, {"working_probability": "q"}, "contradicts"),
        (["a", None], (), {"q": [0.5, None]}, {"working_probability": "q"}, "between 0 and 1"),
        (["a", "b"], (), {"t": ["01/02/2024", "x"]}, {"time": "t"}, "not a time"),
    ],
)
def test_bad_data_names_its_cause(labels, edges, columns, options, message):
    with pytest.raises(gv.InputError, match=message):
        network_of(labels, edges, columns, **options)


def test_keys_of_both_types_stay_apart():
    nodes = pd.DataFrame({"id": ["1", 1, "007", 2**62 + 1], "label": ["a", "b", None, None]})
    network = gv.Network.from_frames(nodes, pd.DataFrame({"source": [1], "target": ["007"]}), target="label")
    assert network.keys.tolist() == [1, 2**62 + 1, "007", "1"]
    assert gv.classify(network, "vote").predictions.loc["007", "predicted"] == "b"


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import graphval as gv; gv.validate, gv.evaluate, gv.Network, gv.draw_audit", {"neo4j", "typer"}),
        ("import graphval.cli.main", {"neo4j", "numpy", "pandas", "numba", "sklearn", "scipy", "jinja2", "matplotlib"}),
    ],
)
def test_layers_import_only_what_they_need(code, absent):
    done = subprocess.run(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], capture_output=True, check=True
    )
    assert not absent & set(done.stdout.decode().split())
