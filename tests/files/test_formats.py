"""Files in the shapes that other tools write."""

import gzip
import io
import json

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse

from graphval.base.errors import InputError
from graphval.files.dataset import read_dataset
from graphval.files.sources import Reading
from graphval.store.load.plan import Destination, Plan


@pytest.fixture
def read(tmp_path):
    """Each node's properties by key, and the links as (source, target, properties), as they would be stored."""

    def rows(table, count):
        columns = {name: column.to_pylist() for name, column in table.properties.items()}
        return [{name: cells[at] for name, cells in columns.items() if cells[at] is not None} for at in range(count)]

    def run(suffix, nodes=None, edges=None, **options):
        paths = [text and tmp_path / f"{name}.{suffix}" for name, text in (("nodes", nodes), ("edges", edges))]
        for path, text in zip(paths, (nodes, edges), strict=True):
            if path:
                path.write_bytes(text if isinstance(text, bytes) else text.encode())
        data = read_dataset(*paths, Reading(**options), needs_types=True)
        plan = Plan(None, data, Destination(node_label="N"))
        keys = plan.own.texts.to_pylist()
        found = dict(zip(keys, rows(data.nodes, len(keys)) if data.nodes else [{}] * len(keys), strict=True))
        if not data.edges:
            return found, []
        links = zip(plan.ends.source, plan.ends.target, rows(data.edges, len(plan.ends.source)), strict=True)
        return found, [(keys[source], keys[target], row) for source, target, row in links]

    return run


def gexf(attributes, nodes, edges=""):
    declared = "".join(f'<attribute id="{name}" title="{name}" type="{kind}"/>' for name, kind in attributes.items())
    return (
        f'<gexf xmlns="http://gexf.net/1.3"><graph><attributes class="node">{declared}</attributes>'
        f"<nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>"
    )


def node(key, caption="", /, **values):
    listed = "".join(f'<attvalue for="{name}" value="{value}"/>' for name, value in values.items())
    return f'<node id="{key}" label="{caption}"><attvalues>{listed}</attvalues></node>'


@pytest.mark.parametrize("ids", [":ID", "n:ID(P)"])
def test_admin_ends_name_the_ids_and_not_the_keys(read, ids):
    nodes = f"{ids},id:long,name\n5,6,x\n6,7,y\n7,5,z\n"
    assert read("csv", nodes, ":START_ID,:END_ID\n5,6\n")[1] == [("6", "7", {})]
    assert read("csv", nodes, ":START_ID,:END_ID\n5,6\n", key="name")[1] == [("x", "y", {})]
    assert read("csv", nodes, "source,target\n5,6\n")[1] == [("5", "6", {})]


def test_admin_lists_split_only_at_semicolons(read, caplog):
    nodes, _ = read(
        "csv", ':ID,a:string[],b:date[],c:string[],d:string[]\n1,"La Paz, BO",2024-01-02;2024-01-03,1 2,x|y\n'
    )
    assert nodes["1"] == {"a": ["La Paz, BO"], "b": ["2024-01-02", "2024-01-03"], "c": ["1 2"], "d": ["x|y"]}
    assert "d=tokens" in caplog.text


def test_admin_roles_stand_beside_columns_of_the_same_name(read):
    found = read("csv", ":ID,:LABEL,node_label\n1,A,b\n", ":START_ID,:END_ID,:TYPE,type\n1,1,PAYS,card\n")
    assert found == ({"1": {":LABEL": "A", "node_label": "b"}}, [("1", "1", {"type": "card"})])


def test_apocs_one_table_holds_nodes_and_links(read):
    text = '"_id","_labels","id","x","_start","_end","_type","x"\n"0",":A","1","a",,,,\n"1",":A","0","",,,,\n'
    nodes, links = read("csv", text + ',,,,"0","1","PAYS","2.5"\n')
    assert nodes == {"1": {"_id": 0, "_labels": ":A", "x": "a"}, "0": {"_id": 1, "_labels": ":A"}}
    assert links == [("1", "0", {"x": 2.5})]
    assert read("csv", None, text) == (nodes, [])


def test_browsers_quote_marks_and_nulls_are_no_part_of_a_class(read, caplog):
    text = 'n.id,n.kind\n1,"""spam"""\n2,null\n'
    assert read("csv", text, key="n.id")[0] == {"1": {"n.kind": "spam"}, "2": {}}
    assert read("csv", text, key="n.id", column_type={"n.kind": "text"})[0]["1"] == {"n.kind": '"spam"'}
    assert read("csv", "id,kind\n1,spam\n2,NULL\n")[0]["2"] == {"kind": "NULL"}
    assert "Browser" in caplog.text and "--unknown NULL" in caplog.text


@pytest.mark.parametrize(
    ("nodes", "edges", "keys"),
    [
        ("id\n1\n2\n", "1.0,2.0\n", ["1", "2"]),
        ("id\n1.0\n2.0\n", "1,2\n", ["1.0", "2.0"]),
        ("id\n1.0\n2.0\n1\n2\n", "1.0,2\n", ["1.0", "2"]),
        (None, "1,2.0\n2,1.0\n", ["1", "2"]),
    ],
)
def test_ends_match_keys_with_or_without_the_point_that_pandas_adds(read, nodes, edges, keys):
    assert read("csv", nodes, f"source,target\n{edges}")[1][0] == (*keys, {})


def test_gml_numbers_as_igraph_writes_them(read):
    text = 'graph [ node [ id 0 name "3e5" x NaN ] node [ id 1 x -Inf ] edge [ source 0 target 1 weight -2e-07 e1 3 ] ]'
    nodes, links = read("gml", text)
    assert (nodes, links) == ({"0": {"name": "3e5"}, "1": {"x": -np.inf}}, [("0", "1", {"weight": -2e-7, "e1": 3})])


def test_gexf_attributes_outrank_captions_and_a_missing_weight_is_one(read):
    listed = node("a", "Al", label="spam", key="k") + node("b", "Bo")
    edges = '<edge source="a" target="b" weight="3"/><edge source="b" target="a"/>'
    nodes, links = read("gexf", gexf({"label": "string", "key": "string"}, listed, edges))
    assert nodes == {"a": {"label": "spam", "caption": "Al", "key": "k"}, "b": {"caption": "Bo"}}
    assert links == [("a", "b", {"weight": 3}), ("b", "a", {"weight": 1})]


def test_every_type_of_gexf(read):
    cases = {
        **dict.fromkeys(("byte", "short", "integer", "long", "biginteger"), ("7", 7)),
        **dict.fromkeys(("float", "double", "bigdecimal"), ("0.5", 0.5)),
        **dict.fromkeys(("listbyte", "listshort", "listinteger", "listlong", "listbiginteger"), ("[1, 2]", [1, 2])),
        **dict.fromkeys(("listfloat", "listdouble", "listbigdecimal"), ("[0.5, 2.0]", [0.5, 2.0])),
        "boolean": ("true", True),
        "listboolean": ("[true, false]", ["true", "false"]),
        "liststring": ("[La Paz, 'a, b']", ["La Paz", "a, b"]),
        "listchar": ("a|b", ["a", "b"]),
    }
    texts = {"char": "c", "string": "null", "anyURI": "urn:x"}
    listed = node("a", **{kind: case[0] for kind, case in cases.items()}, **texts)
    nodes, _ = read(
        "gexf", gexf({kind: kind for kind in cases | texts}, listed + node("b", **dict.fromkeys(cases, "null")))
    )
    assert repr(nodes) == repr({"a": {kind: case[1] for kind, case in cases.items()} | texts, "b": {}})


def test_graphml_as_apoc_and_yed_write_it(read):
    keys = (
        '<key id="k" attr.name="kind" attr.type="string"><default>ham</default></key>'
        '<key id="age" for="node" attr.name="age"/><key id="n" for="node" attr.name="n" attr.type="int"/>'
        '<key id="zip" for="node" attr.name="zip" attr.type="string"/>'
        '<key id="v" for="node" attr.name="v" attr.type="double" attr.list="double"/>'
    )
    values = {"k": "spam", "age": "31", "n": "2", "zip": "123", "v": "[0.5,1.5]", "undeclared": "1.5"}
    first = "".join(f'<data key="{key}">{value}</data>' for key, value in values.items())
    group = f'<node id="a">{first}</node><node id="b"><data key="n"/></node><edge source="a" target="b"/>'
    body = f'<node id="g" yfiles.foldertype="group"><graph>{group}</graph></node>'
    nodes, links = read("graphml", f"<graphml>{keys}<graph>{body}</graph></graphml>")
    assert nodes["a"] == {"kind": "spam", "age": 31, "n": 2, "zip": "123", "v": [0.5, 1.5], "undeclared": 1.5}
    assert (list(nodes), nodes["b"], links) == (["a", "b"], {"kind": "ham"}, [("a", "b", {"kind": "ham"})])


@pytest.mark.parametrize("separator", [" ", ",", "\t", ", "])
def test_networkx_edge_lists_and_node_link_json(read, separator):
    links = [("é", "b", {"weight": np.float64(2.5), "kind": "by card"}), ("é", "b", {}), ("#c", "é", {"weight": 4})]
    graph = nx.MultiDiGraph(links)
    text = "\ufeff# made today\r\n" + "\r\n".join(nx.generate_edgelist(graph, separator))
    assert read("txt.gz", None, gzip.compress(text.encode()))[1] == links
    assert read("txt", "id,x\né,1\nb,2\n#c,3\n", text)[1] == links
    assert read("json", json.dumps(nx.node_link_data(graph))) == ({"é": {}, "b": {}, "#c": {}}, links)


def test_pajek_keeps_namesakes_directions_and_every_section(read):
    nodes, links = read("net", '% note\n*Vertices 3\n1 "Al B"\n2 "Al B"\n*Arcs\n2 1 0.5\n*Edges\n3 1\n3 1\n')
    assert nodes == {"1": {"name": "Al B"}, "2": {"name": "Al B"}, "3": {}}
    assert links == [("2", "1", {"weight": 0.5}), ("3", "1", {}), ("3", "1", {})]
    assert read("net", None, "1 2\n")[1] == [("1", "2", {})]


def test_a_symmetric_matrix_gives_each_link_once_and_every_node(read):
    scipy.io.mmwrite(file := io.BytesIO(), scipy.sparse.coo_array([[0, 2.5, 0], [2.5, 0, 0], [0, 0, 0]]))
    assert read("mtx", file.getvalue()) == ({"1": {}, "2": {}, "3": {}}, [("2", "1", {"weight": 2.5})])


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("dot", "graph { a -- b }", "Graphviz DOT"),
        ("adjlist", "1 2 3\n2 3 1\n", "adjacency list"),
        ("json", '{"type": "node"}\n{"type": "node"}\n', "other JSON"),
        ("json", '{"nodes": [{"id": 1}], "links": [{"from": 1}]}', "'source' is missing"),
        ("net", "*Vertices 2\n*Edgeslist\n1 2 2\n", "`edgeslist`"),
        ("net", "*Vertices 2\n*Edges\n1 3\n", "its 2 vertices"),
        ("net", f"*Vertices {10**12}\n", "memory"),
        ("mtx", "%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 3\n", "not square"),
        ("txt", "1 2 {}\n3\n", "not links"),
    ],
)
def test_what_is_not_read_is_named(read, suffix, text, message):
    with pytest.raises(InputError, match=message):
        read(suffix, text)
