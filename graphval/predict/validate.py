"""`validate`: predictions, a bound on their errors, and whether that bound is a guarantee."""

from dataclasses import asdict
from typing import Any

from graphval.base.ids import moment, now
from graphval.base.options import with_options
from graphval.base.overlap import meanwhile
from graphval.bounds.assumption.check import NOT_RUN
from graphval.bounds.sizing import labels_needed
from graphval.bounds.statements import figures
from graphval.network.snapshot import Network
from graphval.predict.classify import describe, prepare
from graphval.predict.context import Context
from graphval.predict.decisions import decisions
from graphval.predict.gates import judge
from graphval.predict.methods.choice import choose_method
from graphval.predict.methods.method import Bounded, Problem
from graphval.predict.positives import as_two_classes, with_audited_share
from graphval.predict.results import Validation
from graphval.predict.settings import Settings, Validating

USEFUL_SLACK = 0.1


def validate_with(network: Network, settings: Validating) -> Validation:
    """Predict the class of every working node, and bound how many predictions are wrong.

    The bound fails with probability at most `delta`. It is a guarantee only if the result's `guaranteed` is true.
    With `spread_over`, that many runs share `delta`, so that all their bounds hold together.
    A closed `audit` is carried forward, which needs no assumption about how the labels were chosen.
    """
    return run_validation(network, settings, Context(audit=settings.audit, now=moment(settings.now)))


validate = with_options(Validating, validate_with)


def run_validation(network: Network, settings: Settings, context: Context) -> Validation:
    """The work of `validate`. It reads no database, clock or file."""
    network = as_two_classes(network, settings)
    settings = with_audited_share(network, settings, context.audit)
    problem = Problem(network, settings, context, *prepare(network, settings, stored=context.stored))
    method, reason = choose_method(problem)
    with meanwhile(network.links.prepare):
        check = problem.check if method.tests_the_labels(problem) else NOT_RUN
        _ = network.fingerprint
    bounded, delta = method.bound(problem), float(method.delta(problem))
    shared = describe(network, settings, problem.source, problem.flagging, bounded.predicted, bounded.flags)
    shared["warnings"] += bounded.warnings
    found, notes = decisions(problem, bounded, figures(bounded.statements, delta, network.classes))
    verdicts, on_limits = judge(problem, bounded, found, delta)
    shared["warnings"] += notes + on_limits
    # A bound that guessing at random would also meet says nothing.
    vacuous = found["max_error_rate"] >= 1 - 1 / max(len(network.classes), 2)
    needed = labels_needed(
        bounded.estimated_error_rate or 0.5, USEFUL_SLACK, delta, settings.predict_with == "all-labels"
    )
    within_reach = shared["labelled"] + shared["working"] // 2  # past that, it is simpler to label them all
    return Validation(
        **shared,
        **found,
        run_id=problem.run_id,
        started_at=now(context.now),
        method=method.name,
        method_reason=reason,
        delta=delta,
        estimated_error_rate=bounded.estimated_error_rate,
        guaranteed=bounded.objection is None,
        basis=method.basis(problem) if bounded.objection is None else None,
        assumption=method.assumption(problem),
        objection=bounded.objection,
        vacuous=vacuous,
        labels_needed=needed
        if vacuous and method.rests_on_labels and shared["labelled"] < needed < within_reach
        else None,
        design=network.design.kind,
        cohorts=_cohorts(network, bounded),
        check=asdict(bounded.check or check),
        detail=bounded.detail,
        **verdicts,
        audit=bounded.audit or context.audit,
        _followed=context.audit,
        _verdicts=list(context.verdicts.items()),
        _earlier_answers=list(context.earlier_answers.items()),
    )


def _cohorts(network: Network, bounded: Bounded) -> list[dict[str, Any]]:
    held_out = {} if bounded.held_out is None else {"held_out": bounded.held_out}
    rows = network.design.cohort_counts(labelled=network.labelled, working=network.working, **held_out)
    return [row | {"counted_wrong": code in bounded.written_off} for code, row in enumerate(rows)]
