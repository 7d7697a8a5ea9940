"""Links and features that are a record of the class, and no evidence for it.

On the labelled nodes such an input is always right, so a holdout finds no errors. On the others it is absent or
guessed. Strong honest links differ: they make mistakes, or join a node to only a few of its class.
"""

import numpy as np

from graphval.base.arrays import Floats, Ints, Sparse
from graphval.network.attributes import Attribute
from graphval.network.snapshot import Network

_FEWEST, _TESTED = 10, 200  # labelled nodes of a class
_NEARLY_ALL, _IMPURITY = 0.98, 0.03  # of a class's nodes; of the other classes' share by chance
_REACH_OF_ONE, _REACH_OF_ALL = 0.5, 0.1  # the share of its class that a node is joined to
_MOST_VALUES = 50


def giveaways(network: Network) -> list[str]:
    """The names of the types of link, and of the features, that give the class away."""
    labelled = np.flatnonzero(network.labelled)
    counts = np.bincount(network.codes[labelled], minlength=len(network.classes))
    classes = np.flatnonzero(counts >= _FEWEST)
    if len(classes) < 2:
        return []
    by_class = [labelled[network.codes[labelled] == code] for code in classes]
    tested = np.hstack([nodes[:: 1 + len(nodes) // _TESTED] for nodes in by_class])
    joined = {name: _by_links(network, rows) for name, rows in network.links.around_by_type(tested).items()}
    joined |= {name: _by_value(network, each, labelled, tested) for name, each in network.attributes.items()}
    return [name for name, found in joined.items() if _records_the_class(found, network.codes[tested], counts)]


def objection_to(names: list[str]) -> str:
    name = names[0].removeprefix("via ").removeprefix("same ").removeprefix("path ")
    return (
        f"`{names[0]}` gives the class away: it is all but never wrong about the labelled nodes, and joins each to "
        "much of its class. If it is recorded with the class or because of it, the unlabelled nodes will not have it "
        "right, and no test on labelled ones can show that. Leave it out; if it is the class, use --class-link. If it "
        f"is known in the same way for every node, say so with --not-a-leak {name}."
    )


def is_named(name: str, given: str) -> bool:
    """Whether `given` names this input: in full, without its option, or by its relationship type alone."""
    bare = name.removeprefix("via ").removeprefix("same ").removeprefix("path ")
    return given in (name, bare, bare.partition(":")[0]) or (name.startswith("path ") and f":{given}]" in name)


def _by_links(network: Network, rows: Sparse) -> Floats:
    """[tested node, class]: how many labelled nodes it is joined to."""
    found, classes = rows.tocoo(), len(network.classes)
    kept = network.labelled[found.col]
    cells = found.row[kept].astype(np.int64) * classes + network.codes[found.col[kept]]
    return np.bincount(cells, minlength=rows.shape[0] * classes).reshape(-1, classes).astype(float)


def _by_value(network: Network, feature: Attribute, labelled: Ints, tested: Ints) -> Floats:
    """The same, where nodes with one value are joined. Of a measurement, only whether it is there counts."""
    values = feature.values[labelled]
    if feature.kind in ("tokens", "vector"):
        values = np.diff(values.indptr) > 0 if feature.kind == "tokens" else np.isnan(values[:, 0])
    elif feature.kind == "number" and len(np.unique(values[:10_000])) > _MOST_VALUES:
        values = np.isnan(values)
    which, classes = np.unique(values, return_inverse=True)[1], len(network.classes)
    own = which[np.searchsorted(labelled, tested)]
    wanted, rows = np.unique(own, return_inverse=True)
    kept = np.isin(which, wanted)
    cells = np.searchsorted(wanted, which[kept]) * classes + network.codes[labelled[kept]]
    table = np.bincount(cells, minlength=len(wanted) * classes).reshape(-1, classes)
    return np.asarray(table[rows] - np.eye(classes)[network.codes[tested]])


def _records_the_class(joined: Floats, codes: Ints, counts: Ints) -> bool:
    own, size = joined[np.arange(len(codes)), codes], counts[codes]
    pure = joined.sum(axis=1) - own <= _IMPURITY * (1 - size / counts.sum()) * joined.sum(axis=1)

    def classes_reaching(share: float) -> list[bool]:
        fits = pure & (own >= np.maximum(share * (size - 1), _FEWEST / 2))
        return [bool(fits[codes == code].mean() >= _NEARLY_ALL) for code in np.unique(codes)]

    return any(classes_reaching(_REACH_OF_ONE)) or all(classes_reaching(_REACH_OF_ALL))
