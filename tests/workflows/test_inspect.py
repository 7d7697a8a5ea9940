import shlex

from simulations.graphs import PAPER, as_json, put_papers, state


def test_following_its_advice_leads_from_no_task_to_a_guarantee(db, cli):
    assert "empty" in cli("inspect").stdout
    put_papers(db)
    command = ["graphval", "inspect"]
    for _ in range(2):
        command = shlex.split(cli(*command[1:]).stdout.split("Next: ")[1])
    assert command[1] == "validate" and cli(*command[1:]).stdout.startswith("At most")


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
