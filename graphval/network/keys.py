"""Node keys: strings or integers, present and unique, in one fixed order."""

import re

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Ints
from graphval.base.errors import InputError, some


def sort_keys(column: "pd.Series") -> tuple[Array, Ints]:
    """The keys in order (integers before strings), and the row that each came from."""
    if missing := int(column.isna().sum()):
        raise InputError(
            f"{missing:,} of {len(column):,} nodes have no `{column.name}`. Give every node a key, or name "
            "another property with --key."
        )
    kind = pd.api.types.infer_dtype(column)
    if kind in ("integer", "empty") and (not len(column) or -(2**63) <= column.min() <= column.max() < 2**63):
        keys = column.to_numpy(np.int64)
        order = np.argsort(keys, kind="stable")
    elif kind == "string":
        keys = column.to_numpy(object)
        order = column.astype("string[pyarrow]").argsort().to_numpy()
    else:
        plain = [_plain(key, column.name) for key in column.tolist()]
        keys = np.array(plain, dtype=object if any(isinstance(key, str) for key in plain) else np.int64)
        order = np.array(sorted(range(len(plain)), key=lambda i: (isinstance(plain[i], str), plain[i])))
    keys = keys[order]
    if len(repeated := pd.unique(keys[1:][keys[1:] == keys[:-1]])):
        raise InputError(
            f"`{column.name}` is not unique: more than one node has {some(repeated)}. Merge the duplicates, or "
            "name another property with --key."
        )
    return keys, order


def positions_of(wanted: object, keys: Array) -> Ints:
    """Where each wanted key is among `keys`, or -1."""
    positions: Ints = pd.Index(keys, dtype=keys.dtype).get_indexer(wanted)
    return positions


def key_faults(column: "pd.Series") -> list[str]:
    """What `sort_keys` would refuse: gaps, and whatever is wrong with the keys that are there."""
    faults = []
    for keys in (column, column.dropna()):
        try:
            sort_keys(keys)
        except InputError as error:
            faults.append(str(error))
    return list(dict.fromkeys(faults))


def _plain(key: object, name: object) -> str | int:
    if isinstance(key, str):
        return key
    number = isinstance(key, int | float | np.number) and not isinstance(key, bool)
    if number and abs(key) < 2**63 and key == int(key):  # type: ignore[arg-type, call-overload]
        return int(key)  # type: ignore[call-overload, no-any-return]
    raise InputError(
        f"`{name}` holds `{str(key)[:80]}`, but keys must be strings or 64-bit integers. Name another "
        "property with --key."
    )


NAMES_A_KEY = re.compile(r"(?i:(.*[\W_])?(id|uuid|key))|.*[a-z]I[dD]")


def key_hashes(keys: Array) -> Array:
    """A 64-bit number for each of some sorted keys. Stored audits and histories rest on these."""
    mixed = keys.dtype == object and len(keys) and not isinstance(keys[0], str)
    return np.asarray(pd.util.hash_array(keys.astype(str).astype(object) if mixed else keys, categorize=False))


def spellings(key: object) -> list[str | int]:
    """The keys that a typed one may stand for: itself first, and then the same as a number or as text."""
    text = str(key)
    both: list[str | int] = [text, *([int(text)] if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) else [])]
    return both if isinstance(key, str) else both[::-1]
