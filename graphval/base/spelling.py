"""Options by the name that the reader would type: `--max-error` on the command line, `max_error` in Python.

Messages are written once, with flags.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

_RENAMED = {"class": "classes", "parameter": "parameters", "candidate": "candidates", "in-database": "db.classify"}
_NO_KEYWORD = ("config", "help", "json", "out")
# The words after a flag that are its value, and not the rest of the sentence.
_VALUES = {
    "case": "plain|fraud",
    "class-weight": "balanced",
    "classifier": "auto|wvrn|vote|logistic-ica",
    "labels": "random|chosen",
    "method": "audit|holdout|worst-likely",
    "trained-on": "none",
    "unknown-nodes": "refuse|create|skip",
    "use-shown": "inference|training|validation",
}
_TAKE_A_NAME = ("classifier", "inference", "key", "positive")  # which is their value where it ends the sentence
# Text in backticks is a user's name or a whole command, and stays as it is.
_FLAG = re.compile(
    r"`[^`]*`|(?<![^\s(])--(?P<name>[a-z]+(?:-[a-z]+)*)(?![\w=-])(?: (?P<next>\w[\w-]*)(?=(?P<stop>\.(?!\S))?))?"
)

_on_command_line = False


@contextmanager
def on_command_line(on: bool = True) -> Iterator[None]:
    """While this lasts, errors keep their flags, in every thread."""
    global _on_command_line
    before, _on_command_line = _on_command_line, on
    try:
        yield
    finally:
        _on_command_line = before


def for_reader(message: str) -> str:
    """`message` with its options as flags while a command runs, and otherwise as keywords."""
    return message if _on_command_line else with_keywords(message)


def with_keywords(text: str) -> str:
    """`text` with each flag replaced by its keyword argument, such as `method="holdout"` for --method holdout."""
    return _FLAG.sub(_as_keyword, text)


def _as_keyword(found: re.Match[str]) -> str:
    name, following = found["name"], found["next"]
    if name is None or name in _NO_KEYWORD:
        return found[0]
    keyword = _RENAMED.get(name, name.replace("-", "_"))
    named = name in _TAKE_A_NAME and found["stop"] and following not in ("out", "too", "alone", "class", "instead")
    if named or following in _VALUES.get(name, "").split("|"):
        return f'`{keyword}="{following}"`'
    if found.string.startswith(" --", found.end()) and following is None:  # a switch, in a row of options
        return f"`{keyword}=True`,"
    return f"`{keyword}` {following}" if following else f"`{keyword}`"
