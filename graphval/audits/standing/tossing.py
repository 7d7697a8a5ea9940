"""One step of an audit: each changed node gets a chance and one coin, which all the statements share."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from graphval.audits.standing.held import Held
from graphval.audits.standing.ledger import Ledger
from graphval.audits.standing.plan import Plan
from graphval.audits.standing.terms import Terms
from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.base.randomness import node_uniforms
from graphval.network.keys import positions_of


@dataclass(frozen=True, kw_only=True, eq=False)
class Changes:
    """Some nodes, and their terms. All of it is settled before any of their coins is tossed."""

    keys: Array
    terms: Terms
    belief: Callable[[Ints, Ints], Floats]  # the chance that some of these nodes have some classes
    labelled: Mask  # where that comes from a stored label
    deleted: Mask  # nobody could answer for these

    def chances(self, rates: Floats) -> Floats:
        """Each node's: the most that any of its terms needs, which is its statement's rate times its reach."""
        needed = np.zeros(len(self.keys))
        np.maximum.at(needed, self.terms.node, rates[self.terms.statement] * self.terms.reach)
        return np.where(self.deleted, 0, np.minimum(needed, 1))

    def guesses(self) -> Floats:
        """[term, source]: a stored label's guess where there is one; and else the model's, and the range's middle."""
        terms = self.terms
        believed, labelled = terms.expected(self.belief), self.labelled[terms.node]
        return np.column_stack([believed * labelled, believed * ~labelled, (terms.most + terms.least) / 2 * ~labelled])


def whole_pass(plan: Plan, held: Held) -> Changes:
    """Every loss, as a change from nothing."""
    terms = Terms.between(plan.losses(replace(held, working=(nobody := ~held.working))), plan.losses(held))
    return Changes(
        keys=held.keys,
        terms=terms,
        belief=lambda nodes, codes: held.belief(nodes, codes, plan.positive),
        labelled=nobody,
        deleted=nobody,
    )


def coins(keys: Array, seed: int, step: int) -> Floats:
    """Two uniform numbers for each key, which depend on nothing else: its coin, and its place on the sheet."""
    told_apart = np.array([repr(key) for key in keys], dtype=object) if keys.dtype == object else keys  # 7 from "7"
    return node_uniforms(pd.util.hash_array(told_apart, categorize=False), 2, seed, "standing audit", step)


def toss(
    changes: Changes, rates: Floats, asked: Array, uniforms: Floats, is_pass: bool
) -> tuple[Ledger, Array, Floats]:
    """The step's entry in the ledger, all the nodes asked about after it, and each node's chance as a new row.

    A node that has been asked about has the chance 1, and needs no new question. A deleted one that has not has the
    chance 0: its terms take their largest value, which is 0.
    """
    terms, offered, place = changes.terms, changes.chances(rates), positions_of(changes.keys, asked).copy()
    chance, expected = np.where(place >= 0, 1, offered), offered[place < 0].sum()
    drawn = uniforms[:, 0] < chance
    new = np.flatnonzero(drawn & (place < 0))
    new = new[np.argsort(uniforms[new, 1])]
    place[new] = len(asked) + np.arange(len(new))

    guess, kept = changes.guesses() * ((chance > 0) & (chance < 1))[terms.node, None], drawn[terms.node]
    rows = terms.of(kept)

    def summed(per_term: Floats) -> Floats:
        return np.bincount(terms.statement, per_term, len(rates))[None].astype(np.float64)

    entry = Ledger(
        is_pass=np.array([is_pass]),
        expected=np.array([expected]),
        rates=rates[None],
        guessed=np.stack([summed(source) for source in guess.T], axis=-1),
        undrawn=summed(terms.most * ~kept),
        step=np.zeros(len(rows.node), dtype=np.int64),
        chance=chance[rows.node],
        guess=guess[kept],
        **vars(replace(rows, node=place[rows.node])),
    )
    return entry, np.concatenate([asked, changes.keys[new]]), offered
