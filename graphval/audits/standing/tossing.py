"""One step of an audit: each changed node gets a chance and one coin, which all the statements share."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from graphval.audits.standing.ledger import Ledger
from graphval.audits.standing.plan import Plan
from graphval.audits.standing.terms import Terms
from graphval.audits.standing.tracked import TrackedNodes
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

    @cached_property
    def guesses(self) -> Floats:
        """[term, source]: a stored label's guess where there is one; and else the model's, and the range's middle."""
        terms = self.terms
        believed, labelled = terms.expected(self.belief), self.labelled[terms.node]
        return np.column_stack([believed * labelled, believed * ~labelled, (terms.most + terms.least) / 2 * ~labelled])


def whole_pass(plan: Plan, tracked: TrackedNodes) -> Changes:
    """Every loss, as a change from nothing."""
    terms = Terms.between(plan.losses(replace(tracked, working=(nobody := ~tracked.working))), plan.losses(tracked))
    return Changes(
        keys=tracked.keys,
        terms=terms,
        belief=lambda nodes, codes: tracked.belief(nodes, codes, plan.positive),
        labelled=nobody,
        deleted=nobody,
    )


def coins(keys: Array, seed: int, period: int, step: int, digest: str = "") -> Floats:
    """Two uniform numbers for each key, which depend on no other key: its coin, and its place on the sheet."""
    purpose: list[str | int] = ["joining" if step < 0 else step]
    purpose += ["period", period] if period else []
    purpose += [int(digest, 16)] if digest else []
    return node_uniforms(_hashes(keys), 2, seed, "standing audit", *purpose)


def digest_of(previous: str, changes: Changes, rates: Floats) -> str:
    """Of all that is settled before a step's coins are tossed. So only an identical retry meets the same coins."""
    hashed = hashlib.sha256(previous.encode())
    for part in (_hashes(changes.keys), *vars(changes.terms).values(), changes.chances(rates), changes.guesses):
        hashed.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
    return hashed.hexdigest()[:32]


def _hashes(keys: Array) -> Array:
    told_apart = np.array([repr(key) for key in keys], dtype=object) if keys.dtype == object else keys  # 7 from "7"
    return np.asarray(pd.util.hash_array(told_apart, categorize=False))


def toss(
    changes: Changes, rates: Floats, asked: Array, uniforms: Floats, is_pass: bool, draws: bool = True
) -> tuple[Ledger, Array, Floats]:
    """The step's entry in the ledger, all the nodes asked about after it, and each node's chance as a new row.

    A node that has been asked about has the chance 1, and needs no new question. One that has not has the chance 0
    if it was deleted, or unless the step `draws`. Its terms then take their largest value, as sure terms.
    """
    terms, offered, place = changes.terms, changes.chances(rates) * draws, positions_of(changes.keys, asked).copy()
    chance, expected = np.where(place >= 0, 1, offered), offered[place < 0].sum()
    drawn = uniforms[:, 0] < chance
    new = np.flatnonzero(drawn & (place < 0))
    new = new[np.argsort(uniforms[new, 1])]
    place[new] = len(asked) + np.arange(len(new))

    guess, kept = changes.guesses * ((chance > 0) & (chance < 1))[terms.node, None], drawn[terms.node]
    rows = terms.of(kept)
    guess[:, 0] += terms.most * (chance == 0)[terms.node]  # every bet takes the first source in full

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
