"""Which bound to use. The choice reads sizes and settings, and never a class or a result."""

from graphval.base.errors import InputError, require_choice
from graphval.predict.methods.carried import Carried
from graphval.predict.methods.holdout import Holdout
from graphval.predict.methods.method import Method, Problem
from graphval.predict.methods.unbounded import Unbounded
from graphval.predict.methods.unseen import Unseen
from graphval.predict.methods.worst_likely import WorstLikely

# `auto` takes the first that suits.
METHODS: dict[str, Method] = {
    method.name: method for method in (Carried(), Unseen(), Unbounded(), WorstLikely(), Holdout())
}


def choose_method(problem: Problem) -> tuple[Method, str]:
    """The method, and the reason for it."""
    settings, audit = problem.settings, problem.context.audit
    require_choice("--method", settings.method, ["auto", *METHODS])
    if audit is not None and audit.status == "open":
        raise InputError(f"Audit {audit.audit_id} has no answers yet. Close it first.")
    owned = [(option, method) for method in METHODS.values() for option in method.own_options(settings)]
    if settings.method in METHODS:
        chosen, reason = METHODS[settings.method], "it was asked for"
    elif owned:
        chosen, reason = owned[0][1], f"{owned[0][0]} belongs to it"
    else:
        chosen, reason = _first_that_suits(problem)
    if not chosen.subsets:
        owned += [(option, METHODS[Holdout.name]) for option in problem.subset_options]
    for option, owner in owned:
        if owner is not chosen:
            raise InputError(
                f"{option} does not go with the {chosen.name} method. Leave it out, or use --method {owner.name}."
            )
    return chosen, reason


def _first_that_suits(problem: Problem) -> tuple[Method, str]:
    """A method that gives no reason is taken for the reason that the one before it was not."""
    reason = ""
    for method in METHODS.values():
        suits, why = method.suits(problem)
        reason = why or reason
        if suits:
            break
    return method, reason
