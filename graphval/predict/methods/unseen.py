"""The labels that another tool never saw, as a method. Its mathematics is in `bounds/unseen.py`."""

import numpy as np

from graphval.audits.audit import Audit
from graphval.audits.evidence import LEVEL
from graphval.base.arrays import Mask
from graphval.base.errors import InputError
from graphval.base.notices import Notice
from graphval.bounds.assumption.check import Check
from graphval.bounds.assumption.unseen import check_unseen, expected_errors_if_too_few
from graphval.bounds.holdout import Tested, holdout_bound
from graphval.bounds.unseen import unseen_sample
from graphval.bounds.wording import Facts, standout
from graphval.network.classes import UNKNOWN, recode
from graphval.network.snapshot import Network
from graphval.predict.methods.holdout import written_off_notices
from graphval.predict.methods.method import Bounded, Problem, Sampled
from graphval.predict.methods.subsets import shares_of, with_subsets

_PERFECT = 100  # with no error in this many labels, it is worth asking whether they were copied
_MAY_HAVE_SEEN = (
    "It may have seen them after all: in training, tuning or prompts, or as its inputs. Check --trained-on."
)


class Unseen(Sampled):
    name = "unseen"

    def suits(self, problem: Problem) -> tuple[bool, str | None]:
        supplied = problem.network.supplied
        if supplied is None or supplied.seen is None or not problem.network.labelled.any():
            return False, None
        return True, "the predictions are another tool's, and it never saw some of the labels"

    def assumption(self, problem: Problem) -> str:
        network = problem.network
        seen = int((network.labelled & _seen(network)).sum())
        saw = "the other tool saw none of their classes"
        if seen:
            saw = f"the {seen:,} that the other tool saw are a uniform part of them, not split off by class or time"
        return f"{super().assumption(problem)}, {saw}, and one model predicted both the unseen and the unlabelled nodes"

    def bound(self, problem: Problem) -> Bounded:
        network, seed = problem.network, problem.settings.seed
        seen, predicted = _seen(network), problem.source.predict(network)
        sample, prediction = unseen_sample(network, seen, seed), predicted.prediction
        blind = network.view(network.known & ~sample.drawn)
        tested = Tested(network=network, seed=seed, sample=sample, blind=blind, prediction=prediction)
        check = check_unseen(tested, seen)
        for_totals, shares = shares_of(problem, self.delta(problem))
        bound = holdout_bound(tested, prediction, for_totals, problem.flagging)
        totals = Bounded(
            statements=bound.statements,
            predicted=predicted,
            detail={name: getattr(bound, name) for name in ("held_out", "held_out_errors")}
            | {"seen": int((network.labelled & seen).sum())},
            estimated_error_rate=tested.estimated_error_rate,
            warnings=[*written_off_notices(network, sample, bound.written_off), *_perfect_fit(tested)],
            objection=_untestable(tested)
            or self.objection(problem, check)
            or _better_than_its_confidence(tested)
            or _better_than_the_audit(tested, bound.max_errors, problem.context.audit),
            check=check,
            held_out=sample.drawn,
            written_off=frozenset(bound.written_off.tolist()),
        )
        return with_subsets(totals, problem, tested, shares)

    def suspicion(self, check: Check) -> str:
        return (
            "The labels that the other tool is said not to have seen do not look like a random sample. It may have "
            f"seen them, or they were not picked at random. {standout(vars(check))}"
        )

    def explain(self, facts: Facts) -> str:
        text = "{held_out_errors:,} of {held_out:,} labels that the other tool never saw were predicted wrongly."
        return (text + " The {seen:,} that it saw are not used." * bool(facts["detail"]["seen"])).format_map(
            facts["detail"]
        )


def _seen(network: Network) -> Mask:
    if network.supplied is None or network.supplied.seen is None:
        raise InputError("--method unseen is for another tool's predictions. It needs --predictions and --trained-on.")
    return network.supplied.seen


def _untestable(tested: Tested) -> str | None:
    drawn = tested.sample.drawn
    if not drawn.any():
        return "By --trained-on the other tool saw every label, so none is left to test it on."
    if (tested.prediction.codes[drawn] == UNKNOWN).all():
        return (
            f"None of the {drawn.sum():,} labelled nodes that the other tool never saw has a prediction. Have it "
            "predict those too, with the same model and without their classes."
        )
    return None


def _perfect_fit(tested: Tested) -> list[Notice]:
    if (size := int(tested.sample.drawn.sum())) < _PERFECT or tested.wrong.any():
        return []
    text = (
        f"All {size:,} unseen labels match their predictions. Some tools copy a known class in place of predicting "
        "it, and then this bound is false. If yours might, check it with an audit."
    )
    return [Notice("perfect_fit", text)]


def _better_than_its_confidence(tested: Tested) -> str | None:
    if (expected := expected_errors_if_too_few(tested)) is None:
        return None
    return (
        f"The other tool gets only {tested.wrong.sum():,} of {tested.sample.drawn.sum():,} unseen labels wrong, where "
        f"its own confidence expects about {expected:,}. {_MAY_HAVE_SEEN} If its confidence is no probability, leave "
        "--confidence out."
    )


def _better_than_the_audit(tested: Tested, max_errors: int, audit: Audit | None) -> str | None:
    """The errors that an audit shows, less one for each of its predictions that has since gone or changed."""
    if audit is None or not audit.answers:
        return None
    network, frozen = tested.network, audit.frozen
    where = network._positions(frozen.keys)
    same = recode(frozen.predicted, frozen.classes, network.classes) == tested.prediction.codes[where]
    moved = np.count_nonzero(~((where >= 0) & network.working[where] & same))
    if (least := audit.least(LEVEL).get("max_errors", 0) - moved) <= max_errors:
        return None
    return (
        f"The labels allow at most {max_errors:,} errors, but audit {audit.audit_id} shows at least {least:,}. So the "
        f"other tool fits the labels too well. {_MAY_HAVE_SEEN}"
    )
