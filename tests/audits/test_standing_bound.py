"""The standing audit's bound: exactly, over every way that the coins can fall, and by simulation."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.optimize import brentq
from scipy.stats import binom

import graphval as gv
from graphval.audits.standing import period
from graphval.audits.standing.bound import bets, cost, reaching, tightest
from graphval.audits.standing.floor import at_least
from graphval.audits.standing.tossing import coins, toss
from graphval.bounds.statements import GROUP
from simulations.coverage import fails_too_often
from simulations.hostile_nights import ANY, CONTROL, histories, world
from simulations.standing_audits import actual, answering, frozen_of, made_up_night, unlinked


def every_path(monkeypatch, history):
    """The chance and the result of `history` for each way that its coins can fall."""
    script = []

    def scripted(changes, rates, asked, uniforms, is_pass, draws=True):
        nonlocal chance
        chances = changes.chances(rates)
        for node in np.flatnonzero((chances > 0) & (chances < 1) & ~np.isin(changes.keys, asked)):
            fallen.append(falls := len(fallen) < len(script) and script[len(fallen)])
            uniforms[node, 0] = 0 if falls else 1
            chance *= chances[node] if falls else 1 - chances[node]
        return toss(changes, rates, asked, uniforms, is_pass)

    monkeypatch.setattr(period, "toss", scripted)
    while True:
        chance, fallen = 1.0, []
        result = history()
        yield chance, result
        if all(fallen):
            return
        script = [*fallen[: len(fallen) - 1 - fallen[::-1].index(False)], True]


@pytest.fixture(scope="module")
def paths():
    """Three nodes. Then one gets a wrong label, one arrives, and one changes as the answers suggest. The audit is
    extended only if it has found no error, and another night follows. Each path has the true totals after each step.
    """
    truth = unlinked([0, 1, 2, 0], values=np.array([1.0, 2, 0.5, 3]))

    def night(stored, predicted, flags):
        return made_up_night(truth._with_codes(np.array(stored)), predicted, np.array(flags, dtype=bool), sure=0.9)

    def history():
        nights = [night([-1, -1, -1, 0], [1, 0, 0, 0], [0, 1, 0, 0])]
        audit = answering(gv.start_audit(frozen_of(nights[0]), size=1, flagged_weight=1.5, renew_every="never"), truth)
        nights.append(night([-1, -1, 1, -1], [0 if 1 in audit.answers else 2, 0, 0, 1], [0, 1, 0, 0]))
        audit = answering(audit.follow(nights[-1]).audit, truth)
        if not audit.answers:
            audit = answering(audit.extend(1), truth)
            nights += [nights[-1], night([-1, -1, 1, -1], [1, 0, 0, 1], [0, 1, 0, 1])]
            audit = answering(audit.follow(nights[-1]).audit, truth)
        totals = [[actual(each, truth.codes)[name] for name in audit.draws.leading.plan.names] for each in nights]
        return audit.figures.of(audit.draws.leading), np.array(totals)

    with pytest.MonkeyPatch.context() as monkeypatch:
        return list(every_path(monkeypatch, history))


def test_every_bet_is_a_martingale_of_mean_one(paths):
    mean = 0
    for chance, (reading, totals) in paths:
        stakes, paid = bets(reading.plan, reading.period.ledger, reading.period.ledger.terms.given(reading.when_drawn))
        mean += chance * np.exp(stakes[-1] * totals[-1, :, None] - paid[-1])
    assert len(paths) > 10 and sum(chance for chance, _ in paths) == pytest.approx(1)
    assert mean.shape[0] == 4 and mean == pytest.approx(1)


def test_it_fails_on_some_night_no_more_often_than_delta_and_would_at_twice_delta(paths):
    def failing(delta):
        chances = 0
        for chance, (reading, totals) in paths:
            plan = replace(reading.plan, shares=np.full(4, delta))
            bounds = tightest(plan, reading.period.ledger, reading.period.ledger.terms.given(reading.when_drawn))
            chances += chance * (bounds < totals - 1e-9).any(axis=0)
        return chances

    rates = {delta: failing(delta) for delta in (0.1, 0.2, 0.4, 0.8, 0.15, 0.3, 0.6, 0.45, 0.9)}
    assert all((rate <= delta).all() for delta, rate in rates.items())
    assert any((rates[2 * delta] > delta).any() for delta in rates if 2 * delta in rates)


@pytest.mark.thorough
@pytest.mark.parametrize(("groups", "trials", "nights"), [(0, 40, 3), (6, 20, 2)])
def test_hostile_nights_do_not_break_it_but_break_the_control(groups, trials, nights):
    failed, last, _ = histories(world(900, groups), trials, nights, 300, 0.2)
    assert not fails_too_often(failed[ANY], trials, 0.2) and fails_too_often(failed[CONTROL], trials, 0.2)
    for name, (_, bound, true, nodes) in last.items():
        # The huge account alone is worth hundreds of times all the misses.
        most = 5 * true if name == "max_missed_value" else true + (0.4 if name.startswith(GROUP) else 0.2) * nodes
        assert true <= bound < most, name


@pytest.mark.parametrize("errors", [5, 60, 400])
def test_the_floor_holds_and_is_not_vacuous(errors):
    found = np.arange(errors + 1)
    floors = np.array([at_least(np.full(count, 0.2), 0.2, 0.1) for count in found])
    chances = binom.pmf(found, errors, 0.2)
    assert chances[floors > errors].sum() <= 0.1 and (np.diff(floors) >= 0).all()
    assert chances @ floors > errors - 7 * np.sqrt(errors)


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_newton_stays_just_above_the_root(seed):
    rng = np.random.default_rng(seed)
    stakes, paid = 10 ** rng.uniform(-2, 0, 40), rng.uniform(4, 30, 40)
    root = brentq(lambda total: np.logaddexp.reduce(stakes * total - paid), -1e4, 1e5, xtol=1e-12)
    assert root - 1e-9 <= reaching(stakes, paid) <= root + 1e-3 * abs(root)


def test_a_sure_term_counts_exactly_however_large():
    assert cost(np.array([1e12, -1e12]), np.ones(2)).tolist() == [1e12, -1e12]


def test_coins_depend_on_the_seed_the_step_and_the_key_alone():
    keys = np.array([*range(2000), *map(str, range(2000))], dtype=object)
    tossed = coins(keys, 1, 0, 3)
    assert np.array_equal(coins(keys[::-7], 1, 0, 3), tossed[::-7])
    columns = [*tossed[:2000].T, tossed[2000:, 0], coins(keys, 2, 0, 3)[:2000, 0], coins(keys, 1, 0, 4)[:2000, 0]]
    assert np.abs(np.corrcoef(columns) - np.eye(5)).max() < 0.08 and abs((tossed < 0.1).mean() - 0.1) < 0.012
