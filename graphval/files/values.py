"""Columns in the types that Neo4j stores, and their gaps."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphval.files.numbers import to_integers


def type_of(column: Any) -> str:
    """The name that users see for the type of a finished column."""
    kind = column.type
    if column.null_count == len(column):
        return "empty"
    if pa.types.is_large_list(kind):
        return "tokens" if pa.types.is_large_string(kind.value_type) else "vector"
    return {pa.int64(): "integer", pa.float64(): "number", pa.bool_(): "boolean", pa.large_string(): "text"}.get(
        kind, "time"
    )


def with_gaps(text: Any) -> Any:
    return without(text, pc.equal(text, ""))


def trimmed(text: Any) -> Any:
    """Cells without the space around them, and gaps for those that are empty."""
    padded = any(not pc.utf8_trim_whitespace(part).equals(part) for part in text.chunks)
    return with_gaps(pc.utf8_trim_whitespace(text) if padded else text)


def without(text: Any, gaps: Any) -> Any:
    """A column can take hundreds of megabytes, so it is copied only if it changes."""
    return pc.if_else(gaps, None, text) if pc.any(gaps).as_py() else text


def storable(column: Any) -> Any:
    """A typed column in the nearest type that Neo4j has. NaN and empty text become gaps."""
    kind, is_ = column.type, pa.types
    if is_.is_dictionary(kind):
        return storable(column.cast(kind.value_type))
    if is_.is_list(kind) or is_.is_large_list(kind) or is_.is_fixed_size_list(kind):
        items = pc.list_flatten(column)
        if items.null_count or is_.is_nested(items.type):
            raise TypeError("Neo4j's lists hold no gaps and no lists")
        return column.cast(pa.large_list(storable(items).type))
    if is_.is_integer(kind):
        return column.cast(pa.int64())
    if is_.is_decimal(kind):  # by way of text, since a direct cast is not exact
        text = column.cast(pa.large_string())
        whole = to_integers(pc.replace_substring_regex(text, r"\.0*$", "")) if kind.scale else to_integers(text)
        fits = whole is not None and (not kind.scale or (pc.max(pc.abs(whole)).as_py() or 0) > 2**53)
        return whole if fits else text.cast(pa.float64()) if kind.scale else text
    if is_.is_floating(kind):
        numbers = column.cast(pa.float64())
        return pc.if_else(pc.is_nan(numbers), None, numbers)
    if is_.is_string(kind) or is_.is_large_string(kind) or is_.is_string_view(kind) or is_.is_null(kind):
        return with_gaps(column.cast(pa.large_string()))
    if is_.is_timestamp(kind):
        return column.cast(pa.timestamp("us", kind.tz and "UTC"), safe=False)
    if is_.is_boolean(kind) or is_.is_date(kind):
        return column
    raise TypeError("a property holds text, numbers, booleans, dates or lists of them")
