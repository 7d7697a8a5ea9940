"""Carrying a fixed audit forward to later predictions, at no further delta. Proof: docs/audits.md#fixed-audits."""

from graphval.audits.audit import Tonight
from graphval.audits.frozen import Frozen
from graphval.base.arrays import Ints
from graphval.bounds.losses import losses_of
from graphval.bounds.statements import Statement
from graphval.network.classes import recode


def carry_forward(
    frozen: Frozen, answered: Ints, audited: list[Statement], tonight: Tonight
) -> tuple[list[Statement], dict[str, int]]:
    """bound now = the audit's bound - resolved + changed + new. Also returns those counts for the errors.

    Only an answer resolves an error. A label that was stored later may be wrong, so it takes nothing off.
    """
    network, classes = tonight.network, frozen.classes
    where = network._positions(frozen.keys)
    still_working = (where >= 0) & network.working[where]
    is_new = network.working
    is_new[where[still_working]] = False

    positive = network.classes[tonight.flagging.code] if tonight.flagging else None
    code = None if positive is None else classes.index(positive)
    predicted = recode(tonight.prediction.codes, network.classes, classes)
    now = losses_of(network.working, predicted, tonight.flags, code, tonight.accepted, network.groups)
    before, bounds = frozen.losses(positive), {each.name: each for each in audited}
    statements, counts = [], {}
    for name, loss in now.items():
        if name not in bounds:  # the audit has no such statement, so every node of it counts
            statements.append(loss.statement(name, len(network), 0.0))
            continue
        counts[name] = {
            "changed": int(loss.of(where).beyond(before[name]).sum()),
            "new": int((loss.among & is_new).sum()),
            "resolved": int((before[name].known(answered) & ~still_working).sum()),
        }
        most = bounds[name].value - counts[name]["resolved"] + counts[name]["changed"] + counts[name]["new"]
        statements.append(loss.statement(name, most, bounds[name].delta))
    return statements, counts["max_errors"]
