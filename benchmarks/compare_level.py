"""How often `compare` claims a difference between classifiers of equal true skill, and how often it finds a real one.

Every repetition draws a new network and a new pair of classifiers from a process that treats the two alike. Beside
`compare` stand a t-test over its own folds with no correction, and a paired t-test over ten `random` splits.

    python -m benchmarks.compare_level [--repetitions 300]
"""

import argparse

import pandas as pd
from scipy import stats

import graphval as gv
from graphval.base.parallel import map_jobs
from simulations.coverage import fails_too_often
from simulations.equal_skill import CASES, draw_case, guessing_against_prior, random_splits_p_value

LEVEL = 0.05
# The share labelled, the metric, and the first classifier's advantage.
SETTINGS = ((0.5, "accuracy", 0.0), (0.1, "accuracy", 0.0), (0.9, "auc", 0.0), (0.5, "accuracy", 0.4))


def repeat(setting, repetition):
    case, share, metric, advantage = setting
    network, first, second = draw_case(case, repetition, advantage)
    result = gv.compare(network, first, against=second, share=share, metric=metric, seed=repetition, workers=1)
    return {
        "compare": result.significant,
        "uncorrected folds": stats.ttest_1samp(result.trials.difference, 0).pvalue < LEVEL,
        "random splits": random_splits_p_value(network, first, second, share, metric, repetition) < LEVEL,
        "difference": result.difference,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=300)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    settings = [(case, *setting) for setting in SETTINGS for case in CASES]
    print("case, share, metric, true difference: share of claims by compare, uncorrected folds, random splits")
    for setting in settings:
        case, share, metric, advantage = setting
        count = options.repetitions // 3 if advantage else options.repetitions
        runs = pd.DataFrame(map_jobs(repeat, setting, range(count), description="Comparing", workers=options.workers))
        rates = "  ".join(f"{runs[test].mean():6.1%}" for test in ("compare", "uncorrected folds", "random splits"))
        truly = runs.difference.mean() if advantage else 0
        missed = "  OVER THE LEVEL" * bool(not advantage and fails_too_often(runs["compare"].sum(), count, LEVEL))
        print(f"{case.__name__:12} {share} {metric:9} {truly:.3f}: {rates}{missed}", flush=True)
    for metric in ("average_precision", "auc"):
        claims = sum(guessing_against_prior(each, metric).significant for each in range(options.repetitions // 2))
        print(f"random scores against the prior, {metric}: {claims} claims in {options.repetitions // 2}")


if __name__ == "__main__":
    main()
