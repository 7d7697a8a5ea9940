"""What a later run changes in the predictions that a period tracks."""

from dataclasses import dataclass, replace

import numpy as np

from graphval.audits.following import Predictions
from graphval.audits.standing.plan import Plan
from graphval.audits.standing.terms import Terms
from graphval.audits.standing.tossing import Changes
from graphval.audits.standing.tracked import MISSED_VALUE, TrackedNodes, group_statements
from graphval.base.arrays import Floats, Ints, Mask
from graphval.bounds.statements import CLASS_ALARMS, CLASS_MISSES, GROUP, Statement, family_of
from graphval.network.classes import recode

# A tracked value stands while the real one is a little under it, so that a balance that moves daily makes few terms.
_HEADROOM, _SLACK = 1.1, 0.8


@dataclass(frozen=True, kw_only=True, eq=False)
class Night:
    tracked: TrackedNodes
    changes: Changes
    places: Ints  # of each changed node in `tracked`, or -1
    counts: dict[str, int]


def night_of(plan: Plan, tracked: TrackedNodes, tonight: Predictions, joined: Mask, guesses: Ints) -> Night:
    """`plan` must list the network's classes. Working nodes are tracked if they were before, or have `joined`."""
    network = tonight.network
    where = network._positions(tracked.keys)
    stays = (where >= 0) & network.working[where]
    earlier = np.full(len(network), -1)
    earlier[where[stays]] = np.flatnonzero(stays)
    nodes = np.flatnonzero(network.working & (joined | (earlier >= 0)))
    before = tracked.of(earlier[nodes])
    now = _tracking(plan, before, tonight, nodes)

    moved, left = np.flatnonzero(now.differs(before)), np.flatnonzero(~stays)
    places = np.concatenate([moved, np.full(len(left), -1)])
    old, new = tracked.of(np.concatenate([earlier[nodes[moved]], left])), now.of(places)
    at = np.concatenate([nodes[moved], where[left]])
    columns = recode(np.append(np.arange(len(plan.classes)), -1), plan.classes, network.classes)

    def belief(which: Ints, codes: Ints) -> Floats:
        """A stored label is no answer, since it may be wrong. But it is a good guess."""
        column, label = columns[codes], guesses[at[which]]
        chance = np.where(label >= 0, label == column, tonight.prediction.probabilities[at[which], column])
        return np.where(column >= 0, chance, 0).astype(np.float64)

    changes = Changes(
        keys=np.concatenate([now.keys[moved], tracked.keys[left]]),
        terms=Terms.between(plan.losses(old), plan.losses(new)),
        belief=belief,
        labelled=guesses[at] >= 0,
        deleted=at < 0,
    )
    counts = {
        "new": ~old.working,
        "changed": old.working & new.working,
        "left": ~new.working & (at >= 0),
        "deleted": at < 0,
        "moved": old.working & new.working & ((old.predicted != new.predicted) | (old.flags != new.flags)),
    }
    return Night(tracked=now, changes=changes, places=places, counts={k: int(v.sum()) for k, v in counts.items()})


def _flags_its_class(plan: Plan, tonight: Predictions) -> bool:
    """Whether the run flags the class that the audit was started for."""
    if plan.positive is None or tonight.flagging is None:
        return False
    return tonight.network.classes[tonight.flagging.code] == plan.classes[plan.positive]


def asked_for(plan: Plan, tonight: Predictions) -> Mask:
    """For each of the plan's statements, whether the run says all that it depends on."""
    network, flags = tonight.network, _flags_its_class(plan, tonight)
    given = {
        "max_errors": True,
        "max_false_alarms": flags,
        "max_misses": flags,
        "max_accepted_errors": tonight.accepted is not None,
        MISSED_VALUE: flags and _unflagged_value(tonight) is not None,
        GROUP: network.groups is not None,
        CLASS_ALARMS: tonight.per_class,
        CLASS_MISSES: tonight.per_class,
    }
    return np.array([given[family_of(name)] for name in plan.names])


def statements_for(bounded: list[Statement], tonight: Predictions) -> tuple[list[Statement], list[str]]:
    """The statements that the run calls for, and the names of those that are trivial since none was reserved."""
    trivial = {name: loss.statement(name, len(tonight.network), 0.0) for name, loss in tonight.losses().items()}
    if (whole := _unflagged_value(tonight)) is not None:
        trivial[MISSED_VALUE] = replace(trivial["max_misses"], name=MISSED_VALUE, value=whole)
    found = {each.name: each for each in bounded if each.name in trivial}
    return list((trivial | found).values()), [name for name in trivial if name not in found]


def _unflagged_value(tonight: Predictions) -> float | None:
    """None unless every node that could be missed has a value."""
    network = tonight.network
    if tonight.flags is None or network.values is None:
        return None
    whole = float(network.values[network.working & ~tonight.flags].sum())
    return None if np.isnan(whole) else whole


def _tracking(plan: Plan, before: TrackedNodes, tonight: Predictions, nodes: Ints) -> TrackedNodes:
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
        old = before.values
        real = np.where(np.isnan(network.values[nodes]), old, network.values[nodes])
        cases = [~before.working | (real < _SLACK * old), real > old]
        now = replace(now, values=np.select(cases, [real, _HEADROOM * real], old))
    return now
