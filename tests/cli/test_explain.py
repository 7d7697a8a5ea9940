"""`graphval next` and `graphval explain`, from no labels to a stored run."""

import shlex
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest

import graphval as gv
from graphval.saved import archive, runs
from simulations.graphs import as_json

TASK = ("--node-label", "User", "--target", "status", "--via", "USES:Device", "--max-hub", 10)
TASK += ("--path", "(:User)-[:SENT]->(:Tx)-[:TO]->(:User)")
ODD = "0'4\"\\u0022 &#[red]"


def test_from_no_labels_to_reasons(db, cli, tmp_path):
    # Users share a device in threes, and all use one more, which is a hub. 001 paid the odd one.
    db.write(
        """CREATE (hub:Device {serial: 'everyone'}) WITH hub UNWIND range(0, 3) AS d
        CREATE (device:Device {serial: 'D' + d}) WITH hub, device, d UNWIND range(1, 3) AS u
        CREATE (device)<-[:USES]-(:User {id: '0' + d + u})-[:USES]->(hub)"""
    )
    db.write("MATCH (a:User {id: '001'}) CREATE (a)-[:SENT]->(:Tx {id: 7})-[:TO]->(:User {id: $odd})", odd=ODD)
    assert "with --write" in cli("explain", "002", *TASK).stderr

    sheet = tmp_path / "to label.csv"
    said = cli("next", *TASK, "--size", 4, "--out", sheet).stdout
    assert "--labels chosen" in said and "No node has a class" in said
    rows = pd.read_csv(sheet, dtype=str)
    assert list(rows) == ["id", "status"] and rows["id"][0] == "001" and rows["id"].str[1].nunique() == 4
    rows.assign(status=["fraud", "ok", "ok", None]).to_csv(sheet, index=False)
    assert "may hold labels" in cli("next", *TASK, "--out", sheet).stderr
    (command,) = [line for line in said.splitlines() if line.startswith("  graphval load")]
    assert cli(*shlex.split(command)[1:]).exit_code == 0
    assert db.read("MATCH (n:User) RETURN count(n) AS nodes, count(n.status) AS known") == [{"nodes": 13, "known": 3}]

    queue = tmp_path / "queue.csv"
    options = ("--classifier", "vote", "--positive", "fraud", "--top", 3, "--write", "--out", queue, "--json")
    run = as_json(cli("classify", *TASK, *options))["run_id"]
    flagged = pd.read_csv(queue, dtype=str, index_col="key")[:3]
    assert flagged.at["002", "reasons"] == "1 linked node, known as fraud (001; via USES:Device) +0.500"
    assert flagged["case"].tolist() == ["1"] * 3

    db.write("MATCH (n:User {id: '003'}) SET n.status = 'ok'")  # the run is explained as it was made
    for key, through in (("002", "(:Device serial=D0)"), (ODD, "(:Tx id=7)")):
        why = as_json(cli("explain", key, *TASK, "--json"))
        assert (why["run_id"], why["score"], why["against"]) == (run, 1, [])
        assert [(each["keys"], each["through"]) for each in why["reasons"]] == [(["001"], [through])]
        (row,) = db.read(parse_qs(urlsplit(why["browser_link"]).query)["arg"][0])
        assert row["prediction"]["id"] == key and row["reasons"]
    shown = cli("explain", ODD, "--run", run).stdout
    assert f"{ODD} is flagged as fraud" in shown and "(:Tx id=7)" in shown
    assert "another task" in cli("explain", "002", "--run", run, "--node-label", "User", "--target", "x").stderr
    assert "was labelled" in cli("explain", "001", *TASK).stderr

    # As an older release saved it, with no model; and as if the libraries now fitted it otherwise.
    saved = archive.read(path := runs.path_of(run))
    archive.write(
        path, {name: saved[name] for name in saved.keys() - {"model"}} | {"confidence": saved["confidence"] / 2}
    )
    with pytest.raises(gv.InputError, match="other predictions or scores"):
        gv.explain(run, "002")
