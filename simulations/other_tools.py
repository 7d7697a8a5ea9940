"""Another tool's predictions of a few unequal classes, with random labels of which it may have seen some."""

import numpy as np
import pandas as pd

import graphval as gv

CLASSES = np.array(["news", "sport", "arts", "travel"])


def predicted_table(size=1500, seed=0):
    """`truth`, and a `guess` that is about as often right as `sure` says."""
    rng = np.random.default_rng([seed, size])  # apart from the stream that a test draws its labels from
    codes, sure = rng.choice(4, size, p=[0.5, 0.3, 0.17, 0.03]), rng.uniform(0.6, 1, size)
    guesses = (codes + (rng.random(size) > sure) * rng.integers(1, 4, size)) % 4
    return pd.DataFrame({"id": range(size), "truth": CLASSES[codes], "guess": CLASSES[guesses], "sure": sure})


def with_labels(table, rng, share=0.3, memorised=0.0, **options):
    """A network with random labels. The tool repeats the share of them that it `memorised`, and `seen` marks those."""
    labelled = rng.random(len(table)) < share
    seen = labelled & (rng.random(len(table)) < memorised)
    nodes = table.assign(
        label=table["truth"].where(labelled), guess=table["guess"].mask(seen, table["truth"]), seen=seen
    )
    return gv.Network.from_frames(nodes, target="label", predictions="guess", **options)


def is_false(result, truth, facts=None):
    """Whether any statement about the errors or about a class is under the truth, which is indexed by key."""
    predicted = result.predictions["predicted"]
    true = truth[predicted.index]
    wrong, facts = predicted != true, facts or result.to_dict()
    return wrong.sum() > facts["max_errors"] or any(
        (wrong & (side == row["class"])).sum() > row[name]
        for row in facts.get("per_class") or ()
        for side, name in ((predicted, "max_false_alarms"), (true, "max_misses"))
    )
