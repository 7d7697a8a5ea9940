"""Seeded synthetic networks whose every class is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from graphval.base.arrays import Floats, Ints
from graphval.base.errors import InputError, require_choice, some
from graphval.base.memory import require_memory
from graphval.base.randomness import stream
from graphval.files.writing import write_tables
from graphval.network.classes import MAX_CLASSES
from graphval.synthetic import fraud, planted

_LARGEST = 10**8


@dataclass(frozen=True, kw_only=True, eq=False)
class Generated:
    """A synthetic network. Only `truth` holds the classes of the working nodes."""

    nodes: "pd.DataFrame"  # id, label, attributes
    edges: "pd.DataFrame"  # source, target, and amount in the fraud case
    truth: "pd.DataFrame"  # id, label
    homophily: float | None  # the realised share of links within a class

    def write(self, folder: str | Path, format: str = "csv") -> dict[str, Path]:
        """Write the three tables into `folder`, and return their paths by name."""
        require_choice("--format", format, ("csv", "csv.gz", "tsv", "tsv.gz", "parquet"))
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Name another with --out.") from error
        paths = {name: Path(folder, f"{name}.{format}") for name in ("nodes", "edges", "truth")}
        write_tables({path: getattr(self, name) for name, path in paths.items()}, protected=False)
        return paths


def generate(
    *,
    case: str = "plain",
    nodes: int = 10_000,
    links: int | None = None,
    classes: int | Sequence[str] | None = None,
    shares: Sequence[float] | None = None,
    homophily: float | None = None,
    attributes: int | None = None,
    noise: float = 1.0,
    labelled: float = 0.2,
    labelling: str = "uniform",
    seed: int = 0,
) -> Generated:
    """A network with heavy-tailed degrees, and by default five links a node.

    `case="plain"` has the given `classes` (2), `homophily` (0.8) and number of `attributes` (3). `case="fraud"`
    has accounts and transfers, and one of `shares`: that of fraud (0.02). `labelling="leads"` labels mostly by a
    snowball from the rarest class, which breaks the assumption of a uniform sample.
    """
    links = 5 * nodes if links is None else links
    require_choice("--case", case, ("plain", "fraud"))
    require_choice("--labelling", labelling, ("uniform", "leads"))
    if case == "fraud":
        if (classes, homophily, attributes) != (None, None, None):
            raise InputError("--case fraud has its own classes, homophily and attributes. Leave those options out.")
        classes, shares = fraud.CLASSES, shares or [fraud.SHARE]
    homophily, attributes = 0.8 if homophily is None else homophily, 3 if attributes is None else attributes
    for option, value, low, high in (
        ("nodes", nodes, 2, _LARGEST),
        ("links", links, 0, 10 * _LARGEST),
        ("homophily", homophily, 0, 1),
        ("attributes", attributes, 0, 1000),
        ("noise", noise, 0, 1000),
        ("labelled", labelled, 0, 1),
        ("seed", seed, 0, 2**64),
    ):
        if not low <= value <= high:
            raise InputError(f"--{option} is {value}. Give a number from {low} to {high:,}.")
    needed = nodes * (200 + 24 * attributes) + links * (90 if case == "fraud" else 40)
    require_memory(needed, f"Generating {nodes:,} nodes and {links:,} links", "Ask for fewer.")

    names = _names(classes, shares)
    codes = _codes(nodes, _shares(shares, len(names)), stream(seed, "generate", "classes"))
    for_links, for_attributes = stream(seed, "generate", "links"), stream(seed, "generate", "attributes")
    if case == "fraud":
        source, target, amount = fraud.transfers(codes == 0, links, for_links)
        ids, columns = fraud.account_ids(nodes), fraud.attributes(codes == 0, noise, for_attributes)
        edges = {"source": ids.array.take(source), "target": ids.array.take(target), "amount": amount}
    else:
        source, target = planted.links(codes, links, homophily, for_links)
        ids, columns = pd.Series(np.arange(nodes)), planted.attributes(codes, attributes, noise, for_attributes)
        edges = {"source": source, "target": target}

    count, for_labels = round(labelled * nodes), stream(seed, "generate", "labels")
    if labelling == "leads":
        shown = fraud.follow_leads(codes == np.bincount(codes).argmin(), source, target, count, for_labels)
    else:
        shown = for_labels.permutation(nodes) < count
    label = pd.Series(pd.Series(names).array.take(codes))
    return Generated(
        nodes=pd.DataFrame({"id": ids, "label": label.where(shown), **columns}),
        edges=pd.DataFrame(edges, copy=False),
        truth=pd.DataFrame({"id": ids, "label": label}),
        homophily=float((codes[source] == codes[target]).mean()) if links else None,
    )


def _names(classes: int | Sequence[str] | None, shares: Sequence[float] | None) -> list[str]:
    classes = max(len(shares or ()), 2) if classes is None else classes
    count = classes if isinstance(classes, int) else len(classes)
    if not 2 <= count <= MAX_CLASSES:
        raise InputError(f"--classes gives {count:,}. A network has from 2 to {MAX_CLASSES:,} classes.")
    if isinstance(classes, int):
        return [chr(ord("a") + code) if count <= 26 else f"c{code:03}" for code in range(count)]
    if isinstance(classes, str) or len(set(classes) - {""}) < count:
        raise InputError(f"--classes gives {some(classes)}. Give a count, or a list of different names.")
    return list(classes)


def _shares(given: Sequence[float] | None, count: int) -> Floats:
    shares = np.array(given or [1 / count] * count, dtype=float)
    if len(shares) == count - 1:
        shares = np.append(shares, 1 - shares.sum())
    if len(shares) != count or not (shares > 0).all() or abs(shares.sum() - 1) > 0.011:
        raise InputError(
            f"--shares gives {some(given or ())}. Give {count} positive shares that add up to 1; the last may be "
            "left out."
        )
    shares /= shares.sum()
    return shares


def _codes(nodes: int, shares: Floats, rng: np.random.Generator) -> Ints:
    """Each node's class, in random order, so that no id or row number gives it away."""
    sizes = np.diff(np.round(np.cumsum(shares) * nodes).astype(int), prepend=0)
    if sizes.min() < 2:
        raise InputError(
            f"With {nodes:,} nodes, a class with a share of {shares.min():g} has fewer than two. Raise --nodes."
        )
    return rng.permutation(np.repeat(np.arange(len(shares), dtype=np.int16), sizes))
