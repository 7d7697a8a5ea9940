"""Taking a guarantee off the nodes."""

from collections.abc import Collection

from graphval.base.arrays import Mask
from graphval.base.notices import Notice, notices_in, warning_facts
from graphval.network.snapshot import Network
from graphval.network.task import Identity, Task
from graphval.store import records
from graphval.store.lease import Lease
from graphval.store.queries import query
from graphval.store.write.nodes import property_name, remove_properties
from graphval.store.write.series import detach, promises


def strip_withdrawn(lease: Lease, task: Identity) -> None:
    """Take off the nodes what the runs marked `to_strip` promised. The marks go last, so it can be repeated."""
    ids = [run["id"] for run in records.find(lease, records.RUN, **task._asdict(), to_strip=True)]
    if not ids:
        return
    remove_properties(lease, *task, promises(task.target), only=ids)
    for run in records.find(lease, records.RUN, **task._asdict()):
        # The series of an unfinished run still holds some of what the runs before it promised.
        if "series" in run and (run["id"] in ids or run["status"] != "complete"):
            detach(lease, task, run["series"], run["id"])
    lease.write(query("runs/stripped"), ids=ids)


def strip_remainders(
    lease: Lease, task: Task, network: Network, taken: Mask, spared: Collection[str], taker: str
) -> list[Notice]:
    """Take the rate off what is left of `spared` runs once the run `taker` has `taken` some nodes, and say so.

    A rate is about a whole run, and its errors may all be in the part that remains.
    """
    names = {what: property_name(task.identity.target, what) for what in ("run", "series", "error_bound")}
    holders, warnings = query("write/holders", label=task.node_label, key=task.key, **names), []
    for row in lease.connection.read(holders, runs=list(spared)) if spared else ():
        where = network._positions([key for key in row["keys"] if isinstance(key, str | int)])
        if lost := int(taken[where[where >= 0]].sum()):
            (run,) = records.find(lease.connection, records.RUN, 1, series=row["run"]) or [
                records.find_one(lease.connection, records.RUN, row["run"])
            ]
            records.save(lease.write, records.RUN, run["id"], {"replaced_by": taker})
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
            text = (
                f"{lost:,} of the {run['working']:,} predictions of run {run['id']} on :{run['node_label']} were "
                "replaced by a run of another node label or scope. Its rate was about them all, so it is withdrawn "
                "from the nodes that keep one. Give overlapping tasks different targets."
            )
            warnings.append(Notice("overlapping_runs", text))
            result = run["result"] | warning_facts([*notices_in(run["result"]), warnings[-1]])
            records.save(lease.write, records.RUN, run["id"], {"result": result})
    return warnings
