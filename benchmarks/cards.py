"""Card payments, learned forward in time: python -m benchmarks.cards [weeks|millions]"""

import resource
import sys
import time

import pandas as pd

import graphval as gv
from simulations.cards import TASK, average_precision, payments_until, scored

COPIES = 9


def weeks():
    """Target: .68 on the last, which is what a forest on features made by hand gets there."""
    for day in ("2018-08-06", "2018-08-10", "2018-08-12", "2018-08-14"):
        print(f"the three days to {day}: average precision {scored(*payments_until(day))[1]:.3f}", flush=True)


def millions():
    """Nine banks side by side. Target: two minutes and 3 GB."""
    table, truth = payments_until()
    apart = ("id", "customer", "terminal")
    table = pd.concat(table.assign(**{name: table[name] + copy * 10**7 for name in apart}) for copy in range(COPIES))
    started = time.perf_counter()
    result = gv.classify(gv.Network.from_frames(table, **TASK))
    seconds, peak = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    found = average_precision(result.probabilities["fraud"], truth)
    print(f"{len(table):,} payments: {seconds:.0f} s, {peak:.1f} GB, average precision {found:.3f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("millions", "weeks"):
        globals()[part]()
