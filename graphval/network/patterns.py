"""What --aggregate and --path say, parsed into names. Their text never reaches a query."""

import re
from typing import NamedTuple

from graphval.base.errors import InputError

_QUOTED = r"`(?:[^`]|``)+`"
_PART = rf"{_QUOTED}|[^`:.]+"
_AGGREGATE = re.compile(rf"({_PART})(?::({_PART}))?\.({_QUOTED}|[^`]+)")

_MOST_STEPS = 6
_NAME = rf"{_QUOTED}|\w+"
_NODE = rf"\(\s*+\w*+\s*+(?::\s*(?:{_NAME})\s*)?\)"
_LINK = rf"(<?)\s*+-\s*\[\s*+\w*+\s*+:\s*({_NAME})\s*\]\s*-\s*+(>?)"
_PATH = re.compile(
    rf"(?P<first>{_NODE})?\s*+(?P<steps>{_LINK}(?:\s*+{_NODE}\s*+{_LINK}){{1,{_MOST_STEPS - 1}}})\s*+(?P<last>{_NODE})?"
)
OPPOSITE = {"out": "in", "in": "out", "undirected": "undirected"}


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


class Step(NamedTuple):
    type: str
    direction: str  # "out", "in" or "undirected"
    label: str | None  # of the node that it reaches


class Pattern(NamedTuple):
    """Steps from one of a task's nodes to another. The last has no label."""

    steps: tuple[Step, ...]

    @staticmethod
    def parse(text: str, node_label: str) -> "Pattern":
        if not (match := _PATH.fullmatch(str(text).strip())):
            raise InputError(
                f"--path cannot be `{str(text)[:200]}`. Give 2 to {_MOST_STEPS} relationship types with the nodes "
                "between them, such as '-[:SENT]->(:Tx)-[:TO]->'. For one type, use --relationship; for conditions, "
                "properties, `|` or `*`, use --link-query."
            )
        for end in filter(None, (match["first"], match["last"])):
            if (label := _label(end)) not in (None, node_label):
                raise InputError(f"--path must start and end at :{node_label}, but one of its ends is :{label}.")
        steps = []
        for back, kind, forth, node in re.findall(rf"{_LINK}\s*({_NODE})?", match["steps"]):
            if back and forth:
                raise InputError(f"--path has two arrows on :{kind}. Keep one, or none for either direction.")
            steps.append(Step(_unquoted(kind), "in" if back else "out" if forth else "undirected", _label(node)))
        return Pattern(tuple(steps))

    @property
    def backwards(self) -> "Pattern":
        labels = [None, *(step.label for step in self.steps[:-1])]
        turned = (Step(s.type, OPPOSITE[s.direction], label) for s, label in zip(self.steps, labels, strict=True))
        return Pattern(tuple(turned)[::-1])

    def written(self, node_label: str) -> str:
        """With both its ends, which keeps a shell from taking it for an option."""
        return f"(:{_written(node_label)}){self}(:{_written(node_label)})"

    def __str__(self) -> str:
        words = []
        for kind, direction, label in self.steps:
            words.append(f"{'<' * (direction == 'in')}-[:{_written(kind)}]-{'>' * (direction == 'out')}")
            words.append(f"(:{_written(label)})" if label else "()")
        return "".join(words[:-1])


def _label(node: str) -> str | None:
    label = node[1:-1].partition(":")[2].strip()
    return _unquoted(label) or None


def _unquoted(name: str) -> str:
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


def _written(name: str) -> str:
    return name if re.fullmatch(r"\w+", name) else "`" + name.replace("`", "``") + "`"
