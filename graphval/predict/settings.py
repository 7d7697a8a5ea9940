"""The options of `classify` and `validate`. Nothing heavy is imported here, since `--help` reads them."""

import ast
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from functools import partial
from typing import Any, Literal

from graphval.base.errors import InputError, require_between
from graphval.base.options import Checked, at_least, chance, option, proper_share, share
from graphval.bounds.limits import Limits
from graphval.network.task import Task

_MODEL, _BOUND, _AUDIT, _SEARCH = (
    "Classifier",
    "The guarantee",
    "Under an audit",
    "With --method worst-likely, for very few unlabelled nodes",
)
_ONE_CLASS, _DECIDING = "With --positive", "Acting on the predictions"


def pairs(flag: str, texts: list[str] | None) -> dict[str, Any] | None:
    """NAME=VALUE texts as a mapping. A value is a Python literal where it reads as one, and otherwise text."""
    found: dict[str, Any] = {}
    for text in texts or ():
        name, equals, value = text.rpartition("=")
        if not equals:
            raise InputError(f"{flag} takes NAME=VALUE, not `{text}`.")
        try:
            found[name] = ast.literal_eval({"true": "True", "false": "False"}.get(value, value))
        except (ValueError, SyntaxError):
            found[name] = value
    return found or None


def _weights(flag: str, texts: list[str] | None) -> Any:
    return "balanced" if texts == ["balanced"] else pairs(flag, texts)


_repeated = partial(option, None, panel=_MODEL, typed=list[str] | None)


@dataclass(frozen=True, kw_only=True)
class Tuning(Checked):
    """What every command that takes a classifier also takes."""

    inference: Literal["none", "ica", "gibbs", "relaxation"] | None = option(
        None, "For a learner: none, ica, gibbs or relaxation.", _MODEL
    )
    parameters: Mapping[str, Any] | None = _repeated(
        "A parameter of the classifier. Repeatable.",
        flag="--parameter",
        metavar="NAME=VALUE",
        parse=pairs,
        in_python="The classifier's parameters, by name.",
    )
    class_weight: str | Mapping[Any, float] | None = _repeated(
        "`balanced`, or CLASS=WEIGHT. Repeatable.",
        metavar="WEIGHT",
        parse=_weights,
        in_python='"balanced", or a weight for each class.',
    )
    threshold: float | None = option(None, "Predict the --positive class from this probability up.", _MODEL)

    def tuning(self) -> Any:
        """These options as the keyword arguments of `resolve`."""
        return {each.name: getattr(self, each.name) for each in fields(Tuning)}


CLASSIFIERS = "A short name such as auto, wvrn, vote, bp, smooth, logistic-ica or rrf-ica; or an import path."


@dataclass(frozen=True)
class _Named:
    classifier: Any = option(
        "auto",
        CLASSIFIERS,
        _MODEL,
        typed=str,
        another_try=False,  # its resolved name counts
        in_python=f"{CLASSIFIERS} Or a scikit-learn estimator, or a classifier of your own.",
    )


@dataclass(frozen=True, kw_only=True)
class Predicting(Tuning, _Named):
    positive: str | int | bool | None = option(
        None, "The class of interest, such as fraud.", typed=str | None, another_try=False
    )
    top: int | None = option(
        None, "Flag the K nodes most likely to be --positive.", _ONE_CLASS, metavar="K", check=at_least(1)
    )
    positives_only: bool = option(
        False, "Only the --positive class was ever recorded: learn from it and the unlabelled.", _ONE_CLASS
    )
    positive_share: float | None = option(
        None,
        "With --positives-only: the share of the unlabelled nodes that are positive, if known.",
        _ONE_CLASS,
        metavar="SHARE",
        check=proper_share,
    )
    seed: int = option(0, "The same data and seed give the same result.", check=at_least(0))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.top is not None and self.positive is None:
            raise InputError("--top flags the nodes most likely to be one class. Name that class with --positive.")
        if self.positives_only and self.positive is None:
            raise InputError("--positives-only needs the class that was recorded. Name it with --positive.")
        if self.positive_share is not None and not self.positives_only:
            raise InputError("--positive-share belongs to --positives-only. Add that, or leave it out.")


@dataclass(frozen=True, kw_only=True)
class Classifying(Predicting):
    train_on: Any = option(None, None, recorded=False, in_python="Another Network to fit on.")


@dataclass(frozen=True, kw_only=True)
class Settings(Limits, Predicting):
    labels: Literal["random", "chosen"] | None = option(
        None,
        "How the labelled nodes were picked: random, or chosen (leads, complaints, convenience).",
        another_try=False,
    )
    delta: float = option(0.05, "The chance that the guarantee is wrong.", _BOUND, check=chance, another_try=False)
    accept_at: float | None = option(
        None,
        "Mark the predictions to accept unseen, with at most this share of them wrong.",
        _DECIDING,
        metavar="RATE",
        check=proper_share,
        another_try=False,
    )
    sets: float | None = option(
        None,
        "Give each node a set of classes, with at most this share missing the true one.",
        _DECIDING,
        metavar="RATE",
        check=proper_share,
    )
    per_class: bool = option(
        False, "Bound the false alarms and misses of every class, all together.", _BOUND, another_try=False
    )
    method: Literal["auto", "holdout", "worst-likely", "unseen", "audit", "none"] = option(
        "auto",
        "auto, holdout, worst-likely, unseen or audit.",
        _BOUND,
        another_try=False,  # the resolved method counts
    )
    holdout: float | None = option(
        None,
        "The share of the labels to hold out. Default: from the data.",
        _BOUND,
        metavar="SHARE",
        check=proper_share,
    )
    predict_with: Literal["auto", "all-labels", "held-out"] = option(
        "auto",
        "held-out delivers the predictions that were tested. all-labels uses every label, for a looser bound.",
        _BOUND,
    )
    spread_over: int = option(1, "Share --delta among this many runs.", _BOUND, metavar="N", check=at_least(1))
    not_a_leak: Sequence[str] | None = option(
        None,
        "This link or feature seems to give the class away, but is known alike for every node. Repeatable.",
        _BOUND,
        metavar="NAME",
        typed=list[str] | None,
        another_try=False,
    )
    declared_after: str | None = option(
        None,
        "The labels are a random sample, although this audit disproved an earlier guarantee.",
        _AUDIT,
        metavar="AUDIT",
        another_try=False,
    )
    trust_answers: str | None = option(
        None,
        "Where stored labels conflict with this audit, its answers are right.",
        _AUDIT,
        metavar="AUDIT",
        another_try=False,
    )
    learn_from_answers: bool = option(False, "Train on the audit's answers too. Your labels stay as they are.", _AUDIT)
    change_margin: float = option(
        0.1,
        "Change a prediction only if the new one is this much likelier.",
        _AUDIT,
        check=share,
    )
    drift: float | None = option(
        None,
        "Declare that at most this share of the nodes changes class on any day.",
        _AUDIT,
        metavar="RATE",
        check=share,
        another_try=False,
    )
    grace: float | None = option(
        None,
        "How long new rows may wait for an answer without failing a limit.",
        _AUDIT,
        metavar="DAYS",
        check=partial(require_between, low=0, high=365, closed=True),
        another_try=False,
    )
    splits: int | None = option(None, "How many splits to rank (m).", _SEARCH, check=at_least(2))
    parts: int | None = option(None, "Cut the unlabelled nodes into parts (p).", _SEARCH, check=at_least(1))
    failed_parts: int = option(0, "How many parts may fail (k).", _SEARCH, check=at_least(0))
    without_replacement: bool = option(False, "Never repeat a split.", _SEARCH)
    scheduler: str | None = option(None, "Fit on this Dask cluster.", _SEARCH, metavar="ADDRESS", recorded=False)
    sampler: Any = option(
        None,
        None,
        in_python="How the labelled nodes were drawn: a function from a NumPy Generator to the keys left unlabelled.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_class(self.positive)


@dataclass(frozen=True, kw_only=True)
class Validating(Settings):
    """The library also takes what a command reads from the database and the clock."""

    audit: Any = option(None, None, recorded=False, in_python="An answered Audit for the guarantee to rest on.")
    now: datetime | None = option(None, None, recorded=False, in_python="The time of the run. Default: the clock's.")


def setup_of(recorded: Mapping[str, Any], task: Task | None) -> str:
    """A digest of the task and of the recorded settings that decide the predictions."""
    names = [each.name for each in fields(Predicting) if each.name != "positive_share"]  # an audit moves that nightly
    settings = [recorded.get(name) or None for name in (*names, "learn_from_answers")]
    where = {name: value for name, value in (asdict(task) if task else {}).items() if value and name != "show"}
    return hashlib.sha256(json.dumps([settings, where], sort_keys=True).encode()).hexdigest()[:16]
