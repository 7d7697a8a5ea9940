import json
from urllib.parse import parse_qs, urlsplit

import pytest

import graphval as gv
from graphval.base.credentials import Credentials
from graphval.workflows.browser import link
from simulations.graphs import as_json, papers, put, put_papers, state
from tests.chromium import chromium_page

CLASSES = ("<script>a.b", "'}) DETACH DELETE n //")
NASTY = gv.Task(
    node_label="A & B #1`) DETACH DELETE n //",
    target="=1+1 100%; '\"",
    key="$x$\n{{ key }}\\u0060",
    relationship=["R`]-() &cmd=play"],
    cohort="co#hort",
)


@pytest.fixture
def database(db):
    with gv.connect() as opened:
        yield opened


@pytest.fixture
def result(db, database):
    """A written run, on a task whose every name is awkward."""
    nodes, edges, _ = papers(classes=CLASSES)
    nodes = nodes.assign(group=nodes.index % 2)
    names = {"id": NASTY.key, "label": NASTY.target, "group": NASTY.cohort}
    put(db, nodes.rename(columns=names), edges, NASTY.node_label, NASTY.relationship[0], NASTY.key)
    made = gv.validate(database.snapshot(NASTY), "wvrn", positive=CLASSES[0])
    database.write(made, add_labels=True)
    return made


def fields(address):
    return {name: value for name, (value,) in parse_qs(urlsplit(address).query).items()}


def answers(db, browsing):
    """Each query's rows, run as its link carries it."""
    return {query.name: db.read(fields(query.link)["arg"]) for query in browsing.queries}


def test_every_query_answers_rightly_whatever_the_names(db, database, result):
    audit = gv.draw_audit(result, size=20, seed=0)
    database.write_audit(audit)
    before, browsing, predictions = state(db), database.browse(NASTY), result.predictions
    rows = answers(db, browsing)

    (run,) = rows["latest_runs"]
    assert (run["run"], run["outcome"], run["max_errors"]) == (result.run_id, "guaranteed", result.max_errors)
    assert 0 <= run["max_percent_wrong"] - 100 * result.max_error_rate < 0.01
    assert [row["confidence"] for row in rows["least_confident"]] == sorted(predictions["confidence"])[:50]
    (shown,) = rows["neighbours"]
    key = shown["prediction"][NASTY.key]
    assert predictions["probability"][key] == predictions["probability"].max()
    network = result.network
    linked = network.links.matrix[[list(network.keys).index(key)]].indices
    assert {path.end_node[NASTY.key] for path in shown["neighbours"]} == set(network.keys[linked])
    assert {str(row["cohort"]): row["predicted"] for row in rows["cohorts"]} == {
        row["cohort"]: row["working"] for row in result.cohorts
    }
    assert rows["open_audit"] == [{"audit": audit.audit_id, "key": key} for key in sorted(audit.sheet["key"])]

    for query in browsing.queries:
        assert not set("&#") & set(fields(query.link)["arg"]) and db.credentials.password not in query.link
        assert repr(db.read(query.text)) == repr(rows[query.name])
    assert state(db) == before
    database.write_audit(audit.close(dict.fromkeys(audit.sheet["key"], CLASSES[0])))
    assert answers(db, browsing)["open_audit"] == []


def test_runs_without_a_guarantee_show_no_ceiling(db, database, result):
    text = database.browse(NASTY).queries[0].text
    for change, outcome in (({"guaranteed": False}, "estimate only"), ({"status": "writing"}, "unfinished")):
        db.write("MATCH (run:GraphvalRun) SET run.guaranteed = true SET run += $change", change=change)
        (row,) = db.read(text)
        assert (row["outcome"], row["max_errors"], row["max_percent_wrong"]) == (outcome, None, None)


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        ({}, {"to", "from"}),
        ({"relationship": ["PAID"], "direction": "out", "weight": "amount"}, {"to"}),
        ({"relationship": ["PAID", "USES"], "direction": "in"}, {"from"}),
        ({"via": ["USES:Device"]}, {"to", "from", "sharer"}),
        ({"link_query": "RETURN 1 AS source, 2 AS target"}, {"to", "from", "device"}),
    ],
)
def test_neighbours_follow_the_tasks_links(db, database, links, expected):
    db.write(
        """CREATE (:A {id: 'from'})-[:PAID]->(n:A {id: 'it', gv_y_predicted: 1})-[:PAID {amount: 2}]->(:A {id: 'to'}),
        (n)-[:USES]->(:Device {id: 'device'})<-[:USES]-(:A {id: 'sharer'}), (:A {id: 'other', gv_y_predicted: 1})"""
    )
    text = database.browse(gv.Task(node_label="A", target="y", **links)).queries[2].text
    (row,) = db.read(text.replace("null AS wanted", "'it' AS wanted"))
    assert {path.end_node["id"] for path in row["neighbours"]} == expected


@pytest.mark.parametrize(
    ("uri", "browser"),
    [
        ("bolt://db.invalid:7687", "http://db.invalid:7474/browser/"),
        ("neo4j+s://db.invalid", "https://db.invalid:7473/browser/"),
        ("bolt://[::1]:7687", "http://[::1]:7474/browser/"),
        ("neo4j+s://abc.databases.neo4j.io", "https://browser.neo4j.io/"),
    ],
)
def test_a_configured_server_gets_its_usual_browser(uri, browser):
    address = link(Credentials(uri=uri, username="ann", password="secret", database="bank"), "RETURN 1")
    assert address.startswith(browser + "?") and "secret" not in address
    assert fields(address) == {"dbms": uri.replace("//", "//ann@"), "db": "bank", "cmd": "edit", "arg": "RETURN 1"}


def test_the_command_prints_and_saves(db, cli, server, tmp_path, monkeypatch):
    put_papers(db)
    task = ("browse", "--node-label", "Paper", "--target", "label")
    facts = as_json(cli(*task, "--json", "--browser-url", "https://b.invalid/", "--out", tmp_path / "new"))
    assert len(facts["queries"]) == 5 and all(q["link"].startswith("https://b.invalid/?") for q in facts["queries"])
    for query in facts["queries"]:
        assert (tmp_path / "new" / f"{query['name']}.cypher").read_text().startswith(f"// {query['title']}\n")
        db.read(query["text"])
    assert json.loads((tmp_path / "new" / "style.grass").read_text()) == facts["style"]

    monkeypatch.setenv("GRAPHVAL_HOME", str(server.home))  # NEO4J_URI now names the local server
    assert cli(*task).stdout.count(server.start().browser_url) == 6
    refused = cli(*task, "--browser-url", "http://ann:secret@b.invalid/")
    assert refused.exit_code == 2 and "secret" not in refused.stderr
    assert cli(*task, "--out", tmp_path / "new" / "style.grass").exit_code == 2
    assert "Did you mean `Paper`" in cli("browse", "--node-label", "Papr", "--target", "label").stderr


def open_in_browser(page, address, password):
    """Follow a link, log in if asked to, and run what it put in the editor."""
    page.goto(address)
    if password:
        page.get_by_test_id("password").fill(password)
        page.get_by_test_id("connect").click()
    page.get_by_text("You are connected as user").wait_for()
    page.get_by_test_id("editor-Run").click()


def test_links_open_in_the_real_browser_and_colour_the_prediction(db, database, server, result):
    address = server.start().browser_url
    browsing = database.browse(NASTY, browser_url=address)
    with chromium_page(allowed=address.removesuffix("browser/")) as (page, _):
        open_in_browser(page, browsing.style_link, db.credentials.password)
        for _ in range(300):  # Browser's content security policy forbids Playwright's own polling
            if "gv_" in page.evaluate("localStorage['neo4j.grass'] || ''"):
                break
            page.wait_for_timeout(100)
        open_in_browser(page, browsing.queries[2].link, None)
        page.locator("g.node").first.wait_for()
        colours = page.locator("g.node circle.b-outline").evaluate_all("all => all.map(e => e.getAttribute('fill'))")
    flagged = browsing.style[f"node.gv_{NASTY.target}_{CLASSES[0]}".replace("a.b", "a\\.b")]
    assert {flagged["color"], browsing.style[f"node.{NASTY.node_label}"]["color"]} <= set(colours)
