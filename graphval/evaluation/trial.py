"""A trial: the sets of nodes that a protocol chooses, and what those sets leak."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from graphval.base.arrays import Ints, Mask
from graphval.network.snapshot import Network
from graphval.network.timeline import Lag


@dataclass(frozen=True, kw_only=True, eq=False)
class Trial:
    """Every set is a mask over one network's nodes, and the first four hold only nodes with a class."""

    protocol: str
    share: float
    number: int
    train: Mask  # the examples
    seen_in_fitting: Mask  # includes `train`
    seen_in_inference: Mask
    test: Mask  # never seen in inference
    fitted_among: Mask | None = None  # the nodes that exist while fitting; by default all
    inferred_among: Mask | None = None
    validation: Mask | None = None  # hidden nodes on which a model is chosen
    lag: Lag | None = None  # if the fit is to go forward in time, though it sees no later node
    name: str | None = None  # the period, or the user's property


# Trials are made where they run: the masks of a whole sweep can be larger than the network.
Plan: TypeAlias = Callable[[Network], Trial]


def evidence(network: Network) -> Mask:
    """Nodes out of scope with a class. They are in no split, and always shown."""
    return network.known & ~network.design.scope


def leaks(network: Network, trial: Trial) -> dict[str, float]:
    """The shares of the test nodes, and of their hidden neighbours, whose classes the fit saw."""
    links, tested = network.links, trial.test.astype(np.float64)
    neighbours = (links.add_up(tested[:, None])[:, 0] if links.crowded else links.symmetric @ tested) > 0
    hidden_neighbours = neighbours & network.known & ~trial.seen_in_inference
    if trial.inferred_among is not None:
        hidden_neighbours &= trial.inferred_among
    return {
        "tested_and_trained": _share(trial.seen_in_fitting, trial.test),
        "hidden_neighbours_trained": _share(trial.seen_in_fitting, hidden_neighbours),
    }


def evenness(times_tested: Ints) -> dict[str, float]:
    """How evenly nodes were tested. `unevenness` is the coefficient of variation, 0 when all are tested alike."""
    return {
        "least_tested": int(times_tested.min()),
        "most_tested": int(times_tested.max()),
        "unevenness": float(times_tested.std() / times_tested.mean()),
    }


def _share(part: Mask, whole: Mask) -> float:
    return float(part[whole].mean()) if whole.any() else 0.0
