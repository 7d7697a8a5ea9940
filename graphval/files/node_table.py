"""A table of nodes, read and checked."""

import re
import shlex
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.errors import InputError, some, suggest
from graphval.base.progress import log
from graphval.files.apoc import is_apoc
from graphval.files.columns import GAP
from graphval.files.flat import with_row_keys
from graphval.files.headers import Heading, find_ends, find_key, headed, heading, position_of
from graphval.files.lists import as_vector
from graphval.files.numbers import PLAIN, all_match, to_integers
from graphval.files.opening import format_of
from graphval.files.sources import (
    Reading,
    Source,
    cells_of,
    first_row,
    given_names,
    keys_of,
    properties_of,
    without_own_header,
)
from graphval.files.tables import Cells
from graphval.files.values import trimmed, type_of
from graphval.network.classes import MAX_CLASSES, warn_of_lookalikes
from graphval.network.keys import NAMES_A_KEY

_NO_CLASS = re.compile(GAP)
_TOTALS = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class NodeTable:
    cells: Cells  # where the rows came from; its columns are released
    key_column: str
    keys: Any  # as text
    text_keys: bool  # whether keys stay text even if they all read as integers
    space: str | None  # neo4j-admin's group of ids
    id_column: str | None  # the property that holds neo4j-admin's ids, if they are not the keys
    properties: dict[str, Any]


def node_cells(source: Source, reading: Reading, alone: bool = False) -> Cells:
    def is_header(row: list[str]) -> bool:
        if reading.node_columns:
            return [name.strip() for name in row] == list(reading.node_columns)
        headings = list(map(heading, row))
        linked = any(position_of(name, headings) is not None for name in reading.link)
        return is_apoc(row) or linked or find_key(reading.key, headings) is not None

    def names_columns(row: list[str]) -> bool:
        return len(row) > 2 and not any(re.fullmatch(PLAIN, cell.strip()) for cell in row)

    cells = cells_of(source, "nodes", is_header, reading.encoding)
    if cells.names is None and alone and not reading.node_columns and names_columns(first_row(cells)):
        return cells_of(source, "nodes", names_columns, reading.encoding) if _is_above_numbers(cells) else cells
    return cells


def _is_above_numbers(cells: Cells) -> bool:
    return len(cells.columns[0]) > 1 and any(all_match(trimmed(column[1:]), PLAIN) for column in cells.columns)


def read_node_table(cells: Cells, reading: Reading, *, typed_keys: bool = True, alone: bool = False) -> NodeTable:
    """A table that is loaded `alone`, with no file of links, needs no column of keys."""
    vectors: dict[str, Any] = {}
    if reading.node_columns:
        cells, names = without_own_header(cells), given_names(cells, reading.node_columns, "--node-columns")
    elif cells.names is None and _starts_with_data(cells):
        cells, vectors = _with_usual_names(cells, reading.key)
        names = first_row(cells)
    else:
        names = first_row(cells)
    headings = headed(cells, names)
    at = find_key(reading.key, headings)
    if at is None and alone and (cells.names or reading.node_columns) and _is_flat(headings, reading):
        return _with_made_keys(cells, headings, reading)
    if at is None or (cells.names is None and not reading.node_columns):
        raise InputError(
            f"{cells.origin} has no column `{reading.key}`.{suggest(reading.key, names)} Name the column of keys with "
            "--key, or the columns of a file with no header with --node-columns. A file of links goes after --edges."
        )
    column = headings[at]
    keys = keys_of(cells, column.values, column.name)
    _check_keys(cells, keys, column.name)
    is_text = cells.separator is None and typed_keys and not _is_numeric(column.values.type)
    text_keys = is_text or (reading.type_given(reading.key) or column.type) == "text"
    others = headings[:at] + headings[at + 1 :]
    ids = next((other for other in others if other.role == "id"), None)
    properties = properties_of(cells, others, reading) | vectors
    if column.role == "id" and column.name.casefold() not in (":id", reading.key.casefold()):
        integers = None if text_keys else to_integers(keys)
        properties[column.name] = keys if integers is None else integers
    if ids and type_of(properties[ids.name]) not in ("integer", "text"):  # links must find 1.10 as it is written
        properties[ids.name] = keys_of(cells, ids.values, ids.name).combine_chunks()
    for other in others:
        _warn_of_classes(cells, other.name, other.values, properties[other.name])
    return NodeTable(
        cells=replace(cells, columns=[]),
        key_column=column.name,
        keys=keys,
        text_keys=text_keys,
        space=(ids or column).space,
        id_column=ids.name if ids else None,
        properties=properties,
    )


def _is_flat(headings: list[Heading], reading: Reading) -> bool:
    """Otherwise the user has more likely misnamed the key, or given a file of links."""
    own = [
        column for column in headings if column.name not in reading.link and not pa.types.is_nested(column.values.type)
    ]
    has_key = any(NAMES_A_KEY.fullmatch(each.name) and len(pc.unique(each.values)) == len(each.values) for each in own)
    plain = len(headings) > 2 and find_ends(None, None, headings) is None
    return reading.key == "id" and not has_key and (bool(reading.link) or plain)


def _with_made_keys(cells: Cells, headings: list[Heading], reading: Reading) -> NodeTable:
    properties = properties_of(cells, headings, reading)
    cells, keys = with_row_keys(cells, properties, list(reading.link))
    _check_keys(cells, keys, reading.key)
    for column in headings:
        _warn_of_classes(cells, column.name, column.values, properties[column.name])
    return NodeTable(
        cells=replace(cells, columns=[]),
        key_column=reading.key,
        keys=keys,
        text_keys=True,
        space=None,
        id_column=None,
        properties=properties,
    )


def _is_numeric(kind: Any) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def _starts_with_data(cells: Cells) -> bool:
    return format_of(Path(cells.origin)) == ".content" or bool(re.fullmatch("[0-9]+", first_row(cells)[0]))


def _with_usual_names(cells: Cells, key: str) -> tuple[Cells, dict[str, Any]]:
    """With no header, a row is a key, any numbers, and a class, as in LINQS's `.content` files."""
    first, *middle = cells.columns
    if not middle:
        return replace(cells, names=[key], notes=(*cells.notes, "No header: each line is a key.")), {}
    last = middle.pop()
    vector = as_vector(middle) if middle else None
    if middle and (vector is None or (len(middle) < 10 and re.fullmatch(PLAIN, first_row(cells)[-1]))):
        raise InputError(
            f"{cells.origin} has no header with `{key}`; it starts with {some(first_row(cells))}. Name its "
            f"{len(cells.columns):,} columns with --node-columns, such as {key},label,age."
        )
    note = f"No header: the first column is `{key}` and the last is `label`. Give other names with --node-columns."
    named = replace(cells, names=[key, "label"], columns=[first, last], notes=(*cells.notes, note))
    return named, {"features": vector} if middle else {}


def _check_keys(cells: Cells, keys: Any, name: str) -> None:
    if len(keys) == 0:
        raise InputError(f"{cells.origin} has a header and no rows. Check that the export worked.")
    if pc.count_distinct(keys).as_py() < len(keys):
        series = keys.to_pandas()
        again = series[series.duplicated()]
        raise InputError(
            f"{cells.place(again.index[0])}: the key {some(again[:1])} is on an earlier row too, and {len(again):,} "
            "key(s) repeat in all. Keep one row a node, or name another column with --key."
        )
    if cells.separator is None:
        return
    if (row := pc.index(keys, name).as_py()) >= 0:
        raise InputError(f"{cells.place(row)} repeats the header. Remove it.")
    if _TOTALS.fullmatch(last := keys[-1].as_py()):
        if to_integers(keys[:-1]) is not None:
            raise InputError(f"{cells.place(len(keys) - 1)} is a row of totals, not a node. Remove it.")
        log.warning("Warning: %s: `%s` is loaded as a node. Is it a row of totals?", cells.place(len(keys) - 1), last)


def _warn_of_classes(cells: Cells, name: str, written: Any, values: Any) -> None:
    """Any column of few different texts may be the target of a task."""
    if type_of(values) != "text" or len(distinct := pc.unique(values).drop_null()) > MAX_CLASSES:
        return
    warn_of_lookalikes(texts := distinct.to_pylist())
    if gaps := [text for text in texts if _NO_CLASS.fullmatch(text)]:
        log.warning(
            "Warning: `%s` holds %s, which may mean unknown. If so, empty those cells, or predict with --unknown %s.",
            name,
            some(gaps),
            shlex.quote(gaps[0]),
        )
    forms = Counter(unicodedata.normalize("NFKC", text) for text in texts)
    if alike := [form for form, count in forms.items() if count > 1]:
        log.warning("Warning: `%s` has %s in several Unicode spellings, which count as different.", name, some(alike))
    if cells.separator is not None:
        spellings = [text for text in pc.unique(written).to_pylist() if text.strip()]
        if len(spellings) > len(distinct):
            log.warning(
                "Warning: %s: values of `%s` such as %s differ from others only in surrounding space, and count as "
                "the same.",
                cells.origin,
                name,
                some(text for text in spellings if text != text.strip()),
            )
