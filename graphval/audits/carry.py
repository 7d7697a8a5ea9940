"""Carrying a fixed audit forward to later predictions, at no further delta. Proof:
docs/appendix/audits.md#fixed-audits.
"""

from dataclasses import replace

import numpy as np

from graphval.audits.following import Predictions
from graphval.audits.frozen import Frozen
from graphval.base.arrays import Ints, Mask
from graphval.bounds import accepting, class_sets
from graphval.bounds.losses import class_codes, losses_of
from graphval.bounds.statements import Statement
from graphval.bounds.strata import Sample
from graphval.network.classes import recode


class Carry:
    """An audit's frozen predictions beside tonight's. `frozen` knows every class of tonight's network."""

    def __init__(self, frozen: Frozen, sample: Sample, answered: Ints, tonight: Predictions) -> None:
        network = tonight.network
        self.frozen, self.sample, self.answered, self.tonight = frozen, sample, answered, tonight
        self.where = network._positions(frozen.keys)
        self.still_working = (self.where >= 0) & network.working[self.where]
        self.predicted = recode(tonight.prediction.codes, network.classes, frozen.classes)
        self.is_new = network.working & ~self._tonight(self.still_working)

    def totals(self, audited: list[Statement]) -> tuple[list[Statement], dict[str, int]]:
        """bound now = the audit's bound - resolved + changed + new. Also returns those counts for the errors.

        Only an answer resolves an error. A label that was stored later may be wrong, so it takes nothing off.
        """
        network, flagging = self.tonight.network, self.tonight.flagging
        positive = network.classes[flagging.code] if flagging else None
        code = None if positive is None else self.frozen.classes.index(positive)
        before, bounds = self.frozen.losses(positive), {each.name: each for each in audited}
        statements, counts = [], {}
        each_class = class_codes(network.classes, self.frozen.classes) if self.tonight.per_class else None
        losses = losses_of(network.working, self.predicted, self.tonight.flags, code, None, network.groups, each_class)
        for name, loss in losses.items():
            if name not in bounds:  # a group or class that is new, so that all its nodes count
                statements.append(loss.statement(name, len(network), 0.0))
                continue
            changed, new = int(loss.of(self.where).beyond(before[name]).sum()), int((loss.among & self.is_new).sum())
            resolved = int((before[name].known(self.answered) & ~self.still_working).sum())
            counts[name] = {"changed": changed, "new": new, "resolved": resolved}
            statements.append(loss.statement(name, bounds[name].value - resolved + changed + new, bounds[name].delta))
        return statements, counts["max_errors"]

    def acceptance(self, shares: dict[str, float]) -> accepting.Acceptance | None:
        """By the frozen confidence, among the predictions that are as they were and not known to be wrong."""
        frozen, rate = self.frozen, self.tonight.accept_at
        if rate is None or frozen.confidence is None:
            return None
        errors = frozen.losses(None)["max_errors"]
        eligible = self.still_working & (self.predicted[self.where] == frozen.predicted) & ~errors.known(self.answered)
        wrong = errors.possible(self.answered) & self.sample.drawn
        found = accepting.accept(self.sample, wrong, frozen.confidence, eligible, rate, shares[accepting.NAME])
        return replace(found, accepted=self._tonight(found.accepted))

    def sets(self, shares: dict[str, float]) -> tuple[Mask, Statement] | None:
        """The frozen sets, and the answer where there is one. The audit says nothing of the other nodes' sets."""
        frozen, network, rate = self.frozen, self.tonight.network, self.tonight.sets
        if rate is None or frozen.probabilities is None:
            return None
        strangeness = class_sets.strangeness_of(frozen.probabilities, frozen.predicted)
        complete = frozen.declared and network.classes == frozen.classes
        then, statement = class_sets.class_sets(
            self.sample, strangeness, self.answered, complete, rate, shares[class_sets.NAME]
        )
        then[np.flatnonzero(self.answered >= 0), self.answered[self.answered >= 0]] = True
        covered = self.still_working & (self.sample.rest | (self.answered >= 0))
        sets = np.ones((len(network), len(frozen.classes)), dtype=bool)
        sets[self.where[covered]] = then[covered]
        sets[np.arange(len(network)), self.predicted] = True
        working, listed = int(network.working.sum()), np.array([value in network.classes for value in frozen.classes])
        unsure = 0 if complete else working - int(covered.sum()) + int(then[covered][:, ~listed].any(axis=1).sum())
        return sets[:, listed], replace(statement, value=min(statement.value + unsure, working), of=working)

    def _tonight(self, frozen_nodes: Mask) -> Mask:
        nodes = np.zeros(len(self.tonight.network), dtype=bool)
        nodes[self.where[frozen_nodes]] = True
        return nodes
