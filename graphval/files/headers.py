"""What columns are called: plain headers, those of neo4j-admin and Gephi, and none at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow.compute as pc

from graphval.base.errors import InputError
from graphval.base.progress import log
from graphval.files.layout import folded
from graphval.files.lists import WORDS
from graphval.files.tables import Cells
from graphval.network.classes import names_a_class

MARKERS = ("gv_load", "gv_columns")

_ENDS = [
    pair.split()
    for pair in (
        "source target", "from to", "src dst", "src dest", "source destination", "sourceid targetid", "fromid toid",
        "srcid dstid", "startid endid", "start end", "fromnodeid tonodeid", "fromnode tonode", "sourcenode targetnode",
        "node1 node2", "id1 id2", "sender receiver", "sender recipient", "citing cited", "u v",
    )
]  # fmt: skip
_TEXTS = ("string", "char", "date", "datetime", "localdatetime", "time", "localtime", "duration", "point")
_ADMIN_TYPES = {
    **dict.fromkeys(("int", "long", "short", "byte"), "integer"),
    **dict.fromkeys(("float", "double"), "number"),
    **dict.fromkeys(_TEXTS, "text"),
    **dict.fromkeys(("float[]", "double[]", "vector"), "vector"),
    **{f"{word}[]": WORDS for word in (*_TEXTS, "boolean")},
    **dict.fromkeys(("int[]", "long[]", "short[]", "byte[]"), None),
    "boolean": "boolean",
}
_ADMIN_ROLES = {
    "id": ":ID",
    "start_id": ":START_ID",
    "end_id": ":END_ID",
    "type": "type",
    "label": "node_label",
    "ignore": "",
}
_ADMIN = re.compile(r"(?P<name>.*?):(?P<word>\w+(?:\[\])?)(?:\((?P<space>.*)\))?(?:\{.*\})?")


@dataclass(frozen=True)
class Heading:
    name: str
    type: str | None = None
    role: str | None = None  # neo4j-admin's: id, start_id, end_id, type, label or ignore
    space: str | None = None  # neo4j-admin's group of ids, such as Person
    values: Any = None


def heading(written: str) -> Heading:
    name = written.strip()
    admin = _ADMIN.fullmatch(name)
    word = admin["word"].lower() if admin else ""
    if admin and word in _ADMIN_ROLES and (not admin["name"] or admin["word"].isupper() or admin["space"]):
        return Heading(admin["name"] or _ADMIN_ROLES[word], role=word, space=admin["space"])
    if admin and word in _ADMIN_TYPES:
        return Heading(admin["name"], type=_ADMIN_TYPES[word])
    return Heading(name.lower() if folded(name) in ("label", "weight") else name)


def position_of(name: str, headings: Sequence[Heading]) -> int | None:
    """The column called `name`, or failing that, one that differs only in case or a comment's mark."""
    names = [column.name for column in headings]
    loose = [folded(found.lstrip("#%")) for found in names]
    return names.index(name) if name in names else loose.index(folded(name)) if folded(name) in loose else None


def find_role(role: str, headings: Sequence[Heading]) -> int | None:
    return next((position for position, column in enumerate(headings) if column.role == role), None)


def find_key(key: str, headings: Sequence[Heading]) -> int | None:
    named = position_of(key, headings)
    return find_role("id", headings) if named is None else named


def find_ends(source: str | None, target: str | None, headings: Sequence[Heading]) -> tuple[int, int] | None:
    """The columns of a link's two ends: those that the user named, or else those that are named as usual."""
    bare = [Heading(re.sub(r"[\s_-]", "", column.name)) for column in headings]
    usual = [(find_role("start_id", headings), find_role("end_id", headings))]
    usual += [(position_of(near, bare), position_of(far, bare)) for near, far in _ENDS]
    for near, far in usual:
        near, far = position_of(source, headings) if source else near, position_of(target, headings) if target else far
        if near is not None and far is not None and near != far:
            return near, far
    return None


def headed(cells: Cells, names: Sequence[str]) -> list[Heading]:
    """The columns of `cells` under `names`, without those that are to be ignored or have no name and no values."""
    found, plain = [], {column.name for column in map(heading, names) if not column.role}
    for position, (written, values) in enumerate(zip(names, cells.columns, strict=True)):
        column = replace(heading(written), values=values)
        if column.role in ("type", "label") and column.name in plain:
            column = replace(column, name=f":{column.role.upper()}")
        if column.name in MARKERS:
            log.warning("Warning: %s: the column `%s` was left out, as graphval sets it.", cells.origin, column.name)
        elif column.role != "ignore" and (column.name or not is_blank(values)):
            found.append(column if column.name else replace(column, name=f"column_{position + 1}"))
    seen = [column.name for column in found]
    for position, name in enumerate(seen):
        if earlier := seen[:position].count(name):
            other = f"{name}_{earlier + 1}"
            if names_a_class(name) or folded(name) in ("id", "source", "weight") or other in seen:
                raise InputError(f"{cells.origin} has two columns named `{name}`. Rename or remove one.")
            log.warning("Warning: %s has another column named `%s`, which is read as `%s`.", cells.origin, name, other)
            found[position] = replace(found[position], name=other)
    return found


def is_blank(values: Any) -> bool:
    return not pc.any(pc.match_substring_regex(values.cast("large_string"), r"\S"), min_count=0).as_py()
