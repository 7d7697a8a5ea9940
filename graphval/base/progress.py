"""Progress of long stages: a bar where the command line asked for one, and otherwise a log line."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from graphval.base.errors import printable

if TYPE_CHECKING:
    from rich.progress import Progress


def _on_one_line(record: logging.LogRecord) -> bool:
    record.msg, record.args = printable(record.getMessage()), ()
    return True


log = logging.getLogger("graphval")
log.addFilter(_on_one_line)

_NOTICEABLE_SECONDS = 1.0
_display: "Progress | None" = None


def show_on(display: "Progress | None") -> None:
    """Draw stages on `display` from now on; None goes back to log lines."""
    global _display
    _display = display


@contextmanager
def stage(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Mark a stage of work. Yields `advance(amount)`, which any thread may call. Quick stages stay silent."""
    display, started = _display, time.monotonic()
    if display is None:
        yield lambda amount: None
        if (seconds := time.monotonic() - started) >= _NOTICEABLE_SECONDS:
            log.info("%s: %.1f s", description, seconds)
        return

    bar = display.add_task(printable(description).replace("[", r"\["), total=total, visible=False)

    def reveal() -> None:
        display.update(bar, visible=True)
        display.start()

    timer = threading.Timer(_NOTICEABLE_SECONDS / 2, reveal)
    timer.start()
    try:
        yield lambda amount: display.advance(bar, amount)
    finally:
        timer.cancel()
        timer.join()
        display.remove_task(bar)
        if not display.tasks:
            display.stop()
