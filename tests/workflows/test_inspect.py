import shlex

from graphval.network.task_file import read_task
from simulations.graphs import PAPER, as_json, put_papers, state
from simulations.transactions import bank, put_as_links, turn_into_nodes


def test_following_its_advice_leads_from_no_task_to_a_guarantee(db, cli):
    assert "empty" in cli("inspect").stdout
    put_papers(db)
    command = ["graphval", "inspect"]
    for _ in range(2):
        printed = cli(*command[1:]).stdout
        command = shlex.split(printed.split("Next: ")[1])
    assert "--labels random" in printed and "--labels chosen" in printed
    assert command[1] == "validate" and "at most" in cli(*command[1:]).stdout.splitlines()[0]


def test_the_counts_match_the_tables(db, cli):
    nodes, edges, _ = put_papers(db)
    db.write("CREATE (:Paper {id: 'x'})-[:OTHER]->(:Paper {id: 'y'})")
    facts = as_json(cli("inspect", *PAPER[:4], "--json"))
    pairs = edges[edges["source"] != edges["target"]].drop_duplicates().map(nodes.set_index("id")["label"].get).dropna()
    assert [row["homophily"] for row in facts["relationships"]] == [(pairs["source"] == pairs["target"]).mean(), None]
    assert (facts["labelled"], facts["working"], facts["unreachable"]) == (120, 182, 2)
    assert {row["class"]: row["labelled"] for row in facts["classes"]} == nodes["label"].value_counts().to_dict()


def test_bad_keys_and_weights_are_listed_together(db, cli):
    put_papers(db)
    db.write("CREATE (:Paper)-[:CITES {w: -1}]->(:Paper {id: 'p00001'})")
    before = state(db)
    problems = " ".join(as_json(cli("inspect", *PAPER[:4], "--weight", "w", "--json"))["problems"])
    assert "have no `id`" in problems and "not unique" in problems and "--default-weight" in problems
    assert state(db) == before


def test_a_task_with_no_links_is_told_what_the_schema_offers(db, cli, tmp_path):
    nodes, edges = bank(90, 300)
    nodes = nodes.rename(columns={"label": "outcome"}).assign(sex=["m", "f", None] * 30)
    fraud = nodes["outcome"] == "fraud"
    edges["refunded"] = fraud[edges["source"]].to_numpy()
    put_as_links(db, nodes.assign(chargebacks=fraud * nodes["balance"]), edges.drop(columns=["at", "channel"]))
    turn_into_nodes(db)
    db.write("MATCH (n:Account) MERGE (d:Device {id: n.id / 2}) CREATE (n)-[:USES]->(d)")
    survey = as_json(cli("inspect", "--json"))
    assert survey["next"] is None and {"from": "Tx", "type": "TO", "to": "Account", "properties": []} in survey["joins"]

    task, file = ("--node-label", "Account", "--target", "outcome"), tmp_path / "task.toml"
    facts = as_json(cli("inspect", *task, "--feature=chargebacks", "--feature=balance", "--out", file, "--json"))
    path = "(:Account)-[:SENT]->(:Tx)-[:TO]->(:Account)"
    assert [row["value"] for row in facts["other_links"]] == [path, "USES:Device"]
    pairs = edges[edges["source"] != edges["target"]][["source", "target"]].drop_duplicates()
    pairs = pairs.map(nodes["outcome"].get).dropna()
    assert facts["other_links"][0]["homophily"] == (pairs["source"] == pairs["target"]).mean()
    assert facts["other_links"][0]["beyond_chance"] > 0.3 > facts["other_links"][1]["beyond_chance"]
    no_links, feature, lopsided, _, aggregate = facts["warnings"]
    assert lopsided.startswith("--feature decided is there for the labelled nodes and not for the others")
    assert "no links" in no_links and feature.startswith("`chargebacks` gives") and "SENT:Tx.refunded" in aggregate
    saved = read_task(file)
    assert (saved.path, saved.via) == ((path,), ("USES:Device",))
    assert saved.aggregate == ("SENT:Tx.amount", "TO:Tx.amount", "TO:Tx.refunded")

    db.write("MATCH (n:Account {outcome: 'legit'}) REMOVE n.outcome")
    printed = cli(*shlex.split(facts["next"])[1:]).stdout
    assert "no links" not in printed and "Problem" not in printed
    assert "--positives-only --positive fraud --write && graphval audit start --run latest" in printed
