"""A file's bytes, decompressed by its suffix and within the limits on size."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from graphval.base.errors import InputError, some
from graphval.base.memory import require_memory

MAX_BYTES = 8 * 10**9
MAX_EXPANSION = 500
_ALWAYS_ALLOWED = 200 * 10**6  # a small file may expand by any factor
_BLOCK = 2**24
_OPENING = 2**16
_UNREADABLE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)

WORKBOOKS = (".xlsx", ".xlsm")
SPREADSHEETS = (*WORKBOOKS, ".xls", ".xlsb", ".ods", ".numbers")


def _only_member(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files: {some(names)}. Unpack it, and name the one to read.")
        return archive.open(names[0])


_OPENERS: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(path, compression="zstd"),
    ".zip": _only_member,
}


def format_of(path: Path) -> str:
    """The suffix in lower case, under that of any compression."""
    return (Path(path.stem) if path.suffix.lower() in _OPENERS else path).suffix.lower()


def read_bytes(path: Path, *, most: int = MAX_BYTES, memory_per_byte: int = 4) -> bytes:
    """The content of `path`, refused as soon as it is known to be too large to parse."""

    def check(size: int) -> None:
        if size > most:
            raise InputError(f"{path} holds more than {most / 1e9:g} GB, the limit for its format. Split it.")
        require_memory(size * memory_per_byte, f"Reading {path}", "Split it into several files.")

    opener, content = _OPENERS.get(path.suffix.lower()), io.BytesIO()
    try:
        check(stored := path.stat().st_size)
        if stored < 1000 and path.is_file() and path.read_bytes().startswith(b"version https://git-lfs."):
            raise InputError(f"{path} is a Git LFS pointer, and not the data. Fetch that with `git lfs pull`.")
        with opener(path) if opener else path.open("rb") as file:
            while content.write(file.read(_BLOCK)):
                if opener:
                    check_expansion(path, stored, content.tell())
                check(content.tell())
    except _UNREADABLE as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {reason}. Check its name, and that it is whole.") from error
    return content.getvalue()


def check_expansion(path: Path, stored: int, expanded: int) -> None:
    if expanded > max(_ALWAYS_ALLOWED, MAX_EXPANSION * stored):
        raise InputError(
            f"{path} expands to more than {MAX_EXPANSION} times its size, which is the limit. If you trust it, "
            "decompress it first, or save it as CSV."
        )


def read_opening(path: Path) -> str:
    """The ASCII at the start of a file, by which its kind is known. Nothing for a pipe, which can be read only once."""
    with suppress(InputError, *_UNREADABLE):
        if path.is_file():
            with _OPENERS.get(path.suffix.lower(), io.FileIO)(path) as file:
                start = file.read(_OPENING).lstrip(b"\xef\xbb\xbf\xff\xfe")  # any byte-order mark
            return str(start, "ascii", "replace").replace("\0", "").replace("\r", "\n")
    return ""


def decode(content: bytes, encoding: str | None, path: Path) -> str:
    """`content` as text, without any byte-order mark."""
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except LookupError as error:
        raise InputError(f"--encoding is `{encoding}`, which is unknown. Give one such as cp1252 or utf-16.") from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{path}, line {line:,}, is not {encoding or 'UTF-8'} text. Save it as CSV UTF-8, or name its encoding "
            "with --encoding, such as cp1252 or utf-16."
        ) from error
