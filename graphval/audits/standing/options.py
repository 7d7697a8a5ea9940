"""The options of `audit start`."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from graphval.audits.options import Sampling
from graphval.base.errors import InputError, require_between
from graphval.base.options import at_least, option, proper_share, share


def _days_or_never(flag: str, value: Any) -> None:
    if value != "never":
        require_between(f"{flag}, unless it is `never`,", value, low=1, high=100_000, closed=True)


def _typed_days(flag: str, text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


@dataclass(frozen=True, kw_only=True)
class Starting(Sampling):
    max_age: float | None = option(
        None,
        "Let the guarantee lapse after this many days, since true classes drift.",
        metavar="DAYS",
        check=partial(require_between, low=0, high=100_000),
    )
    flagged_weight: float | None = option(
        None,
        "A flagged node is this many times as likely to be checked. Default: up to 10, or more for very rare flags.",
        metavar="TIMES",
        check=partial(require_between, low=1, high=1_000_000, closed=True),
    )
    accept_at: float | None = option(
        None,
        "Also bound the predictions to accept unseen at this error rate, if the run accepted none.",
        metavar="RATE",
        check=proper_share,
    )
    renew_every: float | str = option(
        91,
        "Ask afresh this often, a few rows a day, since old answers go stale. Or `never`.",
        metavar="DAYS|never",
        typed=str,
        parse=_typed_days,
        check=_days_or_never,
    )
    second_looks: int | None = option(
        None,
        "How many old answers to ask about again each day. Default: one for every 200 of --size.",
        metavar="N",
        check=at_least(0),
    )
    drift: float | None = option(
        None, "Declare that at most this share of the nodes changes class on any day.", metavar="RATE", check=share
    )
    now: datetime | None = option(None, None, in_python="When the audit starts. Default: the clock's time.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.size is None:
            raise InputError("Give --size: about how many nodes to check at the start, such as 400.")
