"""The options of `next`. Nothing heavy is imported here, since `--help` reads them."""

from dataclasses import dataclass
from typing import Any

from graphval.base.options import Checked, at_least, option
from graphval.predict.settings import CLASSIFIERS


@dataclass(frozen=True)
class Choosing(Checked):
    size: int = option(50, "How many nodes to choose.", check=at_least(1))
    classifier: Any = option("auto", f"The classifier whose doubts count. {CLASSIFIERS}", typed=str)
    seed: int = option(0, "The same data and seed give the same result.", check=at_least(0))
