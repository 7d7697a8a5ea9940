"""The three ways to a bound, with their results in one shape."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from graphval.audits.carry import answers_bias_labels, carry_forward
from graphval.audits.fixed import Audit
from graphval.base.arrays import Mask
from graphval.base.errors import some
from graphval.bounds.holdout import holdout_bound
from graphval.bounds.per_class import ClassBound, Flagging
from graphval.bounds.worst_likely.bound import worst_likely_bound
from graphval.classifiers.protocol import Classifier, Model, Prediction, fit_on_all
from graphval.network.snapshot import Network

SEARCH_OPTIONS = ("splits", "parts", "failed_parts", "without_replacement", "sampler")


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcome:
    max_errors: int
    prediction: Prediction
    detail: dict[str, Any]
    model: Model | None = None
    per_class: ClassBound | None = None
    estimated_error_rate: float | None = None
    warnings: list[str] = field(default_factory=list)
    objection: str | None = None
    held_out: Mask | None = None
    written_off: frozenset[int] = frozenset()
    audited: dict[str, Any] | None = None  # the figures on the day of the audit


def figures(max_errors: int, per_class: ClassBound | None, working: int) -> dict[str, Any]:
    """The figures that limits can be set on."""
    by_class = {name: value for name, value in per_class.to_dict().items() if name != "flagged"} if per_class else {}
    return {"max_errors": max_errors, "max_error_rate": max_errors / working} | by_class


def by_holdout(
    network: Network,
    classifier: Classifier,
    delta: float,
    seed: int,
    predict_with: str,
    flagging: Flagging | None,
    refit: bool,
) -> Outcome:
    bound = holdout_bound(
        network, classifier, delta=delta, seed=seed, predict_with=predict_with, flagging=flagging, refit=refit
    )
    counts = ("held_out", "held_out_errors", "held_out_max_errors", "changed")
    warnings = []
    if len(bound.written_off) and network.design.kind != "uniform":
        lost = int(bound.sample.counts(network.working)[bound.written_off].sum())
        where = "that are too rarely labelled"
        if network.design.cohorts is not None:
            where = (
                f"of cohorts with too few labels ({some(network.design.cohort_names[c] for c in bound.written_off)})"
            )
        warnings.append(f"All {lost:,} working nodes {where} count as wrong. Label a random few of them.")
    return Outcome(
        max_errors=bound.max_errors,
        prediction=bound.prediction,
        detail={"predict_with": predict_with} | {name: getattr(bound, name) for name in counts},
        model=bound.model,
        per_class=bound.per_class,
        estimated_error_rate=None
        if bound.estimated_errors is None
        else bound.estimated_errors / int(network.working.sum()),
        warnings=warnings,
        held_out=bound.sample.drawn,
        written_off=frozenset(bound.written_off.tolist()),
    )


def by_worst_likely(
    network: Network, classifier: Classifier, delta: float, seed: int, search: Mapping[str, Any], scheduler: str | None
) -> Outcome:
    bound = worst_likely_bound(network, classifier, delta=delta, seed=seed, scheduler=scheduler, **search)
    # This bound comes with no estimate, so a holdout supplies one. Its own bound is not shown.
    estimate = by_holdout(network, classifier, delta, seed, "held-out", None, False).estimated_error_rate
    names = ("splits", "parts", "failed_parts", "without_replacement", "compiled", "exact")
    return Outcome(
        max_errors=int(bound.max_errors),
        prediction=bound.prediction,
        detail={name: getattr(bound, name) for name in names},
        estimated_error_rate=estimate,
    )


def by_audit(
    network: Network, classifier: Classifier, audit: Audit, delta: float, seed: int, flagging: Flagging | None
) -> Outcome:
    view, working = network.view(), network.working
    model, prediction = fit_on_all(classifier, view, view, network.classes, seed)
    positive = network.classes[flagging.code] if flagging else None
    flags = flagging.flags(prediction, working, int(working.sum()), view, seed) if flagging else None
    bound = carry_forward(audit, network, prediction.codes, delta, positive, flags)
    facts = audit.to_dict()
    audited = figures(bound.audited_max_errors, bound.audited_per_class, facts["working"])
    detail = {name: facts[name] for name in ("audit_id", "drawn_at", "size", "errors", "unanswered")}
    detail |= {name: getattr(bound, name) for name in ("changed", "new", "resolved")}
    warnings = [
        f"{bound.contradicted:,} of the audit's answers differ from the classes now stored. If true classes "
        "change, or the answers were wrong, the audit no longer bounds the errors: draw a new one."
    ]
    return Outcome(
        max_errors=bound.max_errors,
        prediction=prediction,
        detail=detail | {f"audited_{name}": value for name, value in audited.items()},
        model=model,
        per_class=bound.per_class,
        estimated_error_rate=facts["estimated_error_rate"],
        warnings=warnings if bound.contradicted else [],
        objection=f"More errors have come to light than audit {audit.audit_id} allowed." if bound.refuted else None,
        audited=audited | {"estimated_error_rate": facts["estimated_error_rate"]},
    )


def objection_from(audit: Audit | None, network: Network) -> str | None:
    """Why the labels are no random sample, if an audit's answers have made them so."""
    if audit is None or not (count := int(answers_bias_labels(audit, network).sum())):
        return None
    return (
        f"{count:,} labelled nodes come from audit {audit.audit_id}. Only an audit that is unstratified, fully "
        "answered and under the uniform design leaves the labels a random sample. --method audit carries it forward."
    )
