"""The holdout as a method. Its mathematics is in `bounds/holdout.py`."""

from graphval.base.errors import some
from graphval.bounds.holdout import HoldoutBound, holdout_bound
from graphval.bounds.wording import Facts
from graphval.network.snapshot import Network
from graphval.predict.methods.method import Bounded, Problem, Sampled
from graphval.predict.settings import Settings


class Holdout(Sampled):
    name = "holdout"

    def own_options(self, settings: Settings) -> list[str]:
        return ["--predict-with held-out"] * (settings.predict_with == "held-out")

    def suits(self, problem: Problem) -> tuple[bool, str | None]:
        return True, None

    def bound(self, problem: Problem) -> Bounded:
        network, settings, objection = problem.network, problem.settings, self.objection(problem)
        predict_with = "all-labels" if settings.predict_with == "auto" else settings.predict_with
        bound = holdout_bound(
            network,
            problem.classifier,
            delta=self.delta(settings),
            seed=settings.seed,
            predict_with=predict_with,
            flagging=problem.flagging,
            # Without a guarantee an audit comes next. It should freeze what later runs will predict from all labels.
            refit=objection is not None,
        )
        counts = ("held_out", "held_out_errors", "held_out_max_errors", "changed")
        return Bounded(
            statements=bound.statements,
            prediction=bound.prediction,
            detail={"predict_with": predict_with} | {name: getattr(bound, name) for name in counts},
            model=bound.model,
            estimated_error_rate=bound.estimated_error_rate,
            warnings=_written_off(network, bound),
            objection=objection,
            held_out=bound.sample.drawn,
            written_off=frozenset(bound.written_off.tolist()),
        )

    def explain(self, facts: Facts) -> str:
        detail = facts["detail"]
        text = "{held_out_errors:,} of {held_out:,} held-out labels were predicted wrongly. "
        if detail["predict_with"] == "held-out":
            return text.format_map(detail) + "The predictions were made without those labels."
        return (
            text + "That allows {held_out_max_errors:,} errors (the bound of --predict-with held-out), and "
            "{changed:,} predictions changed once those labels were used."
        ).format_map(detail)


def _written_off(network: Network, bound: HoldoutBound) -> list[str]:
    if not len(bound.written_off) or network.design.kind == "uniform":
        return []
    lost, where = int(bound.sample.counts(network.working)[bound.written_off].sum()), "that are too rarely labelled"
    if network.design.cohorts is not None:
        where = f"of cohorts with too few labels ({some(network.design.cohort_names[c] for c in bound.written_off)})"
    return [f"All {lost:,} working nodes {where} count as wrong. Label a random few of them."]
