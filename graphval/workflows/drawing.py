"""`draw_audit`: freeze a run's predictions and choose which of them people should check."""

from pathlib import Path
from typing import Any

from graphval.audits.fixed import Audit, Frozen, draw_from
from graphval.base.arrays import Ints, Mask
from graphval.network.classes import Class
from graphval.network.snapshot import Network
from graphval.predict.results import Classification
from graphval.saved import runs


def draw_audit(
    run: Classification | Frozen | str | Path,
    *,
    size: int | None = None,
    margin: float | None = None,
    expected_error: float = 0.5,
    stratify: bool = False,
    positive: Class | None = None,
    delta: float = 0.05,
    seed: int | None = None,
) -> Audit:
    """`run` is a result, the id of a saved run, or another tool's predictions from `Database.predictions`.

    Give `size`, or a `margin` for the bound to be within if the error rate is `expected_error`. The draw uses fresh
    entropy and records it. A fixed `seed` is for tests: it would draw nearly the same nodes at the next audit.
    """
    if isinstance(run, Classification):
        run = _freeze(run.network, run.to_dict(), run._prediction.codes, run._flags)
    elif not isinstance(run, Frozen):
        saved = runs.load(run)
        run = _freeze(saved["network"], saved["result"], saved["predicted"], saved["flags"])
    return draw_from(
        run,
        size=size,
        margin=margin,
        expected_error=expected_error,
        stratify=stratify,
        positive=positive,
        delta=delta,
        seed=seed,
    )


def _freeze(network: Network, facts: dict[str, Any], predicted: Ints, flags: Mask | None) -> Frozen:
    working = network.working
    return Frozen(
        keys=network.keys[working],
        classes=network.classes,
        predicted=predicted[working],
        positive=facts["positive"],
        top=flags[working] if flags is not None and "top" in facts["settings"] else None,
        task=network.task,
        run_id=facts["run_id"],
    )
