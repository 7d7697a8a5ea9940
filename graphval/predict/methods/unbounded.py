"""No bound at all, for labels that no holdout can learn anything from. It predicts once, and points to the audit."""

from graphval.bounds.losses import losses_of
from graphval.bounds.wording import Facts
from graphval.predict.methods.method import Bounded, Problem, Sampled


class Unbounded(Sampled):
    name = "none"

    def suits(self, problem: Problem) -> tuple[bool, str | None]:
        if problem.network.supplied is not None:
            return True, "no label is known to be unseen by the other tool"
        if problem.network._comes_later:
            return True, "earlier labels say nothing sure about later nodes"
        return problem.settings.positives_only, "positives alone can be bounded only by an audit"

    def tests_the_labels(self, problem: Problem) -> bool:
        return False

    def bound(self, problem: Problem) -> Bounded:
        network, predicted = problem.network, problem.source.predict(problem.network)
        losses = losses_of(network.working, predicted.prediction.codes, problem.flags(predicted.prediction), 0)
        return Bounded(
            statements=[loss.statement(name, len(network), 0.0) for name, loss in losses.items()],
            predicted=predicted,
            detail={},
            objection=_nothing_unseen(problem) or self.objection(problem) or "No bound was asked for.",
        )

    def explain(self, facts: Facts) -> str:
        return "Nothing was tested, so every prediction counts as possibly wrong."


def _nothing_unseen(problem: Problem) -> str | None:
    network = problem.network
    if network.supplied is None or problem.context.objection or problem.settings.method == "none":
        return None
    if not network.labelled.any():
        return "No node has a known class to test the other tool's predictions on."
    return (
        "Nobody has said which labels the other tool saw: in training, tuning, prompts or as its inputs. If the labels "
        "are a random sample, say so with --trained-on none, or --trained-on PROPERTY for a property that marks them."
    )
