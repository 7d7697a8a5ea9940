"""A small bank with dated accounts and payments, and the ways in which people store one."""

import numpy as np
import pandas as pd

from simulations.graphs import put

TIMES = {"time": "opened", "link_time": "at", "label_time": "decided"}


def bank(size=120, payments=700, seed=0):
    """Accounts, two thirds of them with a class, and payments that mostly stay within a class. Frauds pay more."""
    rng = np.random.default_rng(seed)
    fraud, opened = rng.random(size) < 0.3, rng.integers(170, size=size)

    def dates(days):
        return pd.Series(np.datetime64("2024-01-01") + days).dt.strftime("%Y-%m-%d").astype(object)

    known = np.arange(size) % 3 != 2
    nodes = pd.DataFrame(
        {
            "id": np.arange(size),
            "label": np.where(known, np.where(fraud, "fraud", "legit"), None),
            "opened": dates(opened),
            "decided": dates(opened + rng.integers(40, size=size)).where(known),
            "region": rng.choice(np.array(["north", "south", None]), size),
            "balance": rng.random(size).round(2) * 100,
        }
    )
    source, choices = rng.integers(size, size=payments), rng.integers(size, size=(payments, 3))
    target = choices[np.arange(payments), (fraud[choices] == fraud[source, None]).argmax(axis=1)]
    edges = pd.DataFrame(
        {
            "source": source,
            "target": target,
            "amount": (rng.lognormal(3, 1, payments) * (1 + fraud[source] / 2)).round(2),
            "channel": rng.choice(np.array(["card", "wire", "app", None]), payments),
            "at": dates(np.maximum(opened[source], opened[target]) + rng.integers(60, size=payments)),
        }
    )
    return nodes, edges


def put_as_links(db, nodes, edges):
    put(db, nodes, edges, "Account", "PAID")


def turn_into_nodes(db):
    """Store each payment as (:Account)-[:SENT]->(:Tx)-[:TO]->(:Account) instead."""
    text = """MATCH (a)-[r:PAID]->(b) WITH a, r, b LIMIT 20000
              CREATE (a)-[:SENT]->(t:Tx)-[:TO]->(b) SET t = properties(r) DELETE r RETURN count(*) AS moved"""
    while db.write(text)[0]["moved"]:
        pass
