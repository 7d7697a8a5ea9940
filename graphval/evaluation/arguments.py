"""The checks that `evaluate` and `compare` share."""

from numbers import Real
from typing import Any

import numpy as np

from graphval.base.errors import InputError, require_count
from graphval.network.classes import Class, find_class
from graphval.network.snapshot import Network

MAX_FOLDS = 1000


def require_scorable(network: Network) -> None:
    if not isinstance(network, Network):
        raise InputError(f"Give a graphval.Network, not {type(network).__name__}. See Network.from_frames.")
    if (classes := len(np.unique(network.codes[network.labelled]))) < 2:
        raise InputError(
            f"The labelled nodes in scope have {'only one class' if classes else 'no class'}, so there is nothing "
            "to score. Check --target, --unknown and --scope."
        )


def require_folds(option: str, folds: int, network: Network, nodes_each: int = 1) -> int:
    if (folds := require_count(option, folds, 2)) > MAX_FOLDS:
        raise InputError(f"{option} is {folds:,}, and the limit is {MAX_FOLDS:,}. Give fewer.")
    if (labelled := int(network.labelled.sum())) < folds * nodes_each:
        raise InputError(
            f"{option} {folds} needs {folds * nodes_each:,} labelled nodes in scope, and there are {labelled:,}. "
            "Give a smaller number, or label more nodes."
        )
    return folds


def require_share(share: Any) -> float:
    if not isinstance(share, Real) or not 0 <= float(share) < 1:
        raise InputError(f"--share is {share}. Give a number below 1, such as 0.1 for 10% labelled.")
    return round(float(share), 12)


def positive_class(network: Network, positive: Class | None) -> tuple[Class | None, int | None]:
    """The user's positive class, if any, and the code of the class to score: by default the rarer of two."""
    if positive is not None:
        code = find_class(positive, network.classes, "--positive")
        return network.classes[code], code
    counts = np.bincount(network.codes[network.labelled], minlength=len(network.classes))
    return None, (int(counts[1] <= counts[0]) if len(counts) == 2 else None)
