"""What `load` understands of files, with no database."""

import datetime

import networkx as nx
import pandas as pd
import pytest

from graphval.base.errors import InputError
from graphval.files.dataset import read_dataset
from graphval.files.sources import Reading
from graphval.network.attributes import read_attribute
from graphval.store.load.run import load
from simulations.networks import shared


@pytest.fixture
def read(tmp_path):
    """The columns understood from nodes and edges, each text or a DataFrame."""

    def run(nodes=None, edges=None, suffix="csv", **options):
        sources = []
        for name, source in (("nodes", nodes), ("edges", edges)):
            sources.append(tmp_path / f"{name}.{suffix}" if isinstance(source, str) else source)
            if isinstance(source, str):
                sources[-1].write_text(source, encoding="utf-8")
        data, found = read_dataset(*sources, Reading(**options), needs_types=False), {}
        for table in filter(None, (data.nodes, data.edges)):
            found |= {name: column.to_pylist() for name, column in table.properties.items()}
        if data.nodes:
            found["keys"] = data.nodes.keys.to_pylist()
        if data.edges:
            found["ends"] = list(zip(*(end.to_pylist() for end in data.edges.ends), strict=True))
        return found

    return run


def column(cells, separator="\t"):
    return f"id{separator}x\n" + "".join(f"{row}{separator}{cell}\n" for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-2", ""], [1, -2, None]),
        (["1", "2.5", "1e-3"], [1.0, 2.5, 0.001]),
        (["1,5", "1.234,5", "1\xa0000"], [1.5, 1234.5, 1000.0]),
        (["1,234.5", "2"], [1234.5, 2.0]),
        (["TRUE", "false"], [True, False]),
        (["1", "NA"], [1, None]),
        (["1 5 9", "2 4", "3", ""], [["1", "5", "9"], ["2", "4"], ["3"], None]),
        (["0.5 1", "2 -3e-2"], [[0.5, 1.0], [2.0, -0.03]]),
        (["0,5 1,25", "2 3,5"], [[0.5, 1.25], [2.0, 3.5]]),
        (["-0", "1e5", "0.5"], [-0.0, 1e5, 0.5]),
        (["[1, 0]", "[0, 1]", "[]"], [[1, 0], [0, 1], None]),
        (["['a b', 'c']", '["d"]'], [["a b", "c"], ["d"]]),
        (["a;b", "c"], [["a", "b"], ["c"]]),
    ],
)
def test_cells_become_typed_values(read, cells, values):
    assert repr(read(column(cells))["x"]) == repr(values)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["+4412", "+4413"],
        ["1e5", "2e3"],
        ["9" * 20, "1"],
        ["NA", "null", "EU"],
        ["NA", "None"],
        ["Ann Lee", "Bo Ray"],
        ["Lee, Ann", "Ray, Bo"],
        ["020 7946 0958", "020 7946 0959"],
        ["[deleted]", "[removed]"],
        ["2024-03-31", "2024-04-01"],
    ],
)
def test_codes_and_words_stay_as_typed(read, cells):
    assert read(column(cells))["x"] == cells


def test_lists_reach_the_classifiers_as_tokens_or_vectors(read):
    kinds = [read_attribute(pd.Series(read(column(cells))["x"])).kind for cells in (["1 2", "3"], ["1 2", "3 4"])]
    assert kinds == ["tokens", "vector"]


@pytest.mark.parametrize(("cell", "point", "comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)])
def test_a_doubtful_number_needs_an_option_or_another_column(read, cell, point, comma):
    with pytest.raises(InputError, match=r"line 2.*--decimal"):
        read(column([cell], ";"))
    assert [read(column([cell], ";"), decimal=mark)["x"] for mark in ".,"] == [[point], [comma]]
    assert read(f"id;x;y\n1;{cell};0,5\n")["x"] == [comma]


def test_types_can_be_declared(read):
    assert read(column(["1", "2"]), column_type={"x": "tokens"})["x"] == [["1"], ["2"]]
    assert read(column(["1.10", "1.1"]), column_type={"X": "text"})["x"] == ["1.10", "1.1"]
    found = read("p:ID(P),n:int,s:string,t:string[],v:float[],z:IGNORE\n1,007,12,a b;c,1;2,x\n")
    assert found == {"keys": ["1"], "p": [1], "n": [7], "s": ["12"], "t": [["a b", "c"]], "v": [[1, 2]]}


@pytest.mark.parametrize(
    ("cells", "warning"),
    [
        (["Fraud", "fraud"], "differ only in case"),
        (["fraud ", "fraud"], "surrounding space"),
        (["caf\u00e9", "cafe\u0301"], "Unicode spellings"),
        (["1", "n/a"], "read as empty"),
        (["1", "2", "about 3"], "line 4: `x` is mostly numbers"),
        (["$1", "$2"], "unit"),
        (["01/02/2024"], "2024-03-31"),
    ],
)
def test_doubtful_cells_are_warned_of(read, caplog, cells, warning):
    read(column(cells))
    assert warning in caplog.text


@pytest.mark.parametrize(
    "edges",
    [
        "1,2\n2,3\n",
        "1;2\n2;3\n",
        "  1   2\n  2   3\n",
        "# Directed graph, 3 nodes\n# FromNodeId\tToNodeId\n1\t2\n#end\n2\t3\n",
        "% sym\n" * 300 + "1 2\n2 3\n",
        "#source target\n1 2\n2 3\n",
        "Links of 2024\n\nTarget,Source\n2,1\n3,2\n",
        ":START_ID,:END_ID\n1,2\n2,3\n",
        "paper,reference\n1,2\n2,3\n",
    ],
)
def test_every_form_of_edge_list_gives_the_same_links(read, edges):
    assert read(None, edges) == {"ends": [("1", "2"), ("2", "3")]}


def test_a_first_row_of_names_is_a_link_only_when_it_is_known_to_be(read):
    assert read(None, "#a,#b\n#b,#c\n")["ends"] == [("#a", "#b"), ("#b", "#c")]
    assert read("id\nu\nv\n", "u,v\n")["ends"] == [("u", "v")]
    doubtful = "ann,bob\ncy,di\n"
    with pytest.raises(InputError, match="--edge-columns"):
        read(None, doubtful)
    assert len(read(None, doubtful, edge_columns=["source", "target"])["ends"]) == 2
    assert read(None, doubtful, source_column="Bob", target_column="ann")["ends"] == [("di", "cy")]


def test_node_files_with_titles_gephi_headers_or_no_header(read):
    expected = {"keys": ["1", "2"], "label": ["a", "b"]}
    assert read("Export of id list\nId,Label,\n1,a,\n2,b,\n") == expected
    assert read("1 a\n2 b\n") == read("a,1\nb,2\n", node_columns=["label", "id"]) == expected
    assert read("id\nAnn Lee\nBo Ray\n") == {"keys": ["Ann Lee", "Bo Ray"]}


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("id,x\n1,a\n1,b\n", "line 3: the key `1`"),
        ("id,x\n1,a\n,b\n", "line 3: `id` is empty"),
        ("id,x\n1,a\n2\n", "line 3, has 1 cell"),
        ("id,x\n1,2,5\n2,3,5\n", "line 2, has 3 cell"),
        ("id,x\n1,2\nTotal,2\n", "totals"),
        ("id,x\n1,a\nid,x\n", "repeats the header"),
        ("id,label,label\n1,a,b\n", "two columns"),
        ("ids,x\n1,a\n", "Did you mean `ids`"),
        ("id,x\n", "no rows"),
        ("id,x:int\n1,a\n", "line 2: `a` in `x` is not"),
        pytest.param("id\n" + "k" * 2001, "limit for a key", id="long key"),
        (pd.DataFrame({"id": [1.5]}), "64-bit integers"),
        (pd.DataFrame({"id": [1], "x": [{"a": 1}]}), "cannot be stored"),
        (pd.DataFrame({"id": [1], "x": [[1, None]]}), "no gaps"),
    ],
)
def test_bad_nodes_are_refused_with_the_cause(read, nodes, message):
    with pytest.raises(InputError, match=message):
        read(nodes)


def test_parquet_and_frames_keep_their_types(read, tmp_path):
    day = datetime.date(2024, 3, 31)
    columns = {"c": pd.Categorical(["1", ""]), "x": [0.5, float("nan")], "v": [[1.0], None], "d": [day, None]}
    frame = pd.DataFrame(columns, pd.Index([1, 2], name="id"))
    frame.to_parquet(tmp_path / "n.parquet")
    expected = {"keys": ["1", "2"], "c": ["1", None], "x": [0.5, None], "v": [[1.0], None], "d": [day, None]}
    assert read(frame) == read(tmp_path / "n.parquet") == expected


@pytest.mark.parametrize("suffix", ["graphml", "gexf", "gml"])
def test_graph_files_keep_repeated_edges(read, suffix):
    graph = nx.MultiGraph()
    graph.add_nodes_from([("a", {"topic": "x", "name": "A"}), ("b", {"name": "B"})])
    graph.add_edges_from([("a", "b", {"weight": 1.5}), ("a", "b", {"weight": 2.5}), ("b", "b", {"weight": 1.0})])
    found = read("\n".join(getattr(nx, f"generate_{suffix}")(graph)), suffix=suffix, key="name")
    assert (found["keys"], found["topic"]) == (["A", "B"], ["x", None])
    assert (found["ends"], found["weight"]) == ([("A", "B"), ("A", "B"), ("B", "B")], [1.5, 2.5, 1.0])


def test_graphml_keeps_defaults_directions_and_unknown_ends(read):
    key = '<key id="k" for="node" attr.name="n" attr.type="int"><default>3</default></key>'
    body = '<node id="a"/><node id="b"/>' + '<edge id="e" source="b" target="a"/>' * 2 + '<edge source="b" target="z"/>'
    found = read(f'<graphml>{key}<graph edgedefault="undirected">{body}</graph></graphml>', suffix="graphml")
    assert found == {"keys": ["a", "b"], "n": [3, 3], "ends": [("b", "a"), ("b", "a"), ("b", "z")]}


@pytest.mark.parametrize(
    ("text", "suffix", "message"),
    [
        ('<!DOCTYPE g [<!ENTITY a "aa">]><graphml>&a;</graphml>', "graphml", "entities"),
        ('<graphml><graph><node id="a"/><node id="a"/></graph></graphml>', "graphml", "earlier row"),
        ("<graphml><graph>", "graphml", "Cannot read"),
        ("<graphml><graph/><graph/></graphml>", "graphml", "2 graphs"),
        ("graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "gml", "undefined target"),
    ],
)
def test_bad_graph_files_are_refused(read, text, suffix, message):
    with pytest.raises(InputError, match=message):
        read(text, suffix=suffix)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("names", "options", "nodes", "links"),
    [
        ("files/PTBR_target.csv files/PTBR_edges.csv", {"key": "new_id"}, 1912, 31_299),
        ("files/air-routes-small-latest.graphml", {}, 47, 1390),
        ("files/polblogs.gml", {}, 1490, 19_090),
        ("files/texas.content files/texas.cites", {}, 187, 328),
        ("data/citeseer/nodes.csv.gz data/citeseer/edges.csv.gz", {}, 3312, 4715),
    ],
)
def test_public_files_are_read_whole(names, options, nodes, links):
    report = load(None, *map(shared, names.split()), node_label="N", dry_run=True, **options)
    assert (report.nodes, report.links) == (nodes, links)


def test_linqs_files_give_the_published_network(read):
    found = read(shared("files", "texas.content"), shared("files", "texas.cites"))
    clean = read(shared("data", "webkb-texas", "nodes.csv.gz"), shared("data", "webkb-texas", "edges.csv.gz"))
    assert sorted(found["ends"]) == sorted(clean["ends"])
    words = [[str(word) for word, used in enumerate(vector) if used] for vector in found["features"]]
    assert sorted(zip(found["keys"], found["label"], words, strict=True)) == sorted(
        zip(clean["keys"], clean["label"], clean["words"], strict=True)
    )


def test_links_to_another_column_suggest_it():
    with pytest.raises(InputError, match="try --key new_id"):
        load(None, shared("files", "PTBR_target.csv"), shared("files", "PTBR_edges.csv"), node_label="N", dry_run=True)


def test_edges_may_be_none(read):
    for edges in ("source,target\n", "source,target,weight", pd.DataFrame({"source": [], "target": []})):
        assert read("id\n1\n", edges)["ends"] == []
