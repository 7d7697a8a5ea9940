"""Another tool's predictions, as the properties named by --predictions, --confidence and --trained-on hold them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from graphval.base.arrays import Floats, Ints, Mask, frozen
from graphval.base.errors import InputError, some
from graphval.base.notices import Notice
from graphval.network.classes import MAX_CLASSES, UNKNOWN, Classes, as_text, encode_classes, like, merged, plain, recode
from graphval.network.task import Task

_ROUNDING = 1e-6  # how far over 1 a probability may have been computed
_MARKS = {"true": True, "1": True, "false": False, "0": False, "": False}


@dataclass(frozen=True, kw_only=True, eq=False)
class Supplied:
    """What another tool said of each node of a network. No classifier ever sees it."""

    name: str  # of the property
    classes: Classes  # those that the tool predicted for some node
    codes: Ints  # each node's position in `classes`, or -1 where the tool gave none
    confidence: Floats | None = None  # in the predicted class; NaN where the tool gave none
    seen: Mask | None = None  # the nodes whose class the tool was shown; None if nobody has said which

    def of(self, nodes: Ints | Mask) -> "Supplied":
        arrays: dict[str, Any] = {k: frozen(v[nodes]) for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)

    def contents(self) -> Iterable[Any]:
        """Its part of the network's fingerprint."""
        return "--predictions", self.classes, self.codes, self.confidence, self.seen


def with_supplied(parts: dict[str, Any], column: Callable[[str], "pd.Series"], task: Task) -> dict[str, Any]:
    """The fields of a network with the task's predictions added, and their classes among its own."""
    if task.predictions is None:
        return parts
    labelled: Classes = parts["classes"]
    classes, codes = _read_classes(column(task.predictions), labelled, task)
    notes = _strays(classes, labelled, parts["declared"], task)
    if parts["declared"]:  # any other class is wrong for certain, just as none is
        allowed = tuple(value for value in classes if value in labelled)
        classes, codes = allowed, recode(codes, classes, allowed)
    confidence = None if task.confidence is None else _read_confidence(column(task.confidence))
    seen = None if task.trained_on is None else np.zeros(len(codes), dtype=bool)
    if task._seen_property is not None:
        seen = _read_seen(column(task._seen_property))
    supplied = Supplied(name=task.predictions, classes=classes, codes=frozen(codes), confidence=confidence, seen=seen)
    every = merged(labelled, classes)
    return parts | {
        "classes": every,
        "codes": frozen(recode(parts["codes"], labelled, every)),
        "supplied": supplied,
        "notes": (*parts["notes"], *notes, *_confidence_notes(supplied, task)),
    }


def _read_classes(column: "pd.Series", labelled: Classes, task: Task) -> tuple[Classes, Ints]:
    """The predicted classes, in the type of the known ones where they read the same, and each node's position."""
    present = column.dropna()
    distinct = [] if present.map(type).isin([list, dict, np.ndarray]).any() else present.unique().tolist()
    if any(isinstance(plain(value), float) for value in distinct):
        raise InputError(
            f"`{column.name}` holds fractions, which are scores and not classes. --predictions names the property "
            "with the predicted class, and --confidence the one with its probability."
        )
    if len(distinct) > MAX_CLASSES:
        raise InputError(
            f"`{column.name}` has {len(distinct):,} different values, and the limit is {MAX_CLASSES:,} classes. "
            "Check that --predictions names the predicted class."
        )
    classes, codes = encode_classes(column, task.unknown)
    if not classes:
        raise InputError(f"No node has a prediction in `{column.name}`. Check --predictions and --unknown.")
    if not labelled:
        return classes, codes
    try:
        alike = like(classes, labelled)
    except InputError:
        alike = []
    if not set(alike) & set(labelled) and not len(alike) == len(labelled) == 1:  # as with known frauds alone
        raise InputError(
            f"`{column.name}` holds {some(map(repr, classes))}, but the classes in `{task.target}` are "
            f"{some(map(repr, labelled))}. Store the predictions as those same values, or declare every class "
            "with --class."
        )
    return merged(alike), recode(codes, alike, merged(alike))


def _strays(predicted: Classes, labelled: Classes, declared: bool, task: Task) -> list[Notice]:
    """A note on predicted classes that cannot be right, or that look like a misspelling of a known one."""
    others = [as_text(value) for value in predicted if value not in labelled]
    if declared and others:
        text = (
            f"`{task.predictions}` holds {some(others)}, which --class does not declare. That counts as no prediction."
        )
        return [Notice("stray_predictions", text)]
    known = {as_text(value).strip().casefold() for value in labelled}
    if lookalikes := [value for value in others if value.strip().casefold() in known]:
        text = (
            f"`{task.predictions}` holds {some(lookalikes)}, which only case or surrounding space tells from a class "
            f"of `{task.target}`. Predictions are never altered, so those count as wrong. Store them as it does."
        )
        return [Notice("stray_predictions", text)]
    return []


def _read_confidence(column: "pd.Series") -> Floats:
    """A number from 0 to 1 or, of a list with a probability for each class, the largest."""
    if column.dtype == object:
        column = column.map(lambda value: max(value, default=None) if isinstance(value, list | np.ndarray) else value)
    given = (column.notna() & (column.astype(object) != "")).to_numpy(bool)
    values: Floats = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if (bad := given & ~((values >= 0) & (values <= 1 + _ROUNDING))).any():
        percentages = ((values[bad] > 1) & (values[bad] <= 100)).all()
        raise InputError(
            f"`{column.name}` is not a number from 0 to 1 on {bad.sum():,} nodes, such as "
            f"{some(column[bad][:3].tolist())}. --confidence is the probability of the predicted class."
            + " If these are percentages, divide them by 100."
            * bool(percentages)
        )
    return frozen(np.minimum(values, 1))


def _read_seen(column: "pd.Series") -> Mask:
    """True or 1 marks a node as seen. False, 0 and no value do not."""
    texts = column.dropna().astype(object).map(lambda value: as_text(plain(value)).strip().lower())
    if others := sorted(set(texts) - set(_MARKS)):
        raise InputError(
            f"--trained-on takes `none`, or a property that is true on the nodes whose class the tool saw, but "
            f"`{column.name}` holds {some(others)}. Store true for training and tuning nodes alike."
        )
    seen = np.zeros(len(column), dtype=bool)
    seen[column.notna().to_numpy()] = texts.map(_MARKS).to_numpy(bool)
    return frozen(seen)


def _confidence_notes(supplied: Supplied, task: Task) -> list[Notice]:
    if supplied.confidence is None:
        return []
    predicted, notes = supplied.codes != UNKNOWN, []
    if gaps := int((predicted & np.isnan(supplied.confidence)).sum()):
        text = f"{gaps:,} predictions have no `{task.confidence}`, and are taken to be no surer than a guess."
        notes.append(Notice("no_confidence", text))
    if len(supplied.classes) == 2:
        commoner = int(np.bincount(supplied.codes[predicted], minlength=2).argmax())
        if np.mean(supplied.confidence[supplied.codes == commoner] < 0.5) > 0.5:
            text = (
                f"Most predictions of `{as_text(supplied.classes[commoner])}` have a `{task.confidence}` under 0.5, "
                "as if it were the probability of the other class. --confidence is that of the predicted class. The "
                "bounds hold either way, but --top and --accept-at will choose badly."
            )
            notes.append(Notice("confidence_reversed", text))
    return notes
