"""What --aggregate and --path say, parsed into names. Their text never reaches a query."""

import re
from typing import NamedTuple

from graphval.base.errors import InputError

_QUOTED = r"`(?:[^`]|``)+`"
_PART = rf"{_QUOTED}|[^`:.]+"
_AGGREGATE = re.compile(rf"({_PART})(?::({_PART}))?\.({_QUOTED}|[^`]+)")


class Aggregate(NamedTuple):
    type: str
    label: str | None  # of the far nodes, if the property is theirs
    property: str

    @staticmethod
    def parse(text: str) -> "Aggregate":
        if not (match := _AGGREGATE.fullmatch(str(text).strip())):
            raise InputError(
                f"--aggregate cannot be `{text}`. Give TYPE.property for a property of links, such as PAID.amount, or "
                "TYPE:Label.property for one of the nodes at their far ends, such as SENT:Tx.amount."
            )
        return Aggregate(_unquoted(match[1]), match[2] and _unquoted(match[2]), _unquoted(match[3]))

    def __str__(self) -> str:
        return f"{_written(self.type)}{':' + _written(self.label) if self.label else ''}.{_written(self.property)}"


def _unquoted(name: str) -> str:
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


def _written(name: str) -> str:
    return name if re.fullmatch(r"\w+", name) else "`" + name.replace("`", "``") + "`"
