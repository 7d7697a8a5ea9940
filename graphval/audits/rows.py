"""The questions of an audit. A node may be asked about more than once, so each row has an id of its own."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from graphval.audits.answers import Key, RowAnswer, RowKey
from graphval.base.arrays import Array, Columns, Ints
from graphval.network.classes import Class

# Why a row was asked. Nothing that a reviewer sees may tell them apart.
DRAWN, SECOND_LOOK, TIE_BREAK = 0, 1, 2

_LETTERS = "bcdfghjklmnpqrstvwxz"  # so that no spreadsheet takes an id for a number, a date or a word


class Verdict(NamedTuple):
    """A node's class now, by all its rows."""

    answer: Class
    day: float  # of its latest answer
    rival: Class | None = None  # what a second look said instead, until that is settled


@dataclass(frozen=True, kw_only=True, eq=False)
class Rows(Columns):
    """In the order in which they were asked."""

    keys: Array
    turns: Ints  # how many rows the node had before this one
    kinds: Ints
    steps: Ints  # how many times the audit had drawn again since it began

    @classmethod
    def first(cls, keys: Array) -> Self:
        zeros = np.zeros(len(keys), dtype=np.int32)
        return cls(keys=keys, turns=zeros, kinds=zeros, steps=zeros)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def listed(self) -> list[RowKey]:
        return list(zip(self.keys.tolist(), self.turns.tolist(), strict=True))

    @cached_property
    def of_node(self) -> dict[Key, list[int]]:
        """The positions of each node's rows."""
        found: dict[Key, list[int]] = {}
        for position, (key, _) in enumerate(self.listed):
            found.setdefault(key, []).append(position)
        return found

    def asking(self, keys: Array, kind: int, step: int) -> Self:
        """With a further row about each of these nodes."""
        if not len(keys):
            return self
        turns = np.array([len(self.of_node.get(key, ())) for key in keys.tolist()], dtype=np.int32)
        kinds, steps = (np.full(len(keys), each, dtype=np.int32) for each in (kind, step))
        return self.followed_by(type(self)(keys=keys, turns=turns, kinds=kinds, steps=steps))

    def followed_by(self, later: Self) -> Self:
        """It passes on what it has worked out, since a year's audit adds a few rows to thousands every night."""
        rows, of_node = self.then(later), dict(self.of_node)
        for position, (key, _) in enumerate(later.listed, start=len(self)):
            of_node[key] = [*of_node.get(key, ()), position]
        vars(rows).update(listed=self.listed + later.listed, of_node=of_node)
        return rows

    def verdicts(self, said: Mapping[RowKey, RowAnswer], keys: Iterable[Key] | None = None) -> dict[Key, Verdict]:
        """A later row replaces an earlier one, but a second look that differs waits for a third."""
        found: dict[Key, Verdict] = {}
        for at in range(len(self)) if keys is None else (at for key in keys for at in self.of_node.get(key, ())):
            row, kind = self.listed[at], self.kinds[at]
            if (given := said.get(row)) is None or given.rival is not None:
                continue
            before = found.get(row[0]) if kind == SECOND_LOOK and given.changed_to is None else None
            if before is not None and before.answer != given.answer:
                found[row[0]] = Verdict(before.answer, given.day, given.answer)
            else:
                found[row[0]] = Verdict(given.latest, given.day)
        return found


def row_id(audit_id: str, row: RowKey) -> str:
    """Letters that depend on the audit and the row alone, so they still fit after the database is restored."""
    return f"{audit_tag(audit_id)}-{_letters(repr((audit_id, *row)), 12)}"


def audit_tag(audit_id: str) -> str:
    """How the ids of this audit's rows begin."""
    return _letters(audit_id, 4)


def _letters(text: str, count: int) -> str:
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in hashlib.sha256(text.encode()).digest()[:count])
