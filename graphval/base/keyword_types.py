"""The keywords of public functions, for editors and type checkers. `make reference` writes this file."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict


class DatabaseValidate(TypedDict, total=False):
    inference: Literal["none", "ica", "gibbs", "relaxation"] | None
    parameters: Mapping[str, Any] | None
    class_weight: str | Mapping[Any, float] | None
    threshold: float | None
    positive: str | int | bool | None
    top: int | None
    positives_only: bool
    positive_share: float | None
    seed: int
    max_error: float | None
    max_false_alarms: int | None
    max_misses: int | None
    min_precision: float | None
    min_recall: float | None
    labels: Literal["random", "chosen"] | None
    delta: float
    accept_at: float | None
    sets: float | None
    per_class: bool
    method: Literal["auto", "holdout", "worst-likely", "unseen", "audit", "none"]
    holdout: float | None
    predict_with: Literal["auto", "all-labels", "held-out"]
    spread_over: int
    not_a_leak: Sequence[str] | None
    declared_after: str | None
    trust_answers: str | None
    learn_from_answers: bool
    change_margin: float
    drift: float | None
    grace: float | None
    splits: int | None
    parts: int | None
    failed_parts: int
    without_replacement: bool
    scheduler: str | None
    sampler: Any
    write: bool
    add_labels: bool
    keep_outside_scope: bool
    changed_only: bool
    refit_every: float | None
    write_anyway: bool


class FromFrames(TypedDict, total=False):
    direction: Literal["undirected", "out", "in"]
    weight: str | None
    default_weight: float | None
    count_once: bool
    same: str | Sequence[str]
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
    confidence: str | None
    trained_on: str | None
    show: str | Sequence[str]
