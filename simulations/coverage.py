"""The one test of a bound's failure rate."""

from scipy.stats import binomtest


def fails_too_often(failures, trials, delta):
    """Whether a one-sided binomial test rejects, at 0.001, that the rate is at most `delta`."""
    return binomtest(int(failures), int(trials), delta, alternative="greater").pvalue < 0.001
