"""The demo: find fraud among generated accounts, and compare the guarantee with the truth."""

from contextlib import closing
from dataclasses import replace
from typing import Any

from graphval.base.credentials import Credentials
from graphval.base.progress import log
from graphval.network.task import Task
from graphval.predict.settings import Settings
from graphval.server.local import LocalServer
from graphval.store.connection import Connection
from graphval.store.load.run import load
from graphval.store.write.options import Writing
from graphval.synthetic.generate import generate
from graphval.workflows.auditing import write_audit
from graphval.workflows.browser import ready_queries
from graphval.workflows.pipeline import validate_task
from graphval.workflows.starting import start_audit
from graphval.workflows.state_store import read_state

ACCOUNTS = 20_000
FRAUD_SHARE = 0.06
LABELLED = 0.25
AUDITED = 40
TASK = Task(
    node_label="DemoAccount",
    target="label",
    relationship=["DEMO_TRANSFER"],
    feature=["age_days", "logins_per_week", "night_share", "devices", "opened_by"],
)


def run_demo(seed: int, positive: str | None = None) -> dict[str, Any]:
    """The run's JSON object, with the true errors that only generated data can reveal."""
    log.info(
        "Generating %s accounts and their transfers. A random %.0f%% are checked.", f"{ACCOUNTS:,}", LABELLED * 100
    )
    # Always the same network, so that a second demo finds it already loaded.
    case = generate(case="fraud", nodes=ACCOUNTS, shares=[FRAUD_SHARE], labelled=LABELLED)
    with closing(Connection(LocalServer().start())) as connection:  # never a configured server
        load(connection, case.nodes, case.edges, node_label=TASK.node_label, relationship=TASK.relationship[0])
        result, facts = validate_task(
            connection,
            TASK,
            Settings(seed=seed, labels="random", method="holdout", positive=positive),
            Writing(write=True, add_labels=True),
        )
        facts["browser_link"] = ready_queries(connection, TASK)[2].link
    predicted = result.predictions["predicted"]
    truth = case.truth.set_index("id")["label"][predicted.index]
    commonest = case.nodes["label"].mode()[0]
    return facts | {
        "true_errors": int((predicted != truth).sum()),
        "baseline_class": commonest,
        "baseline_errors": int((truth != commonest).sum()),
    }


def ready_to_serve(seed: int) -> tuple[Task, Credentials]:
    """Run the demo with fraud flagged, and leave a small audit waiting unless there is one."""
    run_id, credentials = run_demo(seed, "fraud")["run_id"], LocalServer().start()
    with closing(Connection(credentials)) as connection:
        if not read_state(connection, TASK).audits:
            write_audit(connection, start_audit(run_id, size=AUDITED))
    return replace(TASK, aggregate=["DEMO_TRANSFER.amount"]), credentials  # which shows each account's transfers
