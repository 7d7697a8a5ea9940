"""Hiding things the plain way, on the whole network, to check what `explain` and the queue say."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from graphval.classifiers.protocol import predict
from graphval.network.links import Links


def score_without(result, key, about, features=(), tokens=(), keys=(), links_to=()):
    """The node's score without these features and (feature, token)s, the nodes `keys`, and its links to `links_to`."""
    network, view = result.network, result._fitted.view
    node, attributes = network._positions([key])[0], dict(view.attributes)
    for name, token in [*((name, None) for name in features), *tokens]:
        kind, values, names = attributes[name].kind, attributes[name].values, attributes[name].names
        values = values.toarray() if kind == "tokens" else values.copy()
        if kind == "tokens":
            values[node, slice(None) if token is None else names.index(token)] = 0
        else:
            values[node] = -1 if kind == "category" else np.nanquantile(values, 0.5, axis=0, method="lower")
        attributes[name] = replace(attributes[name], values=sparse.csr_array(values) if kind == "tokens" else values)
    gone, cut, ends = network._positions(list(keys)), network._positions(list(links_to)), {}
    for name, matrix in view.links.by_type.items():
        links = matrix.tocoo()
        lost = np.isin(links.row, gone) | np.isin(links.col, gone)
        lost |= ((links.row == node) & np.isin(links.col, cut)) | ((links.col == node) & np.isin(links.row, cut))
        ends[name] = (links.row[~lost], links.col[~lost], links.data[~lost])
    links = Links.build(len(view), ends, direction=view.links.direction, count_once=view.links.count_once)
    changed = replace(view, attributes=attributes, links=links)
    prediction = predict(result._fitted.model, changed, network.classes, result.seed)
    return float(prediction.probabilities[node, network.classes.index(about)])


def thing_of(reason):
    """A single reason as (a keyword of `score_without`, its value)."""
    if reason["kind"] == "node":
        return "keys", reason["keys"][0]
    name, has, token = reason["text"].partition(" has ")
    return ("tokens", (name, token)) if has else ("features", reason["feature"])


def things_around(result, key):
    """All the node's features, tokens and linked nodes, in the same form."""
    network = result.network
    node = network._positions([key])[0]
    things = [("keys", other) for other in network.keys[network.links.symmetric[[node]].indices].tolist()]
    for name, attribute in network.attributes.items():
        if attribute.kind == "tokens":
            things += [("tokens", (name, attribute.names[at])) for at in attribute.values[[node]].indices]
        else:
            things.append(("features", name))
    return things


def hiding(things):
    return {word: [value for kind, value in things if kind == word] for word in ("features", "tokens", "keys")}
