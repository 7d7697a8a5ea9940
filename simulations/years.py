"""A standing audit through a year of nights, in worlds where nodes come, go and change class, and reviewers err.

4,000 nodes of three equal classes, a fifth predicted wrongly. Each night 20 arrive and 0.5% are predicted afresh.
"""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np

import graphval as gv
from graphval.audits.answers import Answer
from graphval.base.ids import now
from graphval.network.attributes import Attribute
from graphval.network.design import Design
from graphval.network.links import Links
from simulations.standing_audits import actual, frozen_of, made_up_night

CLASSES, FIRST_DAY = ("a", "b", "c"), datetime(2027, 1, 1, tzinfo=UTC)
_WRONG = 0.2


@dataclass(frozen=True)
class World:
    deleted: int = 0  # nodes a night
    random_answers: float = 0
    missed_errors: float = 0  # the share of the errors at which reviewers repeat the prediction
    changing: float = 0  # the share of the classes, each night
    model_follows: bool = False  # a change, within days
    changed_get_labels: bool = False  # within days
    changes_reported: bool = False  # those of the nodes that have an answer
    hostile: bool = False  # answers train the model, found errors are deleted, and every statement is asked for


WORLDS = {
    "arrivals alone": World(),
    "20 deletions a night": World(deleted=20),
    "3% of answers are random": World(random_answers=0.03),
    "reviewers miss 15% of the errors": World(missed_errors=0.15),
    "0.02% of classes change each night": World(changing=0.0002),
    "0.1% do": World(changing=0.001),
    "0.1%, and the model follows": World(changing=0.001, model_follows=True),
    "0.1%, and changed nodes get labels": World(changing=0.001, changed_get_labels=True),
    "0.1%, and changes are reported": World(changing=0.001, changes_reported=True),
}
HOSTILE = World(changing=0.0002, hostile=True)


class Year(NamedTuple):
    false: np.ndarray  # for each night, whether any statement was
    slack: np.ndarray  # for each night, of the bound on the error rate
    audit: gv.Audit


def year(world, seed, *, nodes=4000, arrivals=20, nights=364, days_apart=1, size=400, **starting):
    """Each night's figure is read as the run gives it, when the rows of earlier nights have their answers."""
    rng, total = np.random.default_rng(seed), nodes + arrivals * nights
    truth, present, stale = rng.integers(3, size=total), np.arange(total) < nodes, np.zeros(total, dtype=bool)
    stored, groups, values = np.full(total, -1), rng.integers(4, size=total), rng.lognormal(size=total)

    def afresh(which):
        return (truth[which] + (rng.random(len(which)) < _WRONG) * rng.integers(1, 3, len(which))) % 3

    def tonight(day):
        keys = np.flatnonzero(present)
        parts = (
            {"groups": Attribute("category", groups[keys], tuple("wxyz")), "values": values[keys]}
            if world.hostile
            else {}
        )
        links, design = Links.build(len(keys), {}), Design(scope=np.ones(len(keys), dtype=bool))
        network = gv.Network(
            keys=keys, links=links, classes=CLASSES, codes=stored[keys], declared=True, design=design, **parts
        )
        night = made_up_night(
            network, predicted[keys], predicted[keys] == 0 if world.hostile else None, sure=1 - _WRONG
        )
        return replace(night, now=day, run_id=now(day), delta=starting.get("delta", 0.05))

    def answered(audit, day):
        rows = [row for row in map(audit.rows.listed.__getitem__, audit.open_rows) if present[row[0]]]
        keys = np.array([key for key, _ in rows], dtype=int)
        said = np.where(rng.random(len(keys)) < world.missed_errors, predicted[keys], truth[keys])
        said = np.where(rng.random(len(keys)) < world.random_answers, rng.integers(3, size=len(keys)), said)
        if world.hostile:
            present[keys[(said != predicted[keys]) & (rng.random(len(keys)) < 0.5)]] = False
            predicted[keys] = said
        at = now(day)
        return audit.with_answers(
            Answer(key, CLASSES[code], at, turn=turn) for (key, turn), code in zip(rows, said, strict=True)
        )

    def reported(audit, changed, day):
        rows = [(key, len(audit.rows.of_node[key]) - 1) for key in changed.tolist() if key in audit.answers]
        return audit.with_answers(
            Answer(key, CLASSES[truth[key]], now(day), turn=turn, changed=True) for key, turn in rows
        )

    predicted, false, slack = afresh(np.arange(total)), [], []
    audit = gv.start_audit(frozen_of(tonight(FIRST_DAY)), size=size, seed=seed, now=FIRST_DAY, **starting)
    audit = answered(audit, FIRST_DAY)
    for number in range(nights):
        day, here = FIRST_DAY + timedelta(days=(number + 1) * days_apart), np.flatnonzero(present)
        changed = rng.choice(here, int(world.changing * days_apart * len(here) + rng.random()), replace=False)
        truth[changed], stale[changed] = (truth[changed] + rng.integers(1, 3, len(changed))) % 3, True
        noticed = np.flatnonzero(stale & (rng.random(total) < 0.3))
        stale[noticed] = False
        again = np.r_[here[rng.random(len(here)) < 0.005], noticed if world.model_follows else here[:0]]
        predicted[again] = afresh(again)
        if world.changed_get_labels:
            stored[noticed] = truth[noticed]
        if world.changes_reported:
            audit = reported(audit, changed, day)
        present[rng.choice(here, world.deleted, replace=False)] = False
        present[nodes + number * arrivals : nodes + (number + 1) * arrivals] = True
        followed = audit.follow(night := tonight(day))
        true, errors = actual(night, truth[night.network.keys]), followed.statements[0]
        false.append(any(each.value < true[each.name] for each in followed.statements))
        slack.append((errors.value - true["max_errors"]) / errors.of)
        audit = answered(followed.audit, day)
    return Year(np.array(false), np.array(slack), audit)
