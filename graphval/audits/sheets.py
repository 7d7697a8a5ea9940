"""An audit's answer sheet, as a spreadsheet saves it."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from graphval.files.tables import read_table
from graphval.files.writing import unprotect


def read_sheet(path: Path, known: Collection[str], encoding: str | None = None) -> "pd.Series":
    """Answers by key, as text. A `known` key or class is never mistaken for a protected formula."""
    table = read_table(path, ("key", "answer"), encoding=encoding, trim=False)

    def as_written(cell: str) -> str:
        return cell if cell in known and unprotect(cell) not in known else unprotect(cell)

    return pd.Series(
        table["answer"].map(as_written).to_numpy(object), index=table["key"].map(as_written).to_numpy(object)
    )
