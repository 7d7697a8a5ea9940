"""The options of `doubts`. Nothing heavy is imported here, since `--help` reads them."""

from dataclasses import dataclass
from typing import Any

from graphval.base.options import Checked, at_least, option
from graphval.predict.settings import CLASSIFIERS


@dataclass(frozen=True)
class Doubting(Checked):
    classifier: Any = option("auto", f"The classifier that judges the labels. {CLASSIFIERS}", typed=str)
    folds: int = option(10, "Hide the labels in this many parts. Each part costs one fit.", check=at_least(2))
    seed: int = option(0, "The same data and seed give the same result.", check=at_least(0))
