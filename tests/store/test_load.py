"""`load` on a real Neo4j."""

import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import graphval as gv
from graphval.store.lease import LoadLease
from graphval.store.load import nodes as load_nodes, replace as load_replace
from graphval.store.load.batches import schedule
from graphval.store.load.run import load
from graphval.store.queries import quote
from simulations.networks import shared

NODES = "id,label,age\n1,a,30\n2,,40\n3,b,\n"
EDGES = "source,target,weight\n1,2,1\n1,2,2\n3,3,\n"
LINKS = [(1, 2, 1), (1, 2, 2), (3, 3, None)]


@pytest.fixture
def put(db, tmp_path):
    """Load nodes and edges given as text."""

    def run(nodes=NODES, edges=EDGES, **options):
        paths = [text and tmp_path / name for text, name in ((nodes, "nodes.csv"), (edges, "edges.csv"))]
        for path, text in zip(paths, (nodes, edges), strict=True):
            if path:
                path.write_text(text)
        return load(db, *paths, **{"node_label": "N", "relationship": "R", **options})

    return run


def nodes(db, label="N"):
    found = db.read(f"MATCH (n:{quote(label)}) RETURN properties(n) AS n ORDER BY n.id")
    return [{name: value for name, value in row["n"].items() if not name.startswith("gv_")} for row in found]


def links(db):
    found = db.read("MATCH (a)-[r]->(b) RETURN a.id AS a, b.id AS b, r.weight AS w ORDER BY a, b, w")
    return [tuple(row.values()) for row in found]


def everything(db):
    queries = ("MATCH (n) RETURN labels(n), properties(n)", "MATCH ()-[r]->() RETURN properties(r)", "SHOW CONSTRAINTS")
    return [sorted(map(str, db.read(text))) for text in queries]


def test_every_row_is_stored_and_a_repeat_does_nothing(db, put):
    report = put()
    assert (report.status, report.nodes_created, report.links_created) == ("loaded", 3, 3)
    assert nodes(db) == [{"id": 1, "label": "a", "age": 30}, {"id": 2, "age": 40}, {"id": 3, "label": "b"}]
    assert links(db) == LINKS
    assert ["N"] in [row["labelsOrTypes"] for row in db.read("SHOW UNIQUENESS CONSTRAINTS")]
    before = everything(db)
    assert put(NODES.replace(",", ";"), EDGES.replace("\n", "\r\n")).status == "unchanged"
    assert everything(db) == before


def test_a_repeat_restores_only_what_was_deleted(db, put):
    put()
    db.write("MATCH (n:N {id: 3}) DETACH DELETE n")
    db.write("MATCH ()-[r {weight: 2}]->() DELETE r")
    db.write("MATCH (n:N {id: 1}) SET n.label = 'edited'")
    report = put()
    assert (report.nodes_created, report.links_created, links(db)) == (1, 2, LINKS)
    assert nodes(db)[0]["label"] == "edited"


def test_keys_stay_as_typed_and_match_across_loads(db, put):
    put("id\n007\n7\n", "source,target\n7,7\n")
    put("id\n7\n8\n", "source,target\n8,7\n")
    assert nodes(db) == [{"id": "007"}, {"id": "7"}, {"id": "8"}]
    assert links(db) == [("7", "7", None), ("8", "7", None)]


def test_links_to_unknown_nodes_are_refused_skipped_or_given_nodes(db, put):
    edges = EDGES + "1,9,5\n"
    with pytest.raises(gv.InputError, match=r"line 5: 1 of 4 links.*`9`"):
        put(edges=edges)
    assert everything(db) == [[], [], []]
    assert (put(edges=edges, unknown_nodes="skip").links_skipped, links(db)) == (1, LINKS)
    report = put(edges=edges, unknown_nodes="create")
    assert (report.nodes_created, report.links_created, nodes(db)[-1]) == (1, 1, {"id": 9})


def test_a_second_node_file_updates_and_adds(db, put, caplog):
    put()
    report = put("id,label\n1,\n2,b\n3,c\n4,a\n")
    assert (report.nodes_created, report.nodes_updated, links(db)) == (1, 2, LINKS)
    assert [node["label"] for node in nodes(db)] == ["a", "b", "c", "a"]
    assert "1 :N node(s) keep a value" in caplog.text
    assert (put().nodes_updated, nodes(db)[2]["label"]) == (1, "b")


def test_a_second_edge_file_never_doubles_links_unasked(db, put):
    put()
    assert put(None, "source,target\n2,3\n").links_created == 1
    before = everything(db)
    with pytest.raises(gv.InputError, match="--append"):
        put("id,label\n1,z\n", EDGES + "3,1,1\n")
    assert everything(db) == before
    assert [put(None, "source,target\n1,2\n", append=True).links_created for _ in range(2)] == [1, 0]


def test_replace_deletes_only_what_loads_created(db, put, monkeypatch):
    monkeypatch.setattr(load_replace, "_BATCH", 2)
    put()
    put(edges=None, node_label="Other")
    db.write("CREATE (:N {id: 50})-[:R]->(:Mine {id: 51})")
    report = put("id\n1\n8\n", "source,target\n8,50\n", replace=True, add_to_existing=True)
    assert (report.nodes_deleted, report.links_deleted) == (3, 3)
    assert (nodes(db), links(db)) == ([{"id": 1}, {"id": 8}, {"id": 50}], [(8, 50, None), (50, 51, None)])
    assert len(nodes(db, "Other")) == 3


def test_replace_with_edges_alone_keeps_the_nodes_of_a_node_file(db, put):
    put()
    before = nodes(db)
    put(None, "source,target\n1,2\n", replace=True)
    assert (nodes(db), links(db)) == (before, [(1, 2, None)])


def test_replace_can_change_the_key(db, put):
    put()
    with pytest.raises(gv.InputError, match="the key `id`"):
        put("id,name\n1,x\n1,y\n", None, key="name")
    assert put("id,name\n1,x\n1,y\n", None, key="name", replace=True).nodes_created == 2


@pytest.mark.parametrize(
    ("change", "edges", "message"),
    [
        ("MATCH (a:N {id: 1}), (b:N {id: 2}) CREATE (a)-[:R]->(b)", EDGES, "other links"),
        ("MATCH (a:N {id: 1}) CREATE (a)<-[:OWNS]-(:Mine)", EDGES, "`OWNS`"),
        ("CREATE (:N {id: 9})", EDGES, "--add-to-existing"),
        ("MATCH (n:GraphvalLoad) SET n.format = 2", EDGES, "newer graphval"),
        ("RETURN 1", EDGES + "1,9,1\n", "unknown node"),
        ("RETURN 1", EDGES + '1,"2\n', "quote"),
    ],
)
def test_a_refused_replace_changes_nothing(db, put, change, edges, message):
    put()
    db.write(change)
    before = everything(db)
    with pytest.raises(gv.InputError, match=message):
        put(edges=edges, replace=True)
    assert everything(db) == before


@pytest.mark.parametrize("older", [False, True])
def test_replace_deletes_what_people_added_only_when_told_to(db, put, older):
    put()
    put("id,town\n1,Rome\n", None)
    files = "id,label,age,town\n1,a,31,Rome\n2,,41,\n3,b,,\n", EDGES
    if older:
        db.write("MATCH (n) REMOVE n.gv_columns, n.columns, n.filled")
    db.write("MATCH (n:N {id: 2}) SET n.label = 'b', n.answer = 'b', n:Checked, n.gv_label_run = 'r', n:gv_label_a")
    db.write("MATCH (:N {id: 1})-[r]->() SET r.note = 'seen'")
    before = everything(db)
    with pytest.raises(gv.InputError, match="--discard-added") as refusal:
        put(*files, replace=True)
    named = re.findall(r"(\S+) on (\d+)", str(refusal.value))
    assert sorted(named) == [(":Checked", "1"), ("`answer`", "1"), ("`label`", "1"), ("`note`", "2")]
    with pytest.raises(gv.InputError, match=r"loaded: `note` on 2 :R link"):
        put(None, replace=True)
    assert everything(db) == before

    put(None, replace=True, discard_added=True)
    db.write("MATCH (n:Checked) REMOVE n:Checked")
    assert put("id,label,age,town,answer\n1,a,31,Rome,\n2,b,41,,b\n3,b,,,\n", replace=True).nodes_deleted == 3
    assert put("id\n1\n2\n3\n", replace=True).nodes_deleted == 3  # what a load set may go


def test_replace_protects_a_load_of_format_1(db):
    stored = Path(__file__).parents[1] / "formats" / "1"
    for label, rows in json.loads((stored / "graph.json").read_text())["nodes"].items():
        db.write(f"UNWIND $rows AS row CREATE (n:{label}) SET n = row", rows=rows)
    files = stored / "files" / "nodes.csv", stored / "files" / "edges.csv"
    db.write("MATCH (n:Paper {id: 4}) SET n.label = 'red'")
    with pytest.raises(gv.InputError, match=r"loaded: `label` on 1 node\(s\) \(or loaded by an older[^;]*$"):
        load(db, *files, node_label="Paper", replace=True)
    db.write("MATCH (n:Paper {id: 4}) REMOVE n.label")
    assert load(db, *files, node_label="Paper", replace=True).nodes_deleted == 120


def test_ends_find_nodes_by_admin_ids_or_with_a_point_that_pandas_added(db, put):
    put(":ID,id:long\n0,1\n1,2\n2,0\n", ":START_ID,:END_ID\n0,1\n")
    put(None, ":START_ID,:END_ID\n1,2\n")
    put(None, "source,target\n0.0,1.0\n")
    assert (len(nodes(db)), links(db)) == (3, [(0, 1, None), (1, 2, None), (2, 0, None)])
    with pytest.raises(gv.InputError, match=r"`7`.*give --unknown-nodes skip"):
        put(None, ":START_ID,:END_ID\n0,0\n0,7\n")


def test_no_report_overwrites_a_loaded_file(db, put, cli, tmp_path):
    put()
    assert cli("classify", "--node-label", "N", "--target", "label", "--classifier", "vote", "--write").exit_code == 0
    refused = cli("report", "latest", "--out", tmp_path / "nodes.csv")
    assert (refused.exit_code, (tmp_path / "nodes.csv").read_text()) == (2, NODES)
    assert "Will not overwrite" in refused.stderr


def test_a_users_own_nodes_need_a_flag_and_keep_their_values(db, put):
    db.write("CREATE INDEX mine FOR (n:N) ON n.id")
    db.write("CREATE (:N {id: 1, label: 'mine'})")
    before = everything(db)
    with pytest.raises(gv.InputError, match="--add-to-existing"):
        put()
    assert everything(db) == before
    put(add_to_existing=True)
    assert (nodes(db)[0], links(db)) == ({"id": 1, "label": "mine", "age": 30}, LINKS)


def test_awkward_names_and_typed_frames_are_stored_as_they_are(db):
    label, name, time_ = "A `b` \\u0060", "x}) //`", pd.Timestamp("2024-03-31 12:00", tz="Europe/Paris")
    frame = pd.DataFrame({name: ["1", "2"], "v": [[0.5, 1.0], None], "t": [time_, None]})
    edges = pd.DataFrame({"source": [1], "target": [2], name: [True]})
    load(db, frame, edges, node_label=label, relationship=name, key=name)
    (row,) = db.read("MATCH (a)-[r]->(b) RETURN labels(a) AS l, type(r) AS t, properties(a) AS a, r[$n] AS r", n=name)
    assert (row["l"], row["t"], row["r"], row["a"][name], row["a"]["v"]) == ([label], name, True, "1", [0.5, 1.0])
    assert row["a"]["t"].to_native() == time_


def test_neo4j_admin_files_make_a_network_of_two_node_labels(db):
    load(db, shared("files", "industry.csv"), node_label="Industry")
    load(db, shared("files", "stock.csv"), shared("files", "stock_industry.csv"), node_label="Stock")
    counts = db.read("MATCH (:Stock)-[:industry_of]->(i:Industry) RETURN count(*) AS n, count(DISTINCT i.name) AS i")
    assert counts == [{"n": 2908, "i": 49}]
    with pytest.raises(gv.InputError, match="other links"):
        load(db, shared("files", "industry.csv"), node_label="Industry", replace=True)


def test_each_type_in_a_file_becomes_a_relationship_type(db, put):
    put(None, ":START_ID,:END_ID,:TYPE\n1,2,A\n1,2,B\n2,1,A\n", relationship=None)
    counts = db.read("MATCH ()-[r]->() RETURN type(r) AS t, count(*) AS n ORDER BY t")
    assert counts == [{"t": "A", "n": 2}, {"t": "B", "n": 1}]


def test_loads_at_once_do_not_duplicate(db, monkeypatch):
    monkeypatch.setattr(load_nodes, "_BATCH_ROWS", 200)
    made = gv.generate(nodes=400)
    with ThreadPoolExecutor(3) as pool:
        reports = list(pool.map(lambda _: load(db, made.nodes, made.edges, node_label="N"), range(3)))
    assert sorted(report.status for report in reports) == ["loaded", "unchanged", "unchanged"]
    assert [link[:2] for link in links(db)] == sorted(made.edges.itertuples(index=False, name=None))


def test_a_killed_load_resumes(db, tmp_path):
    made = gv.generate(nodes=1000)
    files = made.write(tmp_path)
    small_batches = "import graphval.store.load.nodes as n, graphval.cli.main as m; n._BATCH_ROWS = 10; m.app()"
    arguments = ["load", files["nodes"], files["edges"], "--node-label", "N"]
    with subprocess.Popen([sys.executable, "-c", small_batches, *arguments]) as process:
        while process.poll() is None and not links(db):
            time.sleep(0.02)
        process.kill()
    report = load(db, files["nodes"], files["edges"], node_label="N")
    assert (report.nodes_created, 0 < report.links_created < 5000) == (0, True)
    assert [link[:2] for link in links(db)] == sorted(made.edges.itertuples(index=False, name=None))


def test_the_command_says_what_it_understood(db, cli):
    files = shared("data", "cora", "nodes.csv.gz"), shared("data", "cora", "edges.csv.gz")
    assert "words: tokens" in cli("load", *files, "--dry-run").stdout
    assert cli("load", *files).exit_code == 2
    assert everything(db) == [[], [], []]
    report = json.loads(cli("load", *files, "--node-label", "Paper", "--relationship", "CITES", "--json").stdout)
    assert (report["nodes"], report["links"], report["key_type"]) == (2708, 5429, "integer")
    assert report["node_table"]["columns"] == {"label": "text", "words": "tokens"}
    assert "Created 2,708 nodes and 5,429 links" in cli("load", "--edges", files[1], "--node-label", "Bare").stdout


def test_a_load_that_lost_its_turn_commits_nothing(db):
    with pytest.raises(gv.DatabaseError, match="took over the loading"), LoadLease(db) as lease:
        db.write("MATCH (lease:GraphvalLease) SET lease.owner = 'another'")
        lease.write("CREATE (:N)")
    assert nodes(db) == []


def test_batches_hold_every_row_once_and_mostly_share_no_node_with_the_next():
    source, target = gv.generate(nodes=4000).edges.to_numpy().T
    order = schedule(np.arange(len(source)), source, target, 50)
    assert sorted(order[order >= 0]) == list(range(len(source)))
    touched = [{*source[rows[rows >= 0]], *target[rows[rows >= 0]]} for rows in order.reshape(-1, 50)]
    assert np.mean([not first & second for first, second in pairwise(touched)]) > 0.85
