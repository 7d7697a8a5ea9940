"""Where graphval keeps its files."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The folder of the local database, saved runs and audits."""
    return Path(os.environ.get("GRAPHVAL_HOME") or platformdirs.user_data_dir("graphval")).expanduser().resolve()
