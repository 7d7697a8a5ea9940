"""The sampling design: what the user declares about how nodes came to be labelled."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Floats, Ints, Mask, frozen
from graphval.base.errors import InputError, some
from graphval.network.attributes import Attribute
from graphval.network.classes import as_text

NO_COHORT = "(none)"
_MOST_GROUPS = 1_000
_LARGEST_VALUE = 1e100  # so that sums of squares stay finite


@dataclass(frozen=True, kw_only=True, eq=False)
class Design:
    """Uniform, unless it has cohorts or probabilities. Nodes outside `scope` are in no split."""

    scope: Mask
    cohorts: Ints | None = None  # positions in cohort_names
    cohort_names: tuple[str, ...] = ()
    working_probability: Floats | None = None

    @property
    def kind(self) -> str:
        if self.cohorts is not None:
            return "cohorts"
        return "uniform" if self.working_probability is None else "probabilities"

    def cohort_counts(self, **nodes: Mask) -> list[dict[str, Any]]:
        """A row per cohort, with how many of each given set of nodes it holds."""
        if self.cohorts is None:
            return []
        counts = {what: np.bincount(self.cohorts[at], minlength=len(self.cohort_names)) for what, at in nodes.items()}
        return [
            {"cohort": name} | {what: int(each[code]) for what, each in counts.items()}
            for code, name in enumerate(self.cohort_names)
        ]

    def of(self, nodes: Ints | Mask) -> "Design":
        arrays: dict[str, Any] = {k: v[nodes] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)


def read_design(
    known: Mask, cohort: "pd.Series | None", probability: "pd.Series | None", scope: "pd.Series | None"
) -> Design:
    """The design that these columns declare, checked against which nodes have a class."""
    inside = frozen(np.ones(len(known), dtype=bool) if scope is None else _scope(scope))
    if cohort is not None:
        cohorts = _named(cohort)
        return Design(scope=inside, cohorts=cohorts.values, cohort_names=cohorts.names)
    if probability is not None:
        return Design(scope=inside, working_probability=frozen(_probabilities(probability, known, inside)))
    return Design(scope=inside)


def read_groups(column: "pd.Series") -> Attribute:
    """The groups of --by. Nodes with no value are a group too."""
    if column.dtype == object and set(map(type, column)) & {list, tuple, dict, np.ndarray}:
        raise InputError(f"--by needs one value for each node, but `{column.name}` holds lists. Name another property.")
    groups = _named(column.astype(object).mask(column.astype(object) == ""))
    if len(groups.names) > _MOST_GROUPS:
        raise InputError(
            f"`{column.name}` has {len(groups.names):,} different values, and --by takes at most {_MOST_GROUPS:,} "
            "groups. Name a property with fewer, such as a region or a band."
        )
    return groups


def read_values(column: "pd.Series", keys: Array) -> Floats:
    """What --value says that a miss costs, or NaN where it does not say."""
    values, gaps = np.full(len(column), np.nan), (column.isna() | (column.astype(object) == "")).to_numpy(bool)
    if column.dtype.kind not in "mM":
        values[:] = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if (bad := ~gaps & ~((values >= 0) & (values <= _LARGEST_VALUE))).any():
        raise InputError(
            f"`{column.name}` is negative, not a number or over {_LARGEST_VALUE:g} on {bad.sum():,} of "
            f"{len(bad):,} nodes, such as {some(keys[bad][:3].tolist())}. --value is what a miss costs: give 0 to "
            "the nodes that cost nothing."
        )
    return frozen(values)


def _named(column: "pd.Series") -> Attribute:
    texts = [NO_COHORT if gap else _cohort_name(v) for v, gap in zip(column, column.isna(), strict=True)]
    codes, names = pd.factorize(np.array(texts, dtype=object), sort=True)
    return Attribute("category", frozen(codes.astype(np.int32)), tuple(names))


def _cohort_name(value: object) -> str:
    return as_text(int(value) if isinstance(value, float) and value.is_integer() else value)


def _scope(column: "pd.Series") -> Mask:
    if pd.api.types.infer_dtype(column.dropna()) not in ("boolean", "empty"):
        raise InputError(f"--scope must name a boolean property, but `{column.name}` holds other values.")
    inside: Mask = column.astype("boolean").fillna(False).to_numpy(bool)
    return inside


def _probabilities(column: "pd.Series", known: Mask, inside: Mask) -> Floats:
    chance = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if bad := int((inside & ~((chance >= 0) & (chance <= 1))).sum()):
        raise InputError(
            f"`{column.name}` is missing or not between 0 and 1 on {bad:,} nodes. Every node in scope needs "
            "its chance of having been left unlabelled."
        )
    if impossible := int((inside & (chance == np.where(known, 1, 0))).sum()):
        raise InputError(
            f"`{column.name}` contradicts the classes on {impossible:,} nodes: a labelled node cannot have 1, nor "
            "a working node 0. --working-probability is the chance of being left unlabelled."
        )
    return np.where(inside, chance, 0.0)
