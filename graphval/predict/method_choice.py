"""Which bound to use. The choice reads sizes and settings, and never a class or a result."""

from collections.abc import Mapping
from typing import Any

from graphval.audits.fixed import Audit
from graphval.base.errors import InputError, require_choice, require_count
from graphval.bounds.per_class import Flagging
from graphval.bounds.worst_likely.bound import estimated_seconds
from graphval.classifiers.protocol import Classifier
from graphval.network.snapshot import Network

METHODS = ("auto", "holdout", "worst-likely", "audit")

_MOST_WORKING = 32  # beyond this the holdout is as tight
_MOST_SECONDS = 30


def choose_method(
    network: Network,
    classifier: Classifier,
    method: str,
    delta: float,
    predict_with: str,
    search: Mapping[str, Any],
    flagging: Flagging | None,
    audit: Audit | None,
) -> tuple[str, str]:
    """The method and the reason for it. `search` holds the options of the worst likely assignment."""
    require_choice("--method", method, METHODS)
    if audit is not None and audit.status != "closed":
        raise InputError(f"Audit {audit.audit_id} has no answers yet. Close it first.")
    if method == "audit" and audit is None:
        raise InputError("--method audit needs a closed audit of this task. Start one with `graphval audit draw`.")
    for name, least in (("splits", 2), ("parts", 1), ("failed_parts", 0)):
        if search[name] is not None:
            require_count(_option(name), search[name], least)

    # Options that only some methods have.
    needs: dict[str, set[str]] = {_option(name): {"worst-likely"} for name, value in search.items() if value}
    if predict_with == "held-out":
        needs["--predict-with held-out"] = {"holdout"}
    reason = "it was asked for"
    if method == "auto" and needs:
        option, (method,) = next(iter(needs.items()))
        reason = f"{option} belongs to it"
    elif method == "auto":
        method, reason = _by_size(network, classifier, delta, flagging, audit)
    if flagging is not None:
        needs["--positive"] = {"holdout", "audit"}
    for option, able in needs.items():
        if method not in able:
            raise InputError(
                f"{option} does not go with the {method} method. Leave it out, or use --method {max(able)}."
            )
    return method, reason


def _by_size(
    network: Network, classifier: Classifier, delta: float, flagging: Flagging | None, audit: Audit | None
) -> tuple[str, str]:
    working = int(network.working.sum())
    if audit is not None:
        return "audit", "the task has a closed audit, which assumes nothing about the labels"
    if working > _MOST_WORKING:
        return "holdout", f"it is the tighter bound for more than {_MOST_WORKING} working nodes"
    if flagging is not None:
        return "holdout", "the worst likely assignment has no per-class bounds"
    if not network.declared:
        return "holdout", "the worst likely assignment needs the classes declared with --class"
    if estimated_seconds(network, classifier, delta=delta) > _MOST_SECONDS:
        return "holdout", "the worst likely assignment would take too long with this classifier"
    return "worst-likely", f"with only {working} working nodes it is quick, and it holds out no label"


def _option(name: str) -> str:
    return "`sampler`" if name == "sampler" else "--" + name.replace("_", "-")
