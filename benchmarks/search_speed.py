"""The compiled search against enumeration, in results and in time: python -m benchmarks.search_speed"""

import sys
import time

import numpy as np

from graphval.bounds.worst_likely.bound import worst_likely_bound
from graphval.bounds.worst_likely.budget import make_budget
from graphval.bounds.worst_likely.enumeration import Enumeration
from graphval.classifiers.vote import Vote
from simulations.sampling import BlackBoxVote, paper_network, paper_split, random_case

CASES = 600
SETTINGS = {"delta": 0.1, "splits": 200, "parts": 1}


def differences():
    cases = map(random_case, range(CASES))
    return sum(
        worst_likely_bound(network, Vote(), **settings).part_bounds
        != worst_likely_bound(network, BlackBoxVote(), **settings).part_bounds
        for network, settings in cases
    )


def timed(network):
    """(wall seconds, CPU seconds, whether the search finished)"""
    wall, cpu = time.perf_counter(), time.process_time()
    exact = worst_likely_bound(network, Vote(), seed=0, **SETTINGS).exact
    return time.perf_counter() - wall, time.process_time() - cpu, exact


def enumeration_seconds(network, rng, fits=2000):
    """All 2^w * m fits through the classifier protocol, from the CPU time of a slice of them."""
    enumeration, pool = Enumeration(network, BlackBoxVote(), 0), np.flatnonzero(network.design.scope)
    size, classes = int(network.working.sum()), np.where(network.working, 0, network.codes)
    splits = [rng.choice(pool, size, replace=False) for _ in range(fits)]
    started = time.process_time()
    for working in splits:
        enumeration.errors(classes, working)
    return (time.process_time() - started) / fits * 2**size * SETTINGS["splits"]


def main():
    differing = differences()
    print(f"The search and enumeration differ on {differing} of {CASES} small random cases.\n")
    print("| classes | working | median s | slowest s | median CPU s | estimated s | exact |\n" + "|---" * 7 + "|")
    rng, medians = np.random.default_rng(0), {}
    for classes, working, trials in ((2, 16, 21), (2, 32, 21), (2, 40, 7), (3, 24, 7), (5, 24, 7)):
        truth = paper_network(classes)
        networks = [paper_split(truth, working, rng) for _ in range(trials)]
        wall, cpu, exact = np.array([timed(network) for network in networks]).T
        medians[classes, working] = np.median(np.where(exact, wall, np.inf))
        print(
            f"| {classes} | {working} | {np.median(wall):.3f} | {wall.max():.3f} | {np.median(cpu):.3f} | "
            f"{make_budget(networks[0], Vote(), **SETTINGS).seconds:.3f} | {exact.sum():.0f} of {trials} |"
        )
    plain = enumeration_seconds(paper_split(paper_network(), 16, rng), rng)
    print(f"\nEnumeration at 16 working nodes: {plain:,.0f} s, {plain / medians[2, 16]:,.0f} times the search.")
    sys.exit("MISSED a target" if differing or plain < 1000 * medians[2, 16] or medians[2, 32] >= 2 else 0)


if __name__ == "__main__":
    main()
