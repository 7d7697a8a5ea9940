"""An audit, carried forward to this run's predictions, as a method. Its mathematics is in `audits/`."""

from dataclasses import replace

import numpy as np

from graphval.audits.audit import Audit, Tonight
from graphval.audits.evidence import conflict
from graphval.audits.loosening import loosening
from graphval.base.arrays import Mask
from graphval.base.errors import InputError
from graphval.bounds.accepting import surest
from graphval.bounds.losses import Loss
from graphval.bounds.statements import figures
from graphval.bounds.wording import Facts
from graphval.classifiers.protocol import Prediction
from graphval.network.snapshot import Network
from graphval.predict.methods.method import Bounded, Method, Problem

_ERRORS_TO_PLAN_ON = 3  # that a sample would hold at the rate
_DRIFT = 0.15


class Carried(Method):
    name = "audit"
    rests_on_labels = False

    def delta(self, problem: Problem) -> float:
        """It is not spread over runs, since all that follow an audit rest on that audit's one event."""
        return _audit(problem).delta_for(problem.settings.delta)

    def suits(self, problem: Problem) -> tuple[bool, str | None]:
        return problem.context.audit is not None, "the task has an audit, which assumes nothing about the labels"

    def basis(self, problem: Problem) -> str:
        return "audit"

    def assumption(self, problem: Problem) -> str:
        return "the audit's answers are right and no node's true class has changed since"

    def bound(self, problem: Problem) -> Bounded:
        network, settings, audit = problem.network, problem.settings, _audit(problem)
        if audit.frozen.task and network.task and audit.frozen.task.scope != network.task.scope:
            raise InputError(f"Audit {audit.audit_id} is about another --scope. Each scope needs an audit of its own.")
        found, delta = conflict(audit, network), self.delta(problem)
        learns = settings.learn_from_answers or settings.positives_only
        shown = _with_answers(network, audit) if learns else network
        predicted = problem.source.predict(shown)
        prediction, flagging, flags = predicted.prediction, problem.flagging, problem.flags(predicted.prediction)
        if problem.source.may_be_held_still:
            prediction, flags = audit.steady(network, prediction, flagging, flags, settings.change_margin)
        tonight = Tonight(
            network=network,
            prediction=prediction,
            flagging=flagging,
            flags=flags,
            accepted=_to_accept(network, shown.known, prediction, audit, settings.accept_at),
            accept_at=settings.accept_at,
            sets=settings.sets,
            run_id=problem.run_id,
            delta=delta,
            stored=problem.context.draws,
        )
        followed = audit.follow(tonight)
        objection, warnings, detail = followed.objection, followed.warnings, followed.detail
        suspended = found.objection is not None and settings.trust_answers != audit.audit_id
        if suspended:
            objection = (
                f"{found.objection} Either side may be wrong, so the guarantee is suspended. Correct the labels or the "
                f"answers; or, if the answers are right, add --trust-answers {audit.audit_id}; or, if true classes "
                "have changed, start a new audit."
            )
        elif found.contradicted:
            warnings = [
                *warnings,
                f"{found.contradicted:,} of the audit's answers differ from the labels now stored. The bound takes the "
                "answers to be right. If they are not, correct them with `graphval audit answer`.",
            ]
        facts = audit.to_dict()
        if audit.status != "standing":
            now = figures(followed.statements, delta)
            detail = detail | loosening(now, settings.judge(now, objection is None), detail)
        return Bounded(
            statements=followed.statements,
            predicted=replace(predicted, prediction=prediction),
            flags=flags,
            detail=detail | {"suspended": suspended, **{name: facts[name] for name in ("answered_by", "corrections")}},
            estimated_error_rate=followed.estimated_error_rate,
            warnings=warnings,
            objection=objection,
            audit=followed.audit,
            accepted=followed.accepted if tonight.accepted is None else tonight.accepted,
            sets=followed.sets,
            checked=(
                followed.audit.weights(network),
                audit.answered(network.keys, network.classes) != prediction.codes,
            ),
        )

    def explain(self, facts: Facts) -> str:
        detail = facts["detail"]
        return str(detail.get("explanation")) if "explanation" in detail else _CARRIED.format_map(detail)


_CARRIED = (
    "Audit {audit_id} found {errors:,} wrong and left {unanswered:,} unanswered of {size:,}, which allowed "
    "{audited_max_errors:,} errors. Since then {changed:,} predictions changed, {new:,} nodes are new and "
    "{resolved:,} of the errors found are no longer among the predictions."
)


def _audit(problem: Problem) -> Audit:
    if not isinstance(problem.context.audit, Audit):
        raise InputError(
            "--method audit needs a standing or closed audit of this task. `graphval audit start` makes one."
        )
    return problem.context.audit


def _to_accept(network: Network, learnt: Mask, prediction: Prediction, audit: Audit, rate: float | None) -> Mask | None:
    """The nodes for a standing audit to bound as accepted, which it may choose from the answers that it has so far.

    Each change costs rows, so those accepted before stay unless the answers call for a very different set.
    `learnt` marks the nodes whose classes the model was shown, which say nothing of how often it errs.
    """
    if rate is None or (before := audit.accepted_before(network)) is None:
        return None
    wrong = Loss(network.working, prediction.codes).known(audit.answered(network.keys, network.classes))
    weights = audit.weights(network) * ~learnt
    enough = np.count_nonzero(weights) * rate >= _ERRORS_TO_PLAN_ON
    planned = surest(prediction.confidence, network.working, rate, weights if enough else None, wrong)
    return (planned if (before & ~planned).sum() > _DRIFT * before.sum() else planned | before) & ~wrong


def _with_answers(network: Network, audit: Audit) -> Network:
    answered = audit.answered(network.keys, network.classes)
    return network._with_codes(np.where(network.known, network.codes, answered))
