"""`draw_audit`: freeze a run's predictions and choose which of them people should check."""

from pathlib import Path

from graphval.audits.fixed import Audit, Frozen, draw_from
from graphval.audits.options import Drawing
from graphval.base.options import taking
from graphval.predict.results import Classification
from graphval.saved import runs


def draw_audit_with(run: Classification | Frozen | str | Path, drawing: Drawing) -> Audit:
    """`run` is a result, the id of a saved run, or another tool's predictions from `Database.predictions`.

    Give `size`, or a `margin` for the bound to be within if the error rate is `expected_error`. The draw uses fresh
    entropy and records it. A fixed `seed` is for tests: it would draw nearly the same nodes at the next audit.
    """
    return draw_from(run if isinstance(run, Frozen) else freeze(run), drawing)


draw_audit = taking(Drawing, draw_audit_with)


def freeze(run: Classification | str | Path) -> Frozen:
    if isinstance(run, Classification):
        network, facts, predicted, flags = run.network, run.to_dict(), run._prediction.codes, run._flags
    else:
        network, facts, predicted, flags = map(runs.load(run).__getitem__, ("network", "result", "predicted", "flags"))
    return Frozen(
        keys=network.keys[network.working],
        classes=network.classes,
        predicted=predicted[network.working],
        positive=facts["positive"],
        top=flags[network.working] if flags is not None and "top" in facts["settings"] else None,
        task=network.task,
        run_id=facts["run_id"],
    )
