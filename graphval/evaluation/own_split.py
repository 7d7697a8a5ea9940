"""Trials from a split that the user already has, so that it gets the same leak accounting."""

import re
from functools import partial

import numpy as np
import pandas as pd

from graphval.base.arrays import Mask
from graphval.base.errors import InputError, some
from graphval.evaluation.trial import Plan, Trial, evidence
from graphval.network.snapshot import Network

MAX_FOLDS = 100

_ROLES = ("train", "test", "shown", "hidden")
_SYNONYMS = {"training": "train", "testing": "test"} | dict.fromkeys(("validation", "valid", "val", "dev"), "hidden")


def plans(network: Network, split: "pd.Series | pd.DataFrame") -> list[Plan]:
    """A trial per column of roles, and per fold of a column of fold numbers. `split` is indexed by key."""
    named = [trial for name, column in _in_node_order(network, split).items() for trial in _roles(name, column)]
    for name, roles in named:
        for role in ("train", "test"):
            if not (roles[role] & network.labelled).any():
                raise InputError(f"The split `{name}` marks no node that has a class, and is in scope, as `{role}`.")
    # One share for all, so that the trials are summarised, and their evenness counted, together.
    share = float(np.mean([_shown(roles)[network.labelled].mean() for _, roles in named]))
    return [partial(_trial, name, roles, round(share, 4), number) for number, (name, roles) in enumerate(named)]


def _trial(name: str, roles: dict[str, Mask], share: float, number: int, network: Network) -> Trial:
    labelled, always = network.labelled, evidence(network)
    return Trial(
        protocol="split",
        share=share,
        number=number,
        name=name,
        train=roles["train"] & labelled | always,
        seen_in_fitting=(roles["train"] | roles["shown"]) & labelled | always,
        seen_in_inference=_shown(roles) & labelled | always,
        test=roles["test"] & labelled,
    )


def _shown(roles: dict[str, Mask]) -> Mask:
    return (roles["train"] | roles["shown"]) & ~(roles["test"] | roles["hidden"])


def _in_node_order(network: Network, split: "pd.Series | pd.DataFrame") -> "pd.DataFrame":
    # Row numbers could pass for integer keys, and give nodes each other's roles.
    if not isinstance(split, pd.Series | pd.DataFrame) or split.index.identical(pd.RangeIndex(len(split))):
        raise InputError('split must be a Series or DataFrame indexed by key, such as nodes.set_index("id")["split"].')
    table = split.to_frame(split.name or "split") if isinstance(split, pd.Series) else split
    if table.empty:
        raise InputError("The split is empty. Give a role or a fold number for each node.")
    positions = network._positions(table.index)
    if (stray := (positions < 0) | table.index.duplicated()).any():
        raise InputError(f"The split's index holds {some(table.index[stray], 3)}. It must hold node keys, each once.")
    return table.astype(object).set_axis(positions).reindex(range(len(network)))


def _roles(name: object, column: "pd.Series") -> list[tuple[str, dict[str, Mask]]]:
    values = column.dropna()
    if pd.api.types.infer_dtype(values) in ("integer", "floating", "mixed-integer-float"):
        return _folds(name, column.to_numpy(np.float64, na_value=np.nan))
    texts = values.map(lambda value: " ".join(map(str, value)) if pd.api.types.is_list_like(value) else str(value))
    roles = {role: np.zeros(len(column), dtype=bool) for role in _ROLES}
    for text, nodes in texts.groupby(texts).groups.items():
        for word in re.findall(r"[^\s,;+]+", text.lower()):
            if (role := _SYNONYMS.get(word, word)) not in roles:
                raise InputError(
                    f"The split `{name}` holds {some([text])}. Use fold numbers, or one or more of {some(_ROLES)}."
                )
            roles[role][nodes] = True
    return [(str(name), roles)]


def _folds(name: object, numbers: np.ndarray) -> list[tuple[str, dict[str, Mask]]]:
    numbered, nobody = ~np.isnan(numbers), np.zeros(len(numbers), dtype=bool)
    folds = np.unique(numbers[numbered])
    if not 2 <= len(folds) <= MAX_FOLDS:
        raise InputError(f"The split `{name}` holds {len(folds):,} different fold numbers. Give 2 to {MAX_FOLDS}.")
    return [
        (
            f"{name}={fold:g}",
            {"train": numbered & (numbers != fold), "test": numbers == fold, "shown": nobody, "hidden": nobody},
        )
        for fold in folds
    ]
