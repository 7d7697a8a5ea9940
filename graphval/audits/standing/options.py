"""The options of `audit start`."""

from dataclasses import dataclass
from functools import partial

from graphval.audits.options import Sampling
from graphval.base.errors import InputError, require_between
from graphval.base.options import option, proper_share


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
        "A flagged node is this many times as likely to be checked. Default: about 2, or more for rare flags.",
        metavar="TIMES",
        check=partial(require_between, low=1, high=1_000_000, closed=True),
    )
    accept_at: float | None = option(
        None,
        "Also bound the predictions to accept unseen at this error rate, if the run accepted none.",
        metavar="RATE",
        check=proper_share,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.size is None:
            raise InputError("Give --size: about how many nodes to check at the start, such as 400.")
