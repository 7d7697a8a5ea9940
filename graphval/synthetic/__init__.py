"""Generated networks whose every class is known."""
