"""The keywords of public functions, for editors and type checkers. `make reference` writes this file."""

from collections.abc import Sequence
from typing import Literal, TypedDict


class FromFrames(TypedDict, total=False):
    direction: Literal["undirected", "out", "in"]
    weight: str | None
    default_weight: float | None
    count_once: bool
    max_hub: int
    feature: str | Sequence[str]
    features: str | Sequence[str]
    aggregate: str | Sequence[str]
    classes: str | int | bool | Sequence[str | int | bool]
    unknown: str | int | bool | Sequence[str | int | bool]
    cohort: str | None
    working_probability: str | None
    scope: str | None
    time: str | None
    link_time: str | None
    label_time: str | None
    as_of: str | None
    by: str | None
    value: str | None
    predictions: str | None
