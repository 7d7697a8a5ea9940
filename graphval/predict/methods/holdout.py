"""The holdout as a method. Its mathematics is in `bounds/holdout.py`."""

from graphval.base.arrays import Ints
from graphval.base.errors import some
from graphval.base.notices import Notice
from graphval.bounds.assumption.scores import check_scores, of_two
from graphval.bounds.hiding import draw_format_1, draw_holdout
from graphval.bounds.holdout import holdout_bound
from graphval.bounds.sizing import small_size
from graphval.bounds.strata import Sample
from graphval.bounds.wording import Facts
from graphval.network.snapshot import Network
from graphval.predict.explaining.fitted import Fitted
from graphval.predict.hidden import hide_and_predict
from graphval.predict.methods.method import Bounded, Problem, Sampled
from graphval.predict.methods.subsets import shares_of, with_subsets
from graphval.predict.settings import Settings
from graphval.predict.sources import Learning, Predicted
from graphval.predict.trained import Remembering, Trained, labels_of


class Holdout(Sampled):
    name = "holdout"

    def own_options(self, settings: Settings) -> list[str]:
        given = {"--predict-with held-out": settings.predict_with == "held-out", "--holdout": settings.holdout}
        return [option for option, value in given.items() if value]

    def suits(self, problem: Problem) -> tuple[bool, str | None]:
        return True, None

    def bound(self, problem: Problem) -> Bounded:
        network, settings, two_tests = problem.network, problem.settings, problem.context.format > 1
        check = of_two(problem.check) if two_tests else problem.check
        if (stored := _reusable(problem)) and (stored.held_out or self.objection(problem, check)):
            # New links might call for another size. With no guarantee to give, the model saw every label.
            sample = draw_holdout(network, settings.seed, stored.held_out)
        elif two_tests:
            sample = draw_for(network, settings, _uses_all_labels(problem, self.objection(problem, check)))
        else:
            sample = draw_format_1(network, settings.seed)
        classifier = problem.classifier
        fitting = classifier if stored is None else Remembering(classifier, stored)
        tested = hide_and_predict(network, fitting, sample, settings.seed)
        if two_tests:
            check = of_two(problem.check, check_scores(tested))
        objection = self.objection(problem, check)
        model, prediction = tested.model, tested.prediction
        if all_labels := _uses_all_labels(problem, objection):
            # Without a guarantee an audit comes next. It should freeze what later runs will predict from all labels.
            model, prediction = tested.with_all_labels(refit=fitting if objection else None)
        view = network.view() if all_labels else tested.blind
        reused = stored if stored is not None and model is stored.model else None
        fitted = Fitted(classifier, view, settings.seed, model, view if objection else tested.blind, reused)
        for_totals, shares = shares_of(problem, self.delta(problem))
        bound = holdout_bound(tested, prediction, for_totals, problem.flagging)
        counts = ("held_out", "held_out_errors", "held_out_max_errors", "changed")
        totals = Bounded(
            statements=bound.statements,
            predicted=Predicted(prediction, fitted),
            detail={"predict_with": "all-labels" if all_labels else "held-out"}
            | {name: getattr(bound, name) for name in counts},
            estimated_error_rate=tested.estimated_error_rate,
            warnings=written_off_notices(network, sample, bound.written_off),
            objection=objection,
            check=check,
            held_out=sample.drawn,
            written_off=frozenset(bound.written_off.tolist()),
        )
        return with_subsets(totals, problem, tested, shares)

    def explain(self, facts: Facts) -> str:
        text = "{held_out_errors:,} of {held_out:,} held-out labels were predicted wrongly. "
        if facts["detail"]["predict_with"] == "held-out":
            text += (
                "The predictions were made without those labels, which trades a little accuracy for a lower bound. "
                "--predict-with all-labels uses them all."
            )
        else:
            text += (
                "That allows {held_out_max_errors:,} errors, and {changed:,} predictions changed once those labels "
                "were used."
            )
        return text.format_map(facts["detail"])


def _reusable(problem: Problem) -> Trained | None:
    """Were anything else different, the holdout would be drawn from labels that the stored model saw."""
    stored = problem.source.stored if isinstance(problem.source, Learning) else None
    same = stored and stored.settings == problem.settings.record() and stored.labels == labels_of(problem.network)
    return stored if same else None


def _uses_all_labels(problem: Problem, objection: str | None) -> bool:
    if problem.settings.predict_with == "auto":
        return objection is not None or problem.context.format == 1
    return problem.settings.predict_with == "all-labels"


def draw_for(network: Network, settings: Settings, all_labels: bool) -> Sample:
    """The holdout that these settings ask for. Predictions from all labels want a small one."""
    labelled = int(network.labelled.sum())
    if settings.holdout is not None:
        return draw_holdout(network, settings.seed, min(round(settings.holdout * labelled), max(labelled - 1, 0)))
    return draw_holdout(network, settings.seed, small_size(labelled) if all_labels else None)


def written_off_notices(network: Network, sample: Sample, strata: Ints) -> list[str]:
    if not len(strata) or network.design.kind == "uniform":
        return []
    lost, where = int(sample.counts(network.working)[strata].sum()), "that are too rarely labelled"
    if network.design.cohorts is not None:
        where = f"of cohorts with too few labels ({some(network.design.cohort_names[c] for c in strata)})"
    text = f"All {lost:,} unlabelled nodes {where} count as wrong. Label a random few of them."
    return [Notice("counted_wrong", text)]
