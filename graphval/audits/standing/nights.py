"""What a later run changes in the predictions that an audit holds."""

from dataclasses import dataclass, replace

import numpy as np

from graphval.audits.audit import Tonight
from graphval.audits.standing.held import MISSED_VALUE, Held, group_statements
from graphval.audits.standing.plan import Plan
from graphval.audits.standing.terms import Terms
from graphval.audits.standing.tossing import Changes
from graphval.base.arrays import Floats, Ints
from graphval.bounds.losses import losses_of
from graphval.bounds.statements import Statement
from graphval.network.classes import recode

# A held value stands while the real one is a little under it, so that a balance that moves daily makes few terms.
_HEADROOM, _SLACK = 1.1, 0.8


@dataclass(frozen=True, kw_only=True, eq=False)
class Night:
    held: Held
    changes: Changes
    places: Ints  # of each changed node in `held`, or -1
    counts: dict[str, int]


def night_of(plan: Plan, held: Held, tonight: Tonight) -> Night:
    """`plan` must list the network's classes."""
    network = tonight.network
    nodes, where = np.flatnonzero(network.working), network._positions(held.keys)
    stays = (where >= 0) & network.working[where]
    earlier = np.full(len(network), -1)
    earlier[where[stays]] = np.flatnonzero(stays)
    before = held.of(earlier[nodes])
    now = _holding(plan, before, tonight, nodes)

    moved, left = np.flatnonzero(now.differs(before)), np.flatnonzero(~stays)
    places = np.concatenate([moved, np.full(len(left), -1)])
    old, new = held.of(np.concatenate([earlier[nodes[moved]], left])), now.of(places)
    at = np.concatenate([nodes[moved], where[left]])
    columns = recode(np.append(np.arange(len(plan.classes)), -1), plan.classes, network.classes)

    def belief(which: Ints, codes: Ints) -> Floats:
        """A stored label is no answer, since it may be wrong. But it is a good guess."""
        column, label = columns[codes], network.codes[at[which]]
        chance = np.where(label >= 0, label == column, tonight.prediction.probabilities[at[which], column])
        return np.where(column >= 0, chance, 0).astype(np.float64)

    changes = Changes(
        keys=np.concatenate([now.keys[moved], held.keys[left]]),
        terms=Terms.between(plan.losses(old), plan.losses(new)),
        belief=belief,
        labelled=network.known[at],
        deleted=at < 0,
    )
    counts = {
        "new": ~old.working,
        "changed": old.working & new.working,
        "left": ~new.working & (at >= 0),
        "deleted": at < 0,
    }
    return Night(held=now, changes=changes, places=places, counts={k: int(v.sum()) for k, v in counts.items()})


def _flags_its_class(plan: Plan, tonight: Tonight) -> bool:
    """Whether the run flags the class that the audit was started for."""
    if plan.positive is None or tonight.flagging is None:
        return False
    return tonight.network.classes[tonight.flagging.code] == plan.classes[plan.positive]


def statements_for(plan: Plan, reserved: list[Statement], tonight: Tonight) -> tuple[list[Statement], list[str]]:
    """The statements that the run calls for, and the names of those that are trivial since none was reserved."""
    network, code = tonight.network, tonight.flagging.code if tonight.flagging else None
    losses = losses_of(network.working, tonight.prediction.codes, tonight.flags, code, tonight.accepted, network.groups)
    trivial = {name: loss.statement(name, len(network), 0.0) for name, loss in losses.items()}
    if "max_misses" in losses and network.values is not None:
        whole = float(network.values[losses["max_misses"].among].sum())
        trivial[MISSED_VALUE] = replace(trivial["max_misses"], name=MISSED_VALUE, value=whole)
    barred = () if _flags_its_class(plan, tonight) else ("max_false_alarms", "max_misses", MISSED_VALUE)
    bounded = {each.name: each for each in reserved if each.name in trivial and each.name not in barred}
    return list((trivial | bounded).values()), [name for name in trivial if name not in bounded]


def _holding(plan: Plan, before: Held, tonight: Tonight, nodes: Ints) -> Held:
    """Tonight's working nodes. What the run is silent on, or the audit has no statement about, stays as it was."""
    network, prediction = tonight.network, tonight.prediction
    now = replace(
        before,
        keys=network.keys[nodes],
        working=np.ones(len(nodes), dtype=bool),
        predicted=recode(prediction.codes[nodes], network.classes, plan.classes),
        confidence=prediction.confidence[nodes].astype(np.float16),
    )
    if _flags_its_class(plan, tonight) and tonight.flagging and tonight.flags is not None:
        probability = prediction.probabilities[nodes, tonight.flagging.code].astype(np.float16)
        now = replace(now, flags=tonight.flags[nodes], probability=probability)
    elif plan.negative is not None:
        now = replace(now, flags=now.predicted == plan.positive)
    if "max_accepted_errors" in plan.names and tonight.accepted is not None:
        now = replace(now, accepted=tonight.accepted[nodes])
    if network.groups is None:
        now = replace(now, groups=np.where(before.working, before.groups, -1))
    else:
        now = replace(now, groups=group_statements(plan.names, network.groups)[nodes])
    if MISSED_VALUE in plan.names and network.values is not None:
        real, old = network.values[nodes], before.values
        cases = [~before.working | (real < _SLACK * old), real > old]
        now = replace(now, values=np.select(cases, [real, _HEADROOM * real], old))
    return now
