"""The worst likely assignment as a method. Its mathematics is in `bounds/worst_likely/`."""

from graphval.bounds.statements import Statement
from graphval.bounds.wording import Facts
from graphval.bounds.worst_likely.bound import worst_likely_bound
from graphval.bounds.worst_likely.budget import make_budget
from graphval.predict.explaining.fitted import Fitted
from graphval.predict.hidden import hide_and_predict
from graphval.predict.methods.holdout import draw_for
from graphval.predict.methods.method import Bounded, Problem, Sampled
from graphval.predict.settings import Settings
from graphval.predict.sources import Predicted

_SEARCH = ("splits", "parts", "failed_parts", "without_replacement")
_MOST_WORKING = 32  # beyond this the holdout is as tight
_MOST_SECONDS = 30


class WorstLikely(Sampled):
    name = "worst-likely"
    subsets = False

    def own_options(self, settings: Settings) -> list[str]:
        given = ["--" + name.replace("_", "-") for name in _SEARCH if getattr(settings, name)]
        return given + ["`sampler`"] * (settings.sampler is not None)

    def suits(self, problem: Problem) -> tuple[bool, str | None]:
        network, working = problem.network, int(problem.network.working.sum())
        if working > _MOST_WORKING:
            return False, f"it is the tighter bound for more than {_MOST_WORKING} working nodes"
        if problem.subset_options:
            return False, f"the worst likely assignment has no bounds for {problem.subset_options[0]}"
        if not network.declared:
            return False, "the worst likely assignment needs the classes declared with --class"
        if make_budget(network, problem.classifier, self.delta(problem)).seconds > _MOST_SECONDS:
            return False, "the worst likely assignment would take too long with this classifier"
        return True, f"with only {working} working nodes it is quick, and it holds out no label"

    def bound(self, problem: Problem) -> Bounded:
        network, settings, objection = problem.network, problem.settings, self.objection(problem)
        delta, working = self.delta(problem), int(network.working.sum())
        search = {name: getattr(settings, name) for name in (*_SEARCH, "sampler", "scheduler")}
        search["format_1"] = problem.context.format == 1
        bound = worst_likely_bound(network, problem.classifier, delta=delta, seed=settings.seed, **search)
        # This bound comes with no estimate, so a holdout supplies one.
        tested = hide_and_predict(network, problem.classifier, draw_for(network, settings, True), settings.seed)
        return Bounded(
            statements=[Statement(name="max_errors", value=int(bound.max_errors), of=working, delta=delta)],
            predicted=Predicted(bound.prediction, Fitted(problem.classifier, network.view(), settings.seed, None)),
            detail={name: getattr(bound, name) for name in (*_SEARCH, "compiled", "exact")},
            estimated_error_rate=tested.estimated_error_rate,
            objection=objection,
        )

    def explain(self, facts: Facts) -> str:
        detail = facts["detail"]
        failed = f", of which {detail['failed_parts']} may fail" if detail["failed_parts"] else ""
        how = "compiled search" if detail["compiled"] else "enumeration"
        return f"The real split was ranked among {detail['splits']:,}, in {detail['parts']} part(s){failed}, by {how}."
