"""An audit, carried forward to this run's predictions, as a method. Its mathematics is in `audits/`."""

from graphval.audits.carry import carry_forward
from graphval.audits.loosening import loosening
from graphval.base.errors import InputError
from graphval.bounds.statements import figures
from graphval.bounds.wording import Facts
from graphval.classifiers.protocol import fit_on_all
from graphval.predict.methods.method import Bounded, Method, Problem
from graphval.predict.settings import Settings


class Carried(Method):
    name = "audit"
    rests_on_labels = False

    def delta(self, settings: Settings) -> float:
        return settings.delta  # not spread: every run that carries an audit rests on that audit's one event

    def suits(self, problem: Problem) -> tuple[bool, str | None]:
        return problem.settings.audit is not None, "the task has a closed audit, which assumes nothing about the labels"

    def assumption(self, problem: Problem) -> str:
        return "the audit's answers are right and no node's true class has changed since"

    def bound(self, problem: Problem) -> Bounded:
        network, settings, flagging = problem.network, problem.settings, problem.flagging
        if (audit := settings.audit) is None:
            raise InputError("--method audit needs a closed audit of this task. Start one with `graphval audit draw`.")
        view, working = network.view(), network.working
        model, prediction = fit_on_all(problem.classifier, view, view, network.classes, settings.seed)
        positive = network.classes[flagging.code] if flagging else None
        flags = flagging.flags(prediction, working, int(working.sum()), view, settings.seed) if flagging else None
        bound = carry_forward(audit, network, prediction.codes, settings.delta, positive, flags)
        facts, then, now = (
            audit.to_dict(),
            *(figures(each, settings.delta) for each in (bound.audited, bound.statements)),
        )
        detail = {name: facts[name] for name in ("audit_id", "drawn_at", "size", "errors", "unanswered")}
        detail |= {name: getattr(bound, name) for name in ("changed", "new", "resolved")}
        detail |= {f"audited_{name}": value for name, value in then.items() if name != "statements"}
        warning = (
            f"{bound.contradicted:,} of the audit's answers differ from the classes now stored. If true classes "
            "change, or the answers were wrong, the audit no longer bounds the errors: draw a new one."
        )
        return Bounded(
            statements=bound.statements,
            prediction=prediction,
            detail=detail | loosening(facts | then, now, settings.judge(now, not bound.refuted), detail),
            model=model,
            estimated_error_rate=facts["estimated_error_rate"],
            warnings=[warning] * bool(bound.contradicted),
            objection=f"More errors have come to light than audit {audit.audit_id} allowed." if bound.refuted else None,
        )

    def explain(self, facts: Facts) -> str:
        return (
            "Audit {audit_id} found {errors:,} wrong and left {unanswered:,} unanswered of {size:,}, which allowed "
            "{audited_max_errors:,} errors. Since then {changed:,} predictions changed, {new:,} nodes are new and "
            "{resolved:,} errors were found and labelled."
        ).format_map(facts["detail"])
