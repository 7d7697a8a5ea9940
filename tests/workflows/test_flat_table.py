"""From one table of payments to a queue, and on from day to day."""

import shlex

import networkx as nx
import pandas as pd
import polars as pl
import pytest

import graphval as gv
from simulations.cards import made_up_payments
from simulations.graphs import as_json, state

PAYMENTS = made_up_payments(3000)
LINKS = ("--node-label", "Payment", "--link", "customer=Customer", "--link", "terminal=Terminal")


def counts(db):
    text = "MATCH (n:Payment) RETURN count(n) AS rows, count(n.label) AS known, sum(COUNT { (n)-->() }) AS links"
    return tuple(db.read(text)[0].values())


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_three_commands_lead_from_the_file_to_a_queue(db, cli, tmp_path, monkeypatch, suffix):
    monkeypatch.chdir(tmp_path)
    table = PAYMENTS.drop(columns=["id", "truth"])
    (table.to_csv if suffix == ".csv" else table.to_excel)(f"payments{suffix}", index=False)
    assert as_json(cli("load", f"payments{suffix}", *LINKS, "--json"))["links_created"] == 6000
    found = as_json(cli("inspect", "--json"))
    assert found["proposal"]["feature"] == ["amount"] and found["proposal"]["time"] == "at"
    assert sorted(found["proposal"]["via"]) == ["HAS_CUSTOMER:Customer", "HAS_TERMINAL:Terminal"]
    assert as_json(cli(*shlex.split(found["next"])[1:], "--classifier", "logistic", "--json"))["learned_forward"]
    queue = pd.read_csv("queue.csv")
    assert len(queue) == table["label"].isna().sum() and queue["flagged"].iloc[0] and queue["reasons"].iloc[0]
    assert list(queue.columns[:5]) == ["key", "at", "customer", "terminal", "amount"]


@pytest.mark.parametrize("keyed", [True, False])
def test_tomorrow_loads_on_top_and_late_classes_update_their_rows(db, cli, tmp_path, keyed):
    table = pd.concat([PAYMENTS[:200], PAYMENTS[:1].assign(id=-1)]).drop(columns=["truth"] + ["id"] * (not keyed))
    table.assign(label=None, decided=None).drop(index=range(150, 200)).to_csv(tmp_path / "monday.csv", index=False)
    table.assign(decided="2024-03-01")[[*table.columns[::-1], "decided"]].to_csv(tmp_path / "all.csv", index=False)
    cli("load", tmp_path / "monday.csv", *LINKS)
    assert counts(db) == (151, 0, 302)
    cli("load", tmp_path / "all.csv", *LINKS)
    assert counts(db) == (201, 201, 402)
    before = state(db)
    assert as_json(cli("load", tmp_path / "all.csv", *LINKS, "--json"))["status"] == "unchanged" and state(db) == before
    assert cli("load", tmp_path / "monday.csv", *LINKS, "--replace", "--discard-added").exit_code == 0
    assert counts(db) == (151, 0, 302)


def test_a_corrected_row_moves_its_link_and_stored_nodes_keep_their_key(db):
    rows = pd.DataFrame({"id": [1, 2, 3], "from": ["a", "b", None], "to": ["b", "c", "a"]})
    with gv.connect() as library:
        library.load(pd.DataFrame({"iban": ["a", "b"], "label": ["fraud", None]}), node_label="Account", key="iban")
        for table in (rows, rows.assign(to=["c", "c", "a"])):
            library.load(table, node_label="Payment", link={"from": "Account", "to": "Account"})
        with pytest.raises(gv.InputError, match="Did you mean `from`"):
            library.load(rows, node_label="Payment", link={"form": "Account"})
    found = db.read("MATCH (p:Payment)-[r]->(a:Account) RETURN p.id + type(r) + a.iban AS link ORDER BY link")
    assert [row["link"] for row in found] == ["1HAS_FROMa", "1HAS_TOc", "2HAS_FROMb", "2HAS_TOc", "3HAS_TOa"]


def test_shared_columns_are_proposed_and_so_is_whose_class_it_is(db):
    table = PAYMENTS.assign(label=(PAYMENTS["customer"] % 5 == 0).where(PAYMENTS["label"].notna()))
    with gv.connect() as library:
        library.load(table.drop(columns=["id", "truth"]), node_label="Payment")
        found = library.inspect(gv.Task(node_label="Payment", target="label"))
    assert found["proposal"]["same"] == ["customer", "terminal"]
    assert any("seems to be the `customer`'s" in text for text in found["warnings"])


def test_networkx_and_polars_load(db):
    graph = nx.karate_club_graph()
    with gv.connect() as library:
        assert library.load(graph, node_label="Member").links == 78
        assert library.load(pl.DataFrame({"id": [1, 2]}), node_label="Other").nodes == 2
        network = library.snapshot(gv.Task(node_label="Member", target="club", weight="weight"))
    assert (
        network.links.matrix.sum() == gv.Network.from_networkx(graph, target="club", weight="weight").links.matrix.sum()
    )
