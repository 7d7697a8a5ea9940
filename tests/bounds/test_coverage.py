"""A quick sample of benchmarks/coverage.py, and the price of cohorts."""

import numpy as np
import pytest

from simulations.coverage import fails_too_often
from simulations.holdouts import cohort_slack
from simulations.networks import planted_network
from simulations.scenarios import BLACK_BOX, CONTROLS, DELTA, DESIGNS, HOLDOUTS, run_cell


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "design", "method"),
    [
        *(("hard cohort", design, method) for design in DESIGNS for method in ("held-out", "vote")),
        *(("giant hub", "uniform", method) for method in (*HOLDOUTS, "no replacement")),
        ("hard cohort", "cohorts", "2 parts"),
        ("hard cohort", "probabilities", "3 parts, 1 failed"),
        ("hard cohort", "snowball", "vote"),
        ("rare class", "cohorts", "per class"),
        ("rare class", "uniform", "vote"),
        ("memoriser", "scope", "all labels"),
        ("memoriser", "uniform", BLACK_BOX),
        ("fraud rings", "independent leads", "all labels"),
    ],
)
def test_the_bound_holds_and_is_not_vacuous(name, design, method):
    trials = 50 if method == BLACK_BOX else 100
    failures, slack = run_cell(name, design, method, trials)
    assert not fails_too_often(failures, trials, DELTA)
    assert slack < 0.45


@pytest.mark.parametrize(("name", "design", "method", "declared"), CONTROLS)
def test_a_misused_bound_is_caught(name, design, method, declared):
    assert fails_too_often(run_cell(name, design, method, 60, declared)[0], 60, DELTA)


def test_ten_equal_cohorts_cost_little():
    truth, rng = planted_network(3000, degree=4), np.random.default_rng(0)
    assert 0 < cohort_slack(truth, 10, 0.5, 50, rng) <= 1.2 * cohort_slack(truth, 1, 0.5, 50, rng)
