"""An audit, carried forward to this run's predictions, as a method. Its mathematics is in `audits/`."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from graphval.audits.audit import Audit
from graphval.audits.evidence import Conflict, conflict
from graphval.audits.following import Predictions
from graphval.audits.loosening import loosening
from graphval.base.arrays import Ints, Mask
from graphval.base.errors import InputError, some
from graphval.base.notices import Notice
from graphval.bounds.accepting import surest
from graphval.bounds.losses import Loss
from graphval.bounds.statements import figures
from graphval.bounds.wording import Facts
from graphval.classifiers.protocol import Prediction
from graphval.network.classes import UNKNOWN, Class, recode
from graphval.network.snapshot import Network
from graphval.predict.methods.method import Bounded, Checked, Method, Problem
from graphval.predict.settings import setup_of

_ERRORS_TO_PLAN_ON = 3  # that a sample would hold at the rate
_DRIFT = 0.15


class Carried(Method):
    name = "audit"
    rests_on_labels = False

    def tests_the_labels(self, problem: Problem) -> bool:
        return False

    def delta(self, problem: Problem) -> float:
        """It is not spread over runs, since all that follow an audit rest on that audit's one event."""
        return _audit(problem).delta_for(problem.settings.delta, problem.context.now)

    def suits(self, problem: Problem) -> tuple[bool, str | None]:
        return problem.context.audit is not None, "the task has an audit, which assumes nothing about the labels"

    def basis(self, problem: Problem) -> str:
        return "audit"

    def assumption(self, problem: Problem) -> str:
        return _audit(problem).assumption_with(problem.settings.drift)

    def bound(self, problem: Problem) -> Bounded:
        settings, audit, now = problem.settings, _audit(problem), problem.context.now
        network = audit.in_its_terms(problem.network)
        if audit.frozen.task and network.task and audit.frozen.task.scope != network.task.scope:
            raise InputError(f"Audit {audit.audit_id} is about another --scope. Each scope needs an audit of its own.")
        found, answers = conflict(audit, network, now), audit.answered(network.keys, network.classes)
        learns = (settings.learn_from_answers or settings.positives_only) and network.supplied is None
        verdicts = np.where(answers >= 0, UNKNOWN, _as_codes(problem.context.verdicts, audit, network))
        answers = np.where(answers >= 0, answers, _as_codes(problem.context.earlier_answers, audit, network))
        codes = np.where(verdicts >= 0, verdicts, np.where(network.known | (not learns), network.codes, answers))
        shown = problem.network if np.array_equal(codes, network.codes) else problem.network._with_codes(codes)
        predicted = problem.source.predict(shown)
        prediction, flagging, flags = predicted.prediction, problem.flagging, problem.flags(predicted.prediction)
        if problem.source.may_be_held_still and audit.lapse(now) is None:
            prediction, flags = audit.steady(network, prediction, flagging, flags, settings.change_margin)
        tonight = Predictions(
            network=network,
            prediction=prediction,
            flagging=flagging,
            flags=flags,
            accepted=_to_accept(network, shown.known, prediction, audit, settings.accept_at),
            accept_at=settings.accept_at,
            sets=settings.sets,
            per_class=settings.per_class,
            run_id=problem.run_id,
            delta=self.delta(problem),
            now=now,
            drift=settings.drift,
            setup=setup_of(settings.record(), network.task),
            stored=problem.context.draws,
            coins=problem.context.coins,
        )
        followed = audit.follow(tonight)
        suspended = found.objection is not None and settings.trust_answers != audit.audit_id
        objection = _suspension(found, audit) if suspended else followed.objection
        detail = followed.detail | audit.log_facts() | {"suspended": suspended}
        if audit.status != "standing":
            stated = figures(followed.statements, tonight.delta)
            detail |= loosening(stated, settings.judge(stated, objection is None), detail, now)
        warnings = [*followed.warnings, *_lost_nodes(audit, network)]
        return Bounded(
            statements=followed.statements,
            predicted=replace(predicted, prediction=prediction),
            flags=flags,
            detail=detail,
            estimated_error_rate=followed.estimated_error_rate,
            estimates=followed.estimates,
            warnings=warnings + [_differing(found, audit)] * bool(found.contradicted and not suspended),
            objection=objection,
            audit=followed.audit,
            accepted=followed.accepted if tonight.accepted is None else tonight.accepted,
            sets=followed.sets,
            said=np.where(verdicts >= 0, verdicts, answers),
            checked=_checked(followed.audit, network),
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


def _as_codes(given: Mapping[str | int, Class], audit: Audit, network: Network) -> Ints:
    """Classes that people gave outside this audit, for the model to learn from."""
    codes = np.full(len(network) + 1, UNKNOWN, dtype=np.int32)
    if given and network.supplied is None:
        position: dict[object, int] = {value: code for code, value in enumerate(network.classes)}
        places = network._positions(pd.Index(list(given), dtype=object).infer_objects())
        codes[places] = [position.get(audit.frozen.meaning(value), UNKNOWN) for value in given.values()]
    return codes[:-1]  # the last is for nodes that are gone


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


def _checked(audit: Audit, network: Network) -> Checked:
    sample = audit.sampled()
    predicted = recode(sample.predicted, audit.frozen.classes, network.classes)
    truth = audit.answered(sample.keys, network.classes)
    kept = truth >= 0
    return Checked(network._positions(sample.keys[kept]), sample.weights[kept], predicted[kept], truth[kept])


def _suspension(found: Conflict, audit: Audit) -> str:
    changed = "`graphval audit answer --changed` records that" if audit.status == "standing" else "start a new audit"
    return (
        f"{found.objection} Either side may be wrong, so the guarantee is suspended. Correct the labels or the "
        f"answers, and run again; or, if the answers are right, add --trust-answers {audit.audit_id}; or, if true "
        f"classes have changed, {changed}."
    )


def _differing(found: Conflict, audit: Audit) -> Notice:
    changed = " If a node's class has changed since, add --changed, which withdraws nothing."
    text = (
        f"{len(found.contradicted):,} of the audit's answers differ from the labels now stored: "
        f"{some(found.contradicted)}. The bound takes the answers to have been right. If one was not, correct it with "
        f"`graphval audit answer`.{changed * (audit.status == 'standing')}"
    )
    return Notice("labels_differ", text)


def _lost_nodes(audit: Audit, network: Network) -> list[Notice]:
    """Say so if the audit's nodes seem to be gone only because their keys have changed type."""
    gone = audit.asked[network._positions(audit.asked) < 0].tolist()
    respelled = [
        str(key) if isinstance(key, int) else int(key) for key in gone if re.fullmatch(r"-?\d{1,18}", str(key))
    ]
    if not respelled or not (found := int((network._positions(respelled) >= 0).sum())):
        return []
    text = (
        f"{found:,} of the audit's nodes are gone, but nodes with the same keys of another type are there, as 7 and "
        '"7" are. To the audit they are new. Store the keys as they were, or start a new audit.'
    )
    return [Notice("keys_changed_type", text)]
