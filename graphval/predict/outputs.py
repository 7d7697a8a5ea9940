"""A run's predictions as the table that `--out` saves."""

from pathlib import Path

from graphval.files.writing import write_table
from graphval.predict.results import Classification


def write_predictions(result: Classification, path: Path) -> None:
    """With a positive class this is a review queue: flagged nodes first, the most probable at the top."""
    table = result.predictions
    if "flagged" in table:
        table = table.sort_values(["flagged", "probability"], ascending=False, kind="stable")
    write_table(table, path)
