"""The options of a draw."""

from dataclasses import dataclass

from graphval.base.errors import InputError
from graphval.base.options import Checked, at_least, chance, option, proper_share, share


@dataclass(frozen=True, kw_only=True)
class Sampling(Checked):
    """What fixed and standing audits both take."""

    size: int | None = option(None, "How many nodes to check.", check=at_least(1))
    positive: str | int | bool | None = option(None, "The class of interest. Default: the run's.", typed=str | None)
    delta: float = option(0.05, "The chance that the guarantee is wrong.", check=chance)
    spread_over: int = option(1, "Share --delta among this many audits of the task.", metavar="N", check=at_least(1))
    seed: int | None = option(None, "For tests only. The default is fresh entropy.", check=at_least(0))


@dataclass(frozen=True, kw_only=True)
class Drawing(Sampling):
    margin: float | None = option(None, "Work out a size that keeps the bound this near the rate.", check=proper_share)
    expected_error: float = option(0.5, "For --margin. The default is the worst case.", check=share)
    stratify: bool = option(False, "Sample each predicted class apart, as a rare class needs.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.size is None) == (self.margin is None):
            raise InputError("Give either --size, the number of nodes to label, or --margin to have it worked out.")
