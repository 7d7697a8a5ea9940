"""Taking a guarantee back: off the nodes, and out of the run's record and file."""

from collections.abc import Collection, Sequence

from graphval.base.arrays import Mask
from graphval.network.snapshot import Network
from graphval.network.task import Identity, Task
from graphval.predict.results import withdrawn
from graphval.saved import runs as saved_runs
from graphval.store import records
from graphval.store.lease import Lease
from graphval.store.queries import query
from graphval.store.write.nodes import property_name, remove_properties
from graphval.store.write.series import detach, promises


def withdraw(lease: Lease, task: Identity, runs: Sequence[tuple[records.Record, str]]) -> None:
    """Each run with the reason. The records go last, so that whatever was interrupted is found and finished."""
    if runs:
        ids = [run["id"] for run, _ in runs]
        remove_properties(lease, *task, promises(task.target), only=ids)
        for run in records.find(lease.connection, records.RUN, **task._asdict()):
            # The series of an unfinished run still holds some of what the runs before it promised.
            if "series" in run and (run["id"] in ids or run["status"] != "complete"):
                detach(lease, task, run["series"], run["id"])
    for run, reason in runs:
        saved_runs.note_withdrawal(run["id"], reason)
        changes = withdrawn(run["result"], reason)
        plain = {name: value for name, value in changes.items() if name != "limits"}
        records.save(lease.write, records.RUN, run["id"], plain | {"result": run["result"] | changes})


def strip_remainders(lease: Lease, task: Task, network: Network, taken: Mask, spared: Collection[str]) -> list[str]:
    """Take the rate off what is left of `spared` runs once the `taken` nodes are gone from them, and say so.

    A rate is about a whole run, and its errors may all be in the part that remains.
    """
    names = {what: property_name(task.identity.target, what) for what in ("run", "series", "error_bound")}
    text, warnings = query("write/holders", label=task.node_label, key=task.key, **names), []
    for row in lease.connection.read(text, runs=list(spared)) if spared else ():
        where = network._positions([key for key in row["keys"] if isinstance(key, str | int)])
        if lost := int(taken[where[where >= 0]].sum()):
            (run,) = records.find(lease.connection, records.RUN, 1, series=row["run"]) or [
                records.find_one(lease.connection, records.RUN, row["run"])
            ]
            if run["node_label"] == task.node_label and lost == len(row["keys"]):
                continue  # nothing remains
            if "series" not in run:
                remove_properties(
                    lease, run["node_label"], task.identity.target, promises(task.identity.target), only=[run["id"]]
                )
            elif run.get("guaranteed") or run["status"] != "complete":
                detach(lease, Identity(run["node_label"], task.identity.target), run["series"], run["id"])
            if not run.get("guaranteed"):
                continue
            warnings.append(
                f"{lost:,} of the {run['working']:,} predictions of run {run['id']} on :{run['node_label']} were "
                "replaced by a run of another node label or scope. Its rate was about them all, so it is withdrawn "
                "from the nodes that keep one. Give overlapping tasks different targets."
            )
            result = run["result"] | {"warnings": [*run["result"]["warnings"], warnings[-1]]}
            records.save(lease.write, records.RUN, run["id"], {"result": result})
    return warnings
