"""`draw_audit`: freeze a run's predictions and choose which of them people should check."""

from pathlib import Path
from typing import Any

from graphval.audits.fixed import FixedAudit, draw_from
from graphval.audits.frozen import Frozen
from graphval.audits.options import Drawing
from graphval.base.options import with_options
from graphval.bounds.accepting import surest
from graphval.bounds.wording import Facts, audit_of
from graphval.predict.results import Classification
from graphval.predict.settings import setup_of
from graphval.saved import runs


def draw_audit_with(run: Classification | Frozen | str | Path, drawing: Drawing) -> FixedAudit:
    """`run` is a result, the id of a saved run, or another tool's predictions from `Database.predictions`.

    Give `size`, or a `margin` for the bound to be within if the error rate is `expected_error`. The draw uses fresh
    entropy and records it. A fixed `seed` is for tests: it would draw nearly the same nodes at the next audit.
    """
    return draw_from(freeze(run), drawing)


draw_audit = with_options(Drawing, draw_audit_with)


def freeze(run: Classification | Frozen | str | Path) -> Frozen:
    if isinstance(run, Frozen):
        return run
    saved = runs.contents(run) if isinstance(run, Classification) else runs.load(run)
    network, facts, working = saved["network"], saved["result"], saved["network"].working

    def of(values: Any) -> Any:
        return None if values is None else values[working]

    scored = network.supplied is None or network.supplied.confidence is not None
    settings, accepted = facts["settings"], saved.get("accepted")
    if accepted is not None and not accepted.any():
        accepted = surest(saved["confidence"], working, settings["accept_at"])
    return Frozen(
        keys=network.keys[working],
        classes=network.classes,
        declared=network.declared,
        positive=facts["positive"],
        top=of(saved["flags"]) if "top" in settings else None,
        predicted=of(saved["predicted"]),
        **{name: of(saved.get(name)) for name in ("confidence", "probability", "probabilities") if scored},
        accepted=of(accepted),
        rest=next(c for c in network.classes if c != facts["positive"]) if settings.get("positives_only") else None,
        unknown=network.unknown,
        accept_at=settings.get("accept_at"),
        per_class=network.classes if settings.get("per_class") else None,
        setup=setup_of(settings, network.task),
        groups=network.groups and network.groups.of(working),
        values=of(network.values),
        task=network.task,
        run_id=facts["run_id"],
        promised=promise_of(facts),
    )


def promise_of(facts: Facts) -> dict[str, Any] | None:
    if not facts.get("guaranteed"):
        return None
    named = [name for name in ("max_errors", "max_false_alarms", "max_misses") if facts[name] is not None]
    statements = facts.get("statements") or [{"name": name, "value": facts[name]} for name in named]  # format 1
    statements = [each for each in statements if each.get("of") != 0]  # so not an acceptance that was only planned
    return {"statements": statements, "fingerprint": facts["fingerprint"], "audit_id": audit_of(facts)}
