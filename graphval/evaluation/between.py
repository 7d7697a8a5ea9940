"""The `between` protocol: train on one network and test on another."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse

from graphval.base.arrays import Sparse, frozen
from graphval.base.errors import InputError, some
from graphval.evaluation.trial import Plan, Trial, evidence
from graphval.evaluation.within import Rotation, require_a_fold_to_test
from graphval.network.attributes import Attribute
from graphval.network.classes import merged, recode
from graphval.network.design import Design
from graphval.network.links import Links
from graphval.network.snapshot import Network

USES = ("inference", "training", "validation")


def plans(training_size: int, use: str, shares: Sequence[float], folds: int, seed: int) -> list[Plan]:
    """Trials on a `joined` network, whose first `training_size` nodes are the training network's."""
    for share in shares:
        require_a_fold_to_test(share, folds)
        if use == "validation" and share == 0:
            raise InputError("A share of 0 leaves no validation set to choose a model on. Give shares above 0.")
    return [partial(_trial, training_size, use, share, n, folds, seed) for share in shares for n in range(folds)]


def joined(training: Network, test: Network) -> Network:
    """The two networks side by side, with the training network out of scope, so that no split touches it."""
    _check(training, test)
    classes = merged(training.classes, test.classes)
    return Network(
        keys=frozen(np.concatenate([training.keys, test.keys])),
        links=_joined_links(training.links, test.links),
        classes=classes,
        codes=frozen(np.concatenate([recode(part.codes, part.classes, classes) for part in (training, test)])),
        declared=training.declared and test.declared,
        design=Design(scope=frozen(np.concatenate([np.zeros(len(training), dtype=bool), test.design.scope]))),
        attributes={
            name: _joined_attribute(name, one, test.attributes[name]) for name, one in training.attributes.items()
        },
    )


def _trial(training_size: int, use: str, share: float, number: int, folds: int, seed: int, network: Network) -> Trial:
    training = np.arange(len(network)) < training_size
    rotation = Rotation(network, number, folds, seed)
    shown, always = rotation.first(share), evidence(network)
    train = always | shown if use == "training" else always & training
    return Trial(
        protocol="between",
        share=share,
        number=number,
        train=train,
        seen_in_fitting=train,
        seen_in_inference=(always if use == "validation" else always | shown) & ~training,
        test=rotation.folds_after(share),
        fitted_among=None if use == "training" else training,
        inferred_among=~training,
        validation=shown if use == "validation" else None,
    )


def _check(training: Network, test: Network) -> None:
    if not isinstance(training, Network):
        raise InputError(f"train_on must be a graphval.Network, not {type(training).__name__}.")
    if training.fingerprint == test.fingerprint:
        raise InputError("--train-on gives the test network itself. Give another, or use a within-network protocol.")
    if not training.known.any():
        raise InputError("No node of the training network has a class. Check the target of --train-on.")
    if type(training.classes[0]) is not type(test.classes[0]) or not set(training.classes) & set(test.classes):
        raise InputError(
            f"The training network has the classes {some(map(repr, training.classes))}, and the test network "
            f"{some(map(repr, test.classes))}. Give both the same class values, of one type."
        )
    if odd := sorted(set(training.attributes) ^ set(test.attributes)):
        raise InputError(f"Only one of the two networks has the features {some(odd)}. Give both the same features.")
    if (training.links.direction, training.links.count_once) != (test.links.direction, test.links.count_once):
        raise InputError("The two networks read links differently. Give both the same direction and count_once.")


def _joined_links(first: Links, second: Links) -> Links:
    ends = {}
    for name in {*first.by_type, *second.by_type}:
        blocks = [links.by_type.get(name, sparse.csr_array((links.size, links.size))) for links in (first, second)]
        matrix = sparse.block_diag(blocks, format="coo")
        ends[name] = (matrix.row, matrix.col, matrix.data)
    return Links.build(first.size + second.size, ends, direction=first.direction, count_once=first.count_once)


def _joined_attribute(name: str, first: Attribute, second: Attribute) -> Attribute:
    if _form(first) != _form(second):
        raise InputError(
            f"The feature `{name}` is read as {_form(first)} in the training network and as {_form(second)} in the "
            "test network. Store it alike in both, or leave it out."
        )
    names = tuple(sorted({*first.names, *second.names}))
    if first.kind == "tokens":
        counts = sparse.vstack([_tokens_among(part, names) for part in (first, second)], format="csr")
        return Attribute("tokens", counts, names)
    parts = [recode(p.values, p.names, names) if p.kind == "category" else p.values for p in (first, second)]
    return replace(first, values=frozen(np.concatenate(parts)), names=names)


def _form(attribute: Attribute) -> str:
    return f"a vector of {attribute.values.shape[1]}" if attribute.kind == "vector" else attribute.kind


def _tokens_among(attribute: Attribute, names: tuple[str, ...]) -> Sparse:
    counts = attribute.values
    columns = recode(counts.indices, attribute.names, names)
    return sparse.csr_array((counts.data, columns, counts.indptr), shape=(counts.shape[0], len(names)))
