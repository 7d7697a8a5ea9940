"""The `graphval` process: what would be rude in a library, because it affects the whole interpreter."""

import atexit
import gc
import os
import signal
import socket
import sys
import threading
import time

from graphval.cli.main import app

_TIDYING_SECONDS = 3.0


def main() -> None:
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.detach())
    threading.Thread(target=_end_after_ctrl_c, args=(heard,), daemon=True).start()
    atexit.register(gc.freeze)  # spares half a second of collecting what is about to go anyway
    gc.set_threshold(100_000)  # at Python's 700, the imports alone set off a third of a second of collecting
    app(prog_name="graphval")


def _end_after_ctrl_c(signals: socket.socket) -> None:
    """Give the program a moment to tidy up, and then end it. Whatever it writes is safe from a kill.

    KeyboardInterrupt alone is not enough: a compiled loop does not see it, and a transaction waits for the server.
    """
    while signals.recv(1)[0] != signal.SIGINT:
        pass
    time.sleep(_TIDYING_SECONDS)
    try:
        if sys.stderr.isatty():
            os.write(sys.stderr.fileno(), b"\x1b[?25h\n")  # a progress bar hides the cursor
    finally:
        os._exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
