"""What a task could do with its nodes' own properties: learn from them, link by them, or go forward by their time."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from graphval.base.errors import InputError
from graphval.bounds.assumption.giveaways import giveaways
from graphval.files.flat import link_type
from graphval.network.attributes import Attribute, is_dates, read_attribute
from graphval.network.classes import names_a_class
from graphval.network.keys import NAMES_A_KEY
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.network.timeline import lag_between
from graphval.network.times import to_times
from graphval.store.connection import Connection
from graphval.store.names import read_names, users_properties
from graphval.store.read.nodes import read_table
from graphval.workflows.signals import GIVES_AWAY, Separation

_MOST_TRIED = 40
_NAMES_A_TIME = re.compile(r"(?i)(.*_)?(step|time|timestamp|ts|day|date|year|epoch)")
_NAMES_A_PARTY = re.compile(r"(?i).*(customer|terminal|merchant|device|account|card|user|shop|seller|buyer)(_?no)?")
_FEWEST_GROUPS = 50  # fewer values make a category, such as a country, rather than a link
_LOPSIDED = 0.5  # how much commoner a value may be among the labelled nodes than among the others, or rarer


@dataclass
class OwnProperties:
    features: list[dict[str, Any]] = field(default_factory=list)  # feature, kind, separation, proposed
    shared: "dict[str, pd.Series]" = field(default_factory=dict)  # the values of those that could serve for --same
    time: str | None = None  # if by it the nodes to predict come later than the labelled ones
    warnings: list[str] = field(default_factory=list)


def own_properties(connection: Connection, task: Task, network: Network, separation: Separation) -> OwnProperties:
    found, types = OwnProperties(), read_names(connection).types
    used = {value for each in vars(task).values() for value in (each if isinstance(each, tuple) else [each])}
    names = [name for name in users_properties(connection, task.node_label) if name not in used]
    names = [name for name in names if not names_a_class(name) and link_type(name) not in types]
    if len(names) > _MOST_TRIED:
        found.warnings.append(f"The nodes have {len(names)} other properties. Only the first {_MOST_TRIED} were tried.")
    if not (names := names[:_MOST_TRIED]):
        return found
    table = read_table(connection, task, [task.key, *names])
    table = table[table[task.key].map(type).isin([int, str, float])].drop_duplicates(task.key, keep=False)
    table = table.set_axis(pd.Index(table[task.key], dtype=object)).reindex(network.keys.astype(object))
    for name in names:
        column = table[name].reset_index(drop=True)
        try:
            if not (task.time or found.time) and _puts_the_labels_first(column, network):
                found.time = name
            elif _names_things(column, feature := read_attribute(column)):
                found.shared |= {name: column} if _FEWEST_GROUPS <= column.nunique() < column.count() else {}
            else:
                _consider(found, name, feature, network, separation)
        except InputError as error:
            found.warnings.append(str(error))
    return found


def _puts_the_labels_first(column: "pd.Series", network: Network) -> bool:
    if not (is_dates(column.iloc[:1000]) or _NAMES_A_TIME.fullmatch(str(column.name))) or column.isna().mean() > 0.01:
        return False
    try:
        return lag_between(to_times(column), network.known, network.working) is not None
    except InputError:
        return False


def _names_things(column: "pd.Series", feature: Attribute) -> bool:
    """Whether the values are identifiers, of the nodes themselves or of things that a few of them share."""
    if feature.kind in ("tokens", "vector"):
        return False
    named = NAMES_A_KEY.fullmatch(str(column.name)) or _NAMES_A_PARTY.fullmatch(str(column.name))
    values = column.nunique()
    return bool(named and values >= _FEWEST_GROUPS) or (
        feature.kind == "category" and values > max(500, column.count() / 2)
    )


def _consider(found: OwnProperties, name: str, feature: Attribute, network: Network, separation: Separation) -> None:
    present, score = _present(feature), separation(feature)
    if feature.kind in ("number", "category") and present.all() and not np.ptp(feature.values):
        return
    sides = [present[side].mean() for side in (network.known, network.working) if side.any()]
    alone = replace(network, links=network.links.build(len(network), {}), attributes={name: feature})
    why = None
    if (score or 0) >= GIVES_AWAY or giveaways(alone):
        why = "gives the class away"
    elif max(sides) - min(sides) > _LOPSIDED or (len(sides) == 2 and sides[0] > 0.02 and not sides[1]):
        why = "is there for the labelled nodes and not for the others, or the reverse"
    found.features.append({"feature": name, "kind": feature.kind, "separation": score, "proposed": why is None})
    found.warnings += [f"--feature {name} {why}, and is not proposed."] * bool(why)


def _present(feature: Attribute) -> Any:
    values = feature.values
    if feature.kind == "tokens":
        return np.diff(values.indptr) > 0
    return values >= 0 if feature.kind == "category" else ~np.isnan(values.reshape(len(values), -1)[:, 0])
