"""One flat table: a key for rows that have none, and the links that --link makes of a column."""

import hashlib
import re
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.errors import InputError, some
from graphval.files.numbers import all_match, matches
from graphval.files.tables import Cells
from graphval.files.values import type_of
from graphval.network.classes import names_a_class

_DATE = r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4}(?:[T ].*)?"


def with_row_keys(cells: Cells, properties: dict[str, Any], linked: list[str]) -> tuple[Cells, Any]:
    """Keys that are the same when a row comes again with its class, and a note on what they are made of.

    So they are made of the linked columns, and of other cells that have a digit and are not 0 or 1. A column that
    is named like a class is left out, and so is every date after the first, which may say when the class arrived.
    """
    parts, dated = {}, False
    for name, column in properties.items():
        if type_of(column) in ("tokens", "vector", "boolean", "empty") or names_a_class(name):
            continue
        text = as_key_text(column)
        is_date = all_match(text, _DATE)
        telling = text if name in linked else pc.if_else(matches(text, "(?s:.*[2-9].*|.*[01].+|.+[01])"), text, None)
        if telling.null_count < len(telling) and not (is_date and dated):
            parts[name], dated = _joined(f"{name}=", telling, "\x1f").fill_null(""), dated or is_date
    if not parts:
        raise InputError(f"{cells.origin} has no column of keys, and no time or number to tell its rows by. Add one.")
    rows = _joined(*(parts[name] for name in sorted(parts)))
    digests = pd.Series([hashlib.blake2b(row.encode(), digest_size=8).hexdigest() for row in rows.to_pylist()])
    twins = digests.groupby(digests).cumcount()
    keys = "r" + digests + ("-" + (twins + 1).astype(str)).where(twins > 0, "")
    note = f"No column of keys: a row is known by {some(parts, 12)}. If one of those changes, it is another row."
    return replace(cells, notes=(*cells.notes, note)), pa.chunked_array([pa.array(keys.tolist(), pa.large_string())])


def as_key_text(column: Any) -> Any:
    """Whole numbers read alike whether or not their column has fractions or gaps."""
    if pa.types.is_floating(column.type):
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))
        digits = pc.if_else(whole, column, None).cast(pa.int64(), safe=False).cast(pa.large_string())
        return pc.coalesce(digits, column.cast(pa.large_string()))
    return column.cast(pa.large_string())


def link_type(column: str) -> str:
    """The relationship type that --link gives a column's links."""
    return "HAS_" + re.sub(r"\W+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column)).strip("_").upper()


def _joined(*parts: Any) -> Any:
    texts = (pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*parts, ""))
    return pc.binary_join_element_wise(*texts)
