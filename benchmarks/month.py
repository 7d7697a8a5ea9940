"""Thirty nights of shop through a job file, as its analyst would run them: python -m benchmarks.month

Leads are followed, sheets come back two days late, confirmed frauds are closed, accounts turn, and the model changes.
The limit is set once the first night's long sheet is back, as the manual advises.
No night may lack scores, no run may be withdrawn, and no figure may be under the truth.
"""

import datetime
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

import pandas as pd

import graphval as gv
from graphval.base import ids
from graphval.server.local import LocalServer
from simulations.networks import shared

JOB = """[[task]]
node_label = "User"
target = "label"
class = ["fraud", "legit"]
feature = {features}
via = "USES:Device"
classifier = "{classifier}"
positives_only = true
positive = "fraud"
top = 150
max_error = 0.13
grace = 3
refit_every = 7
write = true
out = "queue.csv"
"""
FIRST, START, LATE, NEW_MODEL, TURNING = "2015-05-01", "2015-07-01", 2, 15, 10


def month(folder, db, clock):
    users, uses = (pd.read_csv(shared("data", "shop", name)) for name in ("nodes.csv.gz", "uses.csv.gz"))
    day = (pd.to_datetime(users["bought"]) - pd.Timestamp(START)).dt.days + 1
    users, truth = users.assign(day=day)[users["bought"] >= FIRST], users.set_index("id")["label"].copy()
    features, sheets = [name for name in users if name not in ("id", "label", "signed_up", "bought", "day")], []
    users["label"] = users["label"].where((users["label"] == "fraud") & (users["day"] <= 0) & (users.index % 4 == 0))
    print("| night | exit code | predictions | true errors | at most | rows added |\n" + "|---" * 6 + "|")
    for night in range(31):
        clock(night)
        new = users[users["day"] == night if night else users["day"] <= 0].drop(columns="day")
        links = uses[uses.iloc[:, 0].isin(new["id"])].set_axis(["source", "target"], axis=1)
        db.load(new, links, node_label="User", relationship="USES", target_node_label="Device", unknown_nodes="create")
        for sheet in (sheet for issued, sheet in sheets if issued == night - LATE):
            pd.read_csv(sheet).assign(answer=lambda rows: rows["key"].map(truth)).to_csv(sheet, index=False)
        job = JOB.format(features=features, classifier="logistic" if night < NEW_MODEL else "boosted")
        (folder / "jobs.toml").write_text(job if night > LATE else job.replace("max_error", "# max_error"))
        (facts,) = gv.run_job(folder / "jobs.toml").tasks
        if "error" in facts:
            sys.exit(facts["error"])
        queue = pd.read_csv(folder / ("queue.csv" if facts["predictions_written"] else "queue-not-guaranteed.csv"))
        wrong, added = (queue["predicted"] != queue["key"].map(truth)).sum(), facts["sheet"] or {"rows": 0}
        print(
            f"| {night} | {facts['exit_code']} | {len(queue):,} | {wrong} | {facts['max_errors']} | {added['rows']} |"
        )
        if not facts["predictions_written"] or wrong > facts["max_errors"]:
            yield f"night {night} lacks scores, or its figure is false"
        sheets += [(night, added["file"])] if added["rows"] else []
        if not night:
            audit = gv.start_audit(facts["run_id"], size=1000, seed=0)
            db.write_audit(audit.answer(truth[audit.asked]))
        answers = db.audit("latest").answers
        if night == TURNING:
            turned = [key for key, answer in answers.items() if answer == "legit"][:3]
            truth[turned] = "fraud"
            db.answer_audit("latest", truth[turned], changed=True)
        leads = [key for key in queue["key"][:10] if truth[key] == "fraud"]
        closed = [key for key, answer in answers.items() if answer == "fraud"][night::20]
        db._connection.write("MATCH (n:User) WHERE n.id IN $keys SET n.label = 'fraud'", keys=leads)
        db._connection.write("MATCH (n:User) WHERE n.id IN $keys DETACH DELETE n", keys=closed)
    yield from (f"run {run['id']} was withdrawn: {run['withdrawn']}" for run in db.runs() if "withdrawn" in run)


def main():
    ahead = [datetime.timedelta()]

    class Later(datetime.datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.datetime.now(tz) + ahead[0]

    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(ids, "datetime", Later):
        os.environ["GRAPHVAL_HOME"] = folder
        try:
            with gv.connect() as db:
                faults = list(month(Path(folder), db, lambda days: ahead.insert(0, datetime.timedelta(days))))
        finally:
            LocalServer().stop()
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
