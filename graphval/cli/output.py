"""Printing and saving what a command made."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphval.base.errors import InputError

if TYPE_CHECKING:
    from graphval.workflows.pipeline import Outcome


def emit(facts: dict[str, Any], as_json: bool, show: Callable[[dict[str, Any]], None]) -> None:
    if as_json:
        print(json.dumps(facts, allow_nan=False))
    else:
        show(facts)


def check_outputs(out: Path | None, write: bool, **writing: bool) -> None:
    """Refuse before the work what would be refused after it."""
    for name, given in writing.items():
        if given and not write:
            raise InputError(f"--{name.replace('_', '-')} does nothing without --write. Add --write, or leave it out.")
    if out is not None:
        from graphval.files.writing import check_writable

        check_writable(out)


def deliver(outcome: "Outcome[Any]", out: Path | None, as_json: bool) -> None:
    from graphval.report.terminal import show_result

    result, facts = outcome
    if out is not None:
        from graphval.predict.outputs import write_predictions

        write_predictions(result, out)
    emit(facts, as_json, show_result)
