"""The temporal protocol: learn from one period and predict the next (after Neville and Jensen)."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from graphval.base.arrays import Array
from graphval.base.errors import InputError
from graphval.base.progress import log
from graphval.base.randomness import stream
from graphval.evaluation.trial import Plan, Trial, evidence
from graphval.evaluation.within import draw
from graphval.network.snapshot import Network

MAX_PERIODS = 1000

# Each unit as a NumPy unit and a count of it.
_UNITS = {"year": ("Y", 1), "quarter": ("M", 3), "month": ("M", 1), "week": ("D", 7), "day": ("D", 1), "hour": ("h", 1)}
_FIRST_MONDAY = 4  # days after 1970-01-01


def plans(network: Network, period: str, shares: Sequence[float], seed: int) -> list[Plan]:
    """A trial per share and period. Periods with no class to learn or test are passed over."""
    starts = period_starts(network, period)
    dated = ~np.isnat(starts)
    taught = np.unique(starts[dated & network.known])
    tested = np.unique(starts[dated & network.labelled])
    steps = [(taught[at - 1], now) for now in tested if (at := np.searchsorted(taught, now))]
    if not steps:
        raise InputError(
            f"With --period {period}, the nodes that have a class and a time do not span two periods. "
            "Give a shorter period, or check --time."
        )
    if len(steps) > MAX_PERIODS:
        raise InputError(
            f"--period {period} makes {len(steps):,} periods, and the limit is {MAX_PERIODS:,}. Give a longer one."
        )
    if not dated.all():
        log.warning("Warning: `temporal` leaves out nodes with no time: %s of %s.", f"{(~dated).sum():,}", len(dated))
    return [
        partial(_trial, period, before, now, share, number, seed)
        for share in shares
        for number, (before, now) in enumerate(steps)
    ]


def period_starts(network: Network, period: str) -> Array:
    """When each node's period begins, in UTC; NaT for a node with no time."""
    if network.time is None:
        raise InputError("`temporal` needs each node's time. Name the property that holds it with --time.")
    match = re.fullmatch(rf"([1-9]\d{{0,5}})? ?({'|'.join(_UNITS)})s?", str(period).strip().lower())
    if not match:
        raise InputError(
            f"--period cannot be `{period}`. Use {', '.join(_UNITS)}, or a number of them, such as `5 years`."
        )
    unit, length = _UNITS[match[2]]
    times = network.time.astype(f"datetime64[{unit}]")
    ticks = times.astype(np.int64) - (_FIRST_MONDAY if match[2] == "week" else 0)
    starts: Array = times - (ticks % (length * int(match[1] or 1))).astype(f"timedelta64[{unit}]")
    return starts


def _trial(
    period: str, before: np.datetime64, now: np.datetime64, share: float, number: int, seed: int, network: Network
) -> Trial:
    starts = period_starts(network, period)
    past, present = starts < now, starts == now
    current = network.labelled & present
    shown = draw(current, int(round(share * current.sum(), 9)), stream(seed, "temporal", number))
    return Trial(
        protocol="temporal",
        share=share,
        number=number,
        name=str(now),
        train=network.known & (starts == before),
        seen_in_fitting=network.known & past,
        seen_in_inference=(network.known & past) | (evidence(network) & present) | shown,
        test=current & ~shown,
        fitted_among=past,
        inferred_among=past | present,
    )
