import subprocess
import sys

import pytest

import graphval as gv

py2neo = pytest.importorskip("py2neo")

EVERYTHING = "MATCH (n) OPTIONAL MATCH (n)-[r]->(m) RETURN n, r, m"


@pytest.fixture
def graph(db):
    db.write(
        "CREATE (a:P {id: 1, topic: 7, words: ['x', 'y'], day: date('2020-01-02')}), "
        "(b:P {id: 2, topic: 8, day: date('2021-01-02')}), (c:P {id: 3, words: ['y'], day: date('2022-01-02')}), "
        "(:P {id: 4, day: date('2023-01-02')}), (a)-[:A {w: 1}]->(b), (a)-[:A {w: 1}]->(b), (c)-[:B {w: 0.5}]->(a), "
        "(b)-[:B]->(c), (a)-[:A {w: 1}]->(a), (a)-[:A {w: 1}]->(:Other {id: 2})"
    )
    credentials = db.credentials
    graph = py2neo.Graph(credentials.uri, auth=(credentials.username, credentials.password), name="neo4j")
    yield graph
    graph.service.connector.close()


def test_connect_takes_everything_from_a_graph(graph, monkeypatch):
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    monkeypatch.setenv("NEO4J_PASSWORD", "wrong")
    with gv.connect(graph) as database:
        assert len(database.snapshot(gv.Task(node_label="P", target="topic"))) == 4
        assert database._connection.credentials.database == "neo4j"
    with pytest.raises(gv.InputError, match="nothing beside it"):
        gv.connect(graph, database="other")
    with pytest.raises(gv.InputError, match="not a int"):
        gv.connect(7687)


@pytest.mark.parametrize(
    "options", [{}, {"relationship": "A", "direction": "out"}, {"weight": "w", "default_weight": 2, "time": "day"}]
)
def test_a_subgraph_gives_the_snapshots_network(graph, options):
    subgraph = graph.run(EVERYTHING).to_subgraph()
    network = gv.Network.from_subgraph(subgraph, node_label="P", target="topic", features="words", **options)
    with gv.connect(graph) as database:
        snapshot = database.snapshot(gv.Task(node_label="P", target="topic", feature="words", **options))
    assert network.fingerprint == snapshot.fingerprint
    assert network.links.count == snapshot.links.count > 0


def test_the_ends_of_bare_relationships_are_fetched(graph):
    network = gv.Network.from_subgraph(graph.run("MATCH ()-[r:B]->() RETURN r").to_subgraph(), target="topic")
    assert (network.keys.tolist(), network.classes, network.links.count) == ([1, 2, 3], (7, 8), 2)


def test_the_node_that_py2neo_repeats_counts_once(graph):
    def bound(entity, identity):
        entity.graph, entity.identity = graph, identity
        return entity

    other = bound(py2neo.Node("P", id=2), 1)
    links = [bound(py2neo.Relationship(bound(py2neo.Node("P", id=1, topic="a"), 0), "A", other), 5) for _ in range(2)]
    subgraph = py2neo.Subgraph(relationships=links)
    assert (len(subgraph.nodes), len(subgraph.relationships)) == (3, 2)
    network = gv.Network.from_subgraph(subgraph, target="topic")
    assert (len(network), network.links.count) == (2, 1)


def test_a_subgraph_needs_no_database_and_bad_ones_are_explained():
    a, b = py2neo.Node("P", id="a", topic=True), py2neo.Node("P", id="b")
    subgraph = py2neo.Relationship(a, "CITES", b)
    assert gv.Network.from_subgraph(subgraph, target="topic").links.matrix.toarray().tolist() == [[0, 1], [1, 0]]
    for given, options, message in [
        (None, {}, "returns no nodes"),
        (subgraph | py2neo.Node("P", id="a"), {}, "not unique"),
        (subgraph, {"relationship": "CITE"}, "Did you mean `CITES`"),
        (subgraph, {"node_label": "Q"}, "no node label `Q`"),
        (subgraph, {"weight": "w"}, "no relationship property `w`"),
    ]:
        with pytest.raises(gv.InputError, match=message):
            gv.Network.from_subgraph(given, target="topic", **options)


def test_graphval_works_without_py2neo(graph):
    script = """
import sys
sys.modules["py2neo"] = None  # importing it now fails
import graphval as gv, graphval.cli.main
with gv.connect() as db:
    print(len(db.snapshot(gv.Task(node_label="P", target="topic"))))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "4\n"


def test_a_subgraph_has_aggregates_and_times_too():
    a, b = (py2neo.Node("Account", id=number, label="x") for number in (1, 2))
    links = [py2neo.Relationship(a, "PAID", b, weight=3, at=2020), py2neo.Relationship(b, "PAID", a, weight=4, at=2021)]
    options = {"aggregate": "PAID.weight", "weight": "weight", "link_time": "at", "as_of": 2020}
    network = gv.Network.from_subgraph(py2neo.Subgraph([a, b], links), target="label", **options)
    assert network.attributes["PAID_out_weight_sum"].values.tolist() == [3, 0] and network.links.directed.sum() == 3
