"""The card payments of ../shared, as an analyst has them on a given day."""

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import graphval as gv
from simulations.networks import shared

TASK = {"target": "label", "features": ["amount"], "time": "at", "same": ["customer", "terminal"]}


def payments_until(last_day="2018-08-14"):
    """The payments, whose classes are known until ten days before the end, and the truth of the last three days."""
    table = pd.read_csv(shared("data", "cards", "payments.csv.gz"), parse_dates=["at"])
    end = pd.Timestamp(last_day) + pd.Timedelta(days=1)
    table = table[table["at"] < end]
    age = (end - table["at"]) / pd.Timedelta(days=1)
    return table.assign(label=table["label"].where(age > 10), recent=age <= 3), table[age <= 3].set_index("id")["label"]


def average_precision(scores, truth):
    return average_precision_score(truth == "fraud", scores[truth.index])


def scored(table, truth, classifier="auto", **options):
    result = gv.classify(gv.Network.from_frames(table, **TASK | options), classifier)
    return result, average_precision(result.probabilities["fraud"], truth)


def made_up_payments(size=6000, days=40, seed=0):
    """Terminals turn bad for two weeks, and a few amounts are five times their customer's usual. All have `truth`."""
    rng = np.random.default_rng([seed, size])
    customers, terminals = size // 40, size // 40
    day, customer, terminal = (
        np.sort(rng.uniform(0, days, size)),
        *rng.integers(0, [[customers], [terminals]], (2, size)),
    )
    since = day - rng.uniform(-14, 5 * days, terminals)[terminal]
    stolen = rng.random(size) < 0.02
    amount = np.exp(rng.normal(3, 1, customers)[customer] + rng.normal(0, 0.25, size)) * np.where(stolen, 5, 1)
    at = pd.Timestamp("2024-01-01") + pd.to_timedelta((day * 86400).astype(int), "s")
    truth = np.where(stolen | ((since > 0) & (since < 14)), "fraud", "legit")
    table = pd.DataFrame({"id": range(size), "at": at, "customer": customer, "terminal": terminal, "amount": amount})
    return table.assign(truth=truth, label=pd.Series(truth).where(day < days - 4))
