"""`validate`: predictions, a bound on their errors, and whether that bound is a guarantee."""

from dataclasses import asdict
from typing import Any, Unpack

from graphval.audits.fixed import Audit
from graphval.audits.loosening import loosening
from graphval.base.errors import require_between, require_choice, require_count
from graphval.base.ids import now
from graphval.bounds.assumption.check import check_assumption
from graphval.bounds.holdout import labels_needed
from graphval.bounds.limits import given_limits, judge
from graphval.bounds.splits import Sampler
from graphval.bounds.wording import standout
from graphval.classifiers.registry import ClassifierOptions
from graphval.network.classes import Class
from graphval.network.snapshot import Network
from graphval.predict import methods
from graphval.predict.classify import describe, prepare, recordable
from graphval.predict.method_choice import choose_method
from graphval.predict.results import Validation

USEFUL_SLACK = 0.1


def validate(
    network: Network,
    classifier: Any = "auto",
    *,
    delta: float = 0.05,
    spread_over: int = 1,
    seed: int = 0,
    method: str = "auto",
    predict_with: str = "all-labels",
    splits: int | None = None,
    parts: int | None = None,
    failed_parts: int = 0,
    without_replacement: bool = False,
    sampler: Sampler | None = None,
    scheduler: str | None = None,
    audit: Audit | None = None,
    positive: Class | None = None,
    top: int | None = None,
    max_error: float | None = None,
    max_false_alarms: int | None = None,
    max_misses: int | None = None,
    min_precision: float | None = None,
    min_recall: float | None = None,
    **options: Unpack[ClassifierOptions],
) -> Validation:
    """Predict the class of every working node, and bound how many predictions are wrong.

    The bound fails with probability at most `delta`. It is a guarantee only if the result's `guaranteed` is true.
    With `spread_over`, that many runs share `delta`, so that all their bounds hold together.
    A closed `audit` is carried forward, which needs no assumption about how the labels were chosen.
    """
    given = dict(locals())
    settings = recordable({k: v for k, v in given.items() if k not in ("network", "audit", "scheduler", "options")})
    settings |= recordable(options)
    started_at = now()
    require_between("--delta", delta, 0, 1)
    require_count("--spread-over", spread_over, 1)
    require_choice("--predict-with", predict_with, ("all-labels", "held-out"))
    limits = given_limits(settings, positive is not None)
    chosen, flagging = prepare(network, classifier, seed, positive, top, options)
    search = {name: given[name] for name in methods.SEARCH_OPTIONS}
    method, reason = choose_method(network, chosen, method, delta / spread_over, predict_with, search, flagging, audit)
    if method != "audit":  # every run that carries an audit rests on that audit's one event
        delta /= spread_over

    check = check_assumption(network, seed, sampler)
    objection = None
    if method == "audit" and audit is not None:
        outcome = methods.by_audit(network, chosen, audit, delta, seed, flagging)
        objection = outcome.objection
    else:
        objection = methods.objection_from(audit, network)
        if check.objects:
            objection = f"The labelled nodes do not look like the declared random sample. {standout(asdict(check))}"
        if method == "worst-likely":
            outcome = methods.by_worst_likely(network, chosen, delta, seed, search, scheduler)
        else:
            # Without a guarantee an audit comes next. It should freeze what later runs will predict from all labels.
            outcome = methods.by_holdout(network, chosen, delta, seed, predict_with, flagging, objection is not None)

    shared = describe(network, chosen, outcome.model, outcome.prediction, flagging, settings)
    shared["warnings"] += outcome.warnings
    figures = methods.figures(outcome.max_errors, outcome.per_class, shared["working"])
    verdicts = judge(limits, figures, objection is None)
    detail = outcome.detail
    if outcome.audited is not None:
        detail = detail | loosening(outcome.audited, figures, verdicts, detail)
    # A bound that guessing at random would also meet says nothing.
    vacuous = figures["max_error_rate"] >= 1 - 1 / len(network.classes)
    needed = labels_needed(outcome.estimated_error_rate or 0.5, USEFUL_SLACK, delta)
    return Validation(
        **shared,
        **figures,
        started_at=started_at,
        method=method,
        method_reason=reason,
        delta=float(delta),
        estimated_error_rate=outcome.estimated_error_rate,
        guaranteed=objection is None,
        assumption=_ASSUMPTIONS["audit" if method == "audit" else "sampler" if sampler else network.design.kind]
        + (_SCOPE if method != "audit" and not network.design.scope.all() else ""),
        objection=objection,
        vacuous=vacuous,
        labels_needed=needed if vacuous and method != "audit" and needed > shared["labelled"] else None,
        design=network.design.kind,
        cohorts=_cohorts(network, outcome),
        check=asdict(check),
        detail=detail,
        limits=verdicts,
        limits_met=all(verdict["met"] for verdict in verdicts),
        _audit=audit,
    )


_ASSUMPTIONS = {
    "uniform": "the labelled nodes were chosen uniformly at random",
    "cohorts": "the labelled nodes were chosen at random within each cohort",
    "probabilities": "each node was left unlabelled independently, with its stated probability",
    "sampler": "the labelled nodes were chosen as the given sampler chooses them",
    "audit": "the audit's answers are right and no node's true class has changed since",
}
_SCOPE = ", and the scope and the classes known outside it were settled without regard to that choice"


def _cohorts(network: Network, outcome: methods.Outcome) -> list[dict[str, Any]]:
    held_out = {} if outcome.held_out is None else {"held_out": outcome.held_out}
    rows = network.design.cohort_counts(labelled=network.labelled, working=network.working, **held_out)
    return [row | {"counted_wrong": code in outcome.written_off} for code, row in enumerate(rows)]
