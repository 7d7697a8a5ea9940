"""`between` on the WebKB and Twitch networks, and `temporal` on pubmed's years.

python -m benchmarks.between_and_temporal [webkb] [twitch] [pubmed] [--plot docs/images/pubmed-temporal.png]
"""

import argparse

import pandas as pd

import graphval as gv
from simulations.networks import real_frames, real_network

FAMILIES = {
    "webkb": (("cornell", "texas", "washington", "wisconsin"), ["words"], "accuracy"),
    "twitch": (("es", "ptbr", "ru"), ["days", "views", "partner", "words"], "auc"),
}
CLASSIFIER = "logistic-ica"


def between(family, workers):
    """Train on each network, and test on the next."""
    names, features, metric = FAMILIES[family]
    networks = {name: real_network(f"{family}-{name}", features=features) for name in names}
    rows = {}
    for source, target in zip(names, [*names[1:], names[0]], strict=True):
        options = {"train_on": networks[source], "trials": 4, "workers": workers}

        def summary(target=target, options=options, **more):
            return gv.evaluate(networks[target], CLASSIFIER, **options, **more).summary

        inference = summary(shares=[0, 0.5])
        rows[f"{source} -> {target}"] = {
            "baseline": inference[f"baseline_{metric}"][0],
            "none shown": inference[metric][0],
            "inference": inference[metric][1],
            "training": summary(shares=0.5, use_shown="training")[metric][0],
            "validation": summary(shares=0.5, use_shown="validation", candidates=["logistic"])[metric][0],
        }
    print(f"{family}: {metric} of {CLASSIFIER}; the last three columns have half the test network's classes")
    print(pd.DataFrame(rows).T.round(3).to_string(), flush=True)


def pubmed(plot, workers):
    network = gv.Network.from_frames(*real_frames("pubmed"), target="label", time="year")
    result = gv.evaluate(network, "wvrn", protocol=["temporal", "balanced"], workers=workers)
    result.plot(plot, "accuracy")
    columns = ["protocol", "share", "trials", "accuracy", "baseline_accuracy", "reached"]
    print(result.summary[columns].round(3).to_string(index=False))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*FAMILIES, "pubmed"])
    parser.add_argument("--plot", default="docs/images/pubmed-temporal.png")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    for part in options.parts:
        if part == "pubmed":
            pubmed(options.plot, options.workers)
        else:
            between(part, options.workers)


if __name__ == "__main__":
    main()
