"""A synthetic bank: accounts, transfers, rings of fraud, and investigators who follow leads."""

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.synthetic.planted import tickets

CLASSES = ("fraud", "legit")
SHARE = 0.02

_IN_RINGS = 0.85  # the other fraudsters work alone
_RING_SIZES = (6, 16)
_RING_TRANSFERS = 4  # sent by each member, on average
_SPOT_CHECKS = 0.2  # the share of labels that investigators choose at random


def account_ids(count: int) -> "pd.Series":
    return "AC" + pd.Series(np.arange(1, count + 1)).astype(str).str.zfill(max(6, len(str(count))))


def transfers(fraud: Mask, count: int, rng: np.random.Generator) -> tuple[Ints, Ints, Floats]:
    """Senders, receivers and amounts: everyday transfers that ignore the class, and larger ones within rings."""
    members = rng.permutation(np.flatnonzero(fraud))[: round(_IN_RINGS * fraud.sum())]
    cuts = np.cumsum(rng.integers(*_RING_SIZES, size=len(members)))
    bounds = np.r_[0, cuts[cuts <= len(members) - 2], len(members)]
    in_rings = min(_RING_TRANSFERS * len(members), count // 2)
    sender = rng.integers(len(members), size=in_rings)
    ring = np.searchsorted(bounds, sender, side="right") - 1
    start, size = bounds[ring], np.diff(bounds)[ring]
    receiver = start + (sender - start + rng.integers(1, size)) % size

    urn = tickets(np.arange(len(fraud)), rng)
    source, target = rng.choice(urn, count), rng.choice(urn, count)
    target = np.where(source == target, (target + 1) % len(fraud), target)
    amount = rng.lognormal(4.0, 1.2, count)
    rows = rng.choice(count, in_rings, replace=False)
    source[rows], target[rows] = members[sender], members[receiver]
    amount[rows] *= 4
    return source, target, np.maximum(amount, 0.01).round(2)


def attributes(fraud: Mask, noise: float, rng: np.random.Generator) -> dict[str, Array]:
    """What a bank knows of an account. Each column alone separates the classes only weakly."""

    def score(shift: float) -> Floats:
        scores: Floats = (shift * fraud + noise * rng.normal(size=len(fraud))) / max(noise, 1)
        return scores

    return {
        "age_days": np.clip(900 + 330 * score(-1.5), 1, None).astype(np.int64),
        "logins_per_week": np.exp(1.4 + 0.4 * score(1.2)).round(1),
        "night_share": (1 / (1 + np.exp(1.8 - 0.6 * score(1.4)))).round(3),
        "devices": np.clip(np.round(2 + score(1.1)), 1, None).astype(np.int64),
        "opened_by": np.array(["branch", "web", "app"])[np.digitize(score(0.6), [-0.4, 0.6])],
    }


def follow_leads(suspect: Mask, source: Ints, target: Ints, count: int, rng: np.random.Generator) -> Mask:
    """`count` nodes to label: a few spot checks, then the neighbours of each suspect found, then theirs."""
    shown, traced = np.zeros_like(suspect), np.zeros_like(suspect)

    def label(candidates: Mask, most: int) -> Mask:
        chosen = np.zeros_like(suspect)
        chosen[rng.permutation(np.flatnonzero(candidates & ~shown))[: min(most, count - int(shown.sum()))]] = True
        shown[chosen] = True
        return chosen

    def around(nodes: Mask) -> Mask:
        near = np.zeros_like(suspect)
        near[target[nodes[source]]] = near[source[nodes[target]]] = True
        return near & ~shown

    label(suspect, 1)  # the report that starts the inquiry
    while shown.sum() < count:
        label(~shown, max(1, round(_SPOT_CHECKS * count)))
        while shown.sum() < count and ((leads := around(shown & suspect)).any() or (leads := around(traced)).any()):
            traced |= label(leads, count)
    return shown
