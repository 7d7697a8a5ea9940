"""No bound at all, for labels that no holdout can learn anything from. It fits once, and points to the audit."""

from graphval.bounds.losses import losses_of
from graphval.bounds.wording import Facts
from graphval.classifiers.protocol import fit_on_all
from graphval.predict.methods.method import Bounded, Problem, Sampled


class Unbounded(Sampled):
    name = "none"

    def suits(self, problem: Problem) -> tuple[bool, str | None]:
        return problem.settings.positives_only, "positives alone can be bounded only by an audit"

    def bound(self, problem: Problem) -> Bounded:
        network, view = problem.network, problem.network.view()
        model, prediction = fit_on_all(problem.classifier, view, view, network.classes, problem.settings.seed)
        losses = losses_of(network.working, prediction.codes, problem.flags(prediction), 0)
        return Bounded(
            statements=[loss.statement(name, len(network), 0.0) for name, loss in losses.items()],
            prediction=prediction,
            detail={},
            model=model,
            objection=self.objection(problem) or "No bound was asked for.",
        )

    def explain(self, facts: Facts) -> str:
        return "Nothing was tested, so every prediction counts as possibly wrong."
