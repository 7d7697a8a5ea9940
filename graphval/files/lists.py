"""Lists in a cell: vectors of numbers, and tokens."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphval.files.numbers import INTEGER, PLAIN, all_match, matches, to_integers

WORDS = "words"  # the type of neo4j-admin's lists that are not of numbers, which only `;` splits

_BRACKETED = r"(?s:\[.*\])"
_NUMBERS = rf"(?:{PLAIN})(?:(?:\s*[;|,]\s*|\s+)(?:{PLAIN}))*"
_JOINED = r"[^\s;|]+(?:[;|][^\s;|]+)*"


def as_list(text: Any, declared: str | None = None) -> Any:
    """`text` as lists, or None if it does not hold any. Words between spaces or commas are ordinary text.

    Equally long lists of numbers become a vector. Whole numbers in lists of varying length become tokens, kept
    as text so that no part of the column can pass for a vector.
    """
    if text.null_count == len(text):
        return None
    bracketed = all_match(text, _BRACKETED)
    if declared == WORDS and not bracketed:
        return _split(text, r"\s*;\s*")
    if bracketed:
        text = pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(text, 1, -1))
    if _share(text[:1000], "[0-9],[0-9]+[ ;|]+-?[0-9]"):  # as in `0,5 1,25`, the commas are decimal marks
        pointed = pc.replace_substring(text, ",", ".")
        text = pointed if all_match(pointed, f"{_NUMBERS}|") else text
    if all_match(text, f"{_NUMBERS}|"):
        if not (declared or bracketed or _share(text, r"[\s;|,]") >= 0.5):
            return None
        lists = _split(text, r"[\s;|,]+")
    elif bracketed and _share(text, ",|^[\"']"):
        lists = _split(pc.replace_substring_regex(text, "^[\"']|[\"']$", ""), "[\"']?\\s*,\\s*[\"']?|[\"']\\s+[\"']")
    elif declared or (all_match(text, _JOINED) and _share(text, "[;|]") >= 0.3):
        lists = _split(text, next((rf"\s*[{marks}]\s*" for marks in (";|", ",") if _share(text, f"[{marks}]")), r"\s+"))
    else:
        return None

    items, lengths = lists.flatten(), set(pc.unique(pc.list_value_length(lists)).to_pylist()) - {None}
    numeric = declared not in ("tokens", WORDS) and all_match(items, PLAIN)
    if numeric and len(lengths) == 1:
        return lists.cast(pa.large_list(pa.float64() if to_integers(items) is None else pa.int64()))
    if declared == "vector":
        return None
    if numeric and not all_match(items, INTEGER):  # ragged fractions are no tokens; unbracketed, they are a slip
        return lists.cast(pa.large_list(pa.float64())) if bracketed else None
    return lists


def as_vector(columns: list[Any]) -> Any:
    """Columns of text as one column of vectors, or None unless every cell is a number."""
    items = pa.chunked_array([chunk for column in columns for chunk in column.chunks])
    if not all_match(items, PLAIN):
        return None
    numbers = to_integers(items)
    matrix = (items.cast(pa.float64()) if numbers is None else numbers).to_numpy().reshape(len(columns), -1)
    return pa.LargeListArray.from_arrays(np.arange(0, matrix.size + 1, len(columns)), matrix.T.ravel())


def _share(text: Any, pattern: str) -> float:
    return float(pc.mean(pc.match_substring_regex(text, pattern)).as_py() or 0)


def _split(text: Any, pattern: str) -> Any:
    lists = pc.split_pattern_regex(pc.if_else(matches(text, ""), None, text), pattern)
    return pa.chunked_array(lists).cast(pa.large_list(pa.large_string())).combine_chunks()
