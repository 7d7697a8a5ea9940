"""The temporal protocol: learn from one period and predict the next (after Neville and Jensen)."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from graphval.base.arrays import Array, Mask
from graphval.base.errors import InputError
from graphval.base.progress import log
from graphval.base.randomness import stream
from graphval.evaluation.trial import Plan, Trial, evidence
from graphval.evaluation.within import draw
from graphval.network.history import present
from graphval.network.snapshot import Network
from graphval.network.timeline import lag_between

MAX_PERIODS = 1000
_FINE_TIMES = 20

# Each unit as a NumPy unit and a count of it.
_UNITS = {"year": ("Y", 1), "quarter": ("M", 3), "month": ("M", 1), "week": ("D", 7), "day": ("D", 1), "hour": ("h", 1)}
_FIRST_MONDAY = 4  # days after 1970-01-01


def plans(network: Network, period: str, shares: Sequence[float], seed: int) -> list[Plan]:
    """A trial per share and period. Periods with no class to learn or test are passed over."""
    starts = period_starts(network, period)
    dated = ~np.isnat(starts)
    tested = np.unique(starts[dated & network.labelled])
    if len(tested) > MAX_PERIODS + 1:
        raise InputError(
            f"--period {period} makes {len(tested) - 1:,} periods, and the limit is {MAX_PERIODS:,}. Give a longer one."
        )
    steps = [(taught.max(), now) for now in tested if len(taught := starts[(starts < now) & _known(network, now)])]
    if not steps:
        raise InputError(
            f"With --period {period}, the nodes that have a class and a time do not span two periods. "
            f"Give a shorter period, or check --time{'' if network.label_time is None else ' and --label-time'}."
        )
    if not dated.all():
        log.warning("Warning: `temporal` leaves out nodes with no time: %s of %s.", f"{(~dated).sum():,}", len(dated))
    if network.label_time is not None and (undated := (network.known & np.isnat(network.label_time)).sum()):
        log.warning("Warning: `temporal` never shows the %s classes that have no --label-time.", f"{undated:,}")
    for note in network.history.gaps("`temporal`") if network.history else ():
        log.warning("Warning: %s", note)
    return [
        partial(_trial, period, before, now, share, number, seed)
        for share in shares
        for number, (before, now) in enumerate(steps)
    ]


def period_starts(network: Network, period: str) -> Array:
    """When each node's period begins, in UTC; NaT for a node with no time."""
    if network.time is None:
        raise InputError("`temporal` needs each node's time. Name the property that holds it with --time.")
    unit, length, first = _parsed(period)
    times = network.time.astype(f"datetime64[{unit}]")
    starts: Array = times - ((times.astype(np.int64) - first) % length).astype(f"timedelta64[{unit}]")
    return starts


def _parsed(period: str) -> tuple[str, int, int]:
    """A NumPy unit, the period's length in it, and how many of it after 1970 a period begins."""
    match = re.fullmatch(rf"([1-9]\d{{0,5}})? ?({'|'.join(_UNITS)})s?", str(period).strip().lower())
    if not match:
        raise InputError(
            f"--period cannot be `{period}`. Use {', '.join(_UNITS)}, or a number of them, such as `5 years`."
        )
    unit, length = _UNITS[match[2]]
    return unit, length * int(match[1] or 1), _FIRST_MONDAY if match[2] == "week" else 0


def _known(network: Network, before: np.datetime64) -> Mask:
    return network.known if network.label_time is None else network.known & (network.label_time < before)


def _trial(
    period: str, before: np.datetime64, now: np.datetime64, share: float, number: int, seed: int, network: Network
) -> Trial:
    """The fit sees the network as it stood when the period began, and inference as it stood when the period ended."""
    starts, end = period_starts(network, period), now + _parsed(period)[1]
    past, new = starts < now, starts == now
    current = network.labelled & new
    shown = draw(current, int(round(share * current.sum(), 9)), stream(seed, "temporal", number))
    train = _known(network, now) & (starts == before)
    assert network.time is not None
    # Whole years, say, leave no order among the examples to learn from.
    forward = network.may_go_forward and len(np.unique(network.time[train])) >= _FINE_TIMES
    return Trial(
        lag=lag_between(network.time, _known(network, now) & past, current) if forward else None,
        protocol="temporal",
        share=share,
        number=number,
        name=str(now),
        train=train,
        seen_in_fitting=_known(network, now) & past,
        seen_in_inference=_known(network, end) & (past | (evidence(network) & new) | shown),
        test=current & ~shown,
        fitted_among=present(past, now),
        inferred_among=present(past | new, end),
    )
