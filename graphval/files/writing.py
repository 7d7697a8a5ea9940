"""Writing tables and text: whole or not at all, never over people's work, and safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa

from graphval.base.errors import InputError
from graphval.base.paths import drafting
from graphval.base.progress import stage
from graphval.files.keeping import require_replaceable
from graphval.files.opening import format_of, read_bytes, read_opening

# Quotes already in front count too, or taking one off again would be ambiguous.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r\n])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")


def protect(text: str) -> str:
    """`text`, behind a single quote if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def unprotect(text: str) -> str:
    """The inverse of `protect`. Text whose quote a spreadsheet has already taken off stays as it is."""
    return text[1:] if text.startswith("'") and protect(text[1:]) == text else text


def check_writable(path: str | Path) -> None:
    """Refuse now what `write_table` would refuse after the work."""
    _require_table_name(Path(path))
    with draft_of(Path(path)):
        require_replaceable(Path(path))


def write_table(frame: "pd.DataFrame", path: str | Path, *, protected: bool = True, encoding: str = "utf-8") -> None:
    """Write the columns of `frame`, and its index if that has a name, in the format that the suffix gives."""
    write_tables({Path(path): frame}, protected=protected, encoding=encoding)


def write_tables(frames: Mapping[Path, "pd.DataFrame"], *, protected: bool = True, encoding: str = "utf-8") -> None:
    """Write tables that belong together. If one is refused, none is written."""
    with ExitStack() as drafts:
        for path, frame in frames.items():
            _require_table_name(path)
            draft = drafts.enter_context(draft_of(path))
            with stage(f"Writing {path.name}"):
                _write_frame(frame.reset_index() if any(frame.index.names) else frame, draft, protected, encoding)
            _guard(path, draft)


def write_text(text: str, path: str | Path) -> None:
    """Write `text` in UTF-8, under any name."""
    path = Path(path)
    if path.is_char_device() or path.is_fifo():  # such as /dev/stdout, which holds nothing and cannot be replaced
        with _explained(path):
            path.write_text(text, encoding="utf-8")
        return
    with draft_of(path) as draft:
        draft.write_text(text, encoding="utf-8")
        _guard(path, draft)


def _guard(path: Path, draft: Path) -> None:
    """Nothing is lost by writing what a file already holds, as when `generate` is repeated."""
    try:
        require_replaceable(path)
    except InputError:
        if read_opening(path) != read_opening(draft) or read_bytes(path) != read_bytes(draft):
            raise


def _write_frame(frame: "pd.DataFrame", path: Path, protected: bool, encoding: str) -> None:
    if format_of(path) == ".parquet":
        pd.DataFrame({name: _of_one_type(frame[name]) for name in frame}).to_parquet(path, index=False)
        return
    quoting: int = csv.QUOTE_MINIMAL
    if protected:
        texts = {name: frame[name].astype(object) for name in frame if frame[name].dtype.kind == "O"}
        if any(isinstance(value, str) and "\r" in value for column in texts.values() for value in column):
            quoting = csv.QUOTE_NONNUMERIC  # the csv module does not quote a lone carriage return
        frame = frame.copy(deep=False)
        for name, column in texts.items():
            frame[name] = pd.Series([_protected(value) for value in column], frame.index, object)
        frame = frame.rename(columns=_protected)
    separator = "\t" if format_of(path) == ".tsv" else ","
    frame.to_csv(path, sep=separator, index=False, lineterminator="\n", quoting=quoting, encoding=encoding)


def _protected(value: object) -> object:
    return protect(value) if isinstance(value, str) else value


def _of_one_type(column: "pd.Series") -> "pd.Series":
    """Parquet has no column of both integers and strings, which keys may be."""
    if column.dtype == object:
        try:
            pa.array(column, from_pandas=True)
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            return column.map(str, na_action="ignore")
    return column


def _require_table_name(path: Path) -> None:
    if not re.search(r"\.(parquet|(csv|tsv|txt)(\.(gz|bz2|xz|zip))?)$", path.name.lower()):
        raise InputError(
            f"Cannot tell the format of {path}. End its name in .csv, .tsv or .parquet; the first two may be "
            "followed by .gz, .bz2, .xz or .zip."
        )


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A path of the same name in a temporary folder beside `path`."""
    with _explained(path):
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is not a file. Name another.")
        if path.exists():
            path.open("ab").close()
        with drafting(path, path.stat().st_mode & 0o777 if path.exists() else None) as draft:
            yield draft


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Name a file in a folder that exists and that you may "
            "write to, and close it in other programs."
        ) from error
