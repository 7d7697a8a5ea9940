"""Where graphval keeps its files."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def home() -> Path:
    """The folder of the local database, saved runs and audits."""
    return Path(os.environ.get("GRAPHVAL_HOME") or platformdirs.user_data_dir("graphval")).expanduser().resolve()


@contextmanager
def drafting(path: Path, mode: int | None = None) -> Iterator[Path]:
    """A file to write, which takes the place of `path` if the block ends well. So `path` is whole, or as it was."""
    with tempfile.TemporaryDirectory(prefix=".graphval-", dir=path.resolve().parent) as folder:
        yield (draft := Path(folder, path.name))
        if draft.exists():
            if mode is not None:
                draft.chmod(mode)
            draft.replace(path.resolve())
