"""The files that no output may replace: sheets that hold answers, and files that were loaded."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from graphval.base.errors import InputError
from graphval.base.paths import home
from graphval.base.progress import log
from graphval.files.opening import SPREADSHEETS, format_of, read_opening
from graphval.files.tables import read_table

_CELL = r"(?=(?:[^\r\n]*[,;\t|])?[ \"]*{}[ \"]*(?:[,;\t|\r\n]|\Z))"
_SHEET_HEADER = re.compile(r"(?<![^\r\n])" + _CELL.format("key") + _CELL.format("answer"), re.IGNORECASE)


def note_loaded(path: Path) -> None:
    """Remember, in graphval's own folder, that `path` is a source of data."""
    try:
        if path.is_file():
            _note_of(path).parent.mkdir(parents=True, exist_ok=True)
            _note_of(path).touch()
    except OSError as error:
        log.warning("Warning: --out could overwrite %s, as %s cannot be written: %s.", path, home(), error.strerror)


def require_replaceable(path: Path) -> None:
    if not path.exists():
        with suppress(OSError):  # what was loaded is gone, so the name is free again
            _note_of(path).unlink()
    elif os.path.exists(_note_of(path)):  # noqa: PTH110 (unlike Path's, it is false in a folder that we may not read)
        raise InputError(f"Will not overwrite {path}: data was loaded from it. Name another file, or move it first.")
    elif reason := _answers_in(path):
        raise InputError(f"Will not overwrite {path}: {reason}. Name another file, or move it first.")


def _note_of(path: Path) -> Path:
    return home() / "loaded" / hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).hexdigest()


def _answers_in(path: Path) -> str | None:
    """Why `path` is taken to hold answers, if it is. Only a file with a sheet's header is read whole."""
    if format_of(path) in SPREADSHEETS:
        return "it is a spreadsheet, and may hold answers"
    opening = read_opening(path)
    if not _SHEET_HEADER.search(_parquet_header(path) if opening.startswith("PAR1") else opening):
        return None
    try:
        table = read_table(path, ("key", "answer"))
    except InputError:
        return "it is an audit sheet that has been edited, and may hold answers"
    answers = table[[name for name in table if name.casefold().startswith("answer")]]
    count = (answers != "").any(axis="columns").sum()
    return f"it is an audit sheet with {count:,} answer(s)" if count else None


def _parquet_header(path: Path) -> str:
    import pyarrow.parquet as pq

    try:
        return ",".join(pq.read_schema(path).names)
    except (ValueError, OSError):
        return ""
