"""The bound of a standing audit. Proof: docs/appendix/standing-audit.md#why-it-holds.

A term d is fixed, with its chance p, its guess m and its stake s, before its coin Z is tossed. With x = d - m,

    E[exp(s x - Z cost(s x, p))] = 1,

so the product over all terms is a martingale of mean 1, and so is a weighted mean of such products. By Ville's
inequality that mean stays under 1 / delta for ever, with chance 1 - delta. The terms add up to tonight's total, so
the total is under the one at which the mean would reach 1 / delta.
"""

import numpy as np

from graphval.audits.standing.ledger import Ledger
from graphval.audits.standing.plan import Plan
from graphval.base.arrays import Floats


def cost(staked: Floats, chance: Floats) -> Floats:
    """-ln(1 - (1 - exp(-s x)) / p), which is s x itself at p = 1, and rises with x.

    It needs 1 - exp(-s x) < p. Below 1, p is at least the rate times d's reach, which is at least x; and s is a
    fraction of the rate. So s x < p, which is enough.
    """
    tossed = chance < 1
    return np.where(tossed, -np.log1p(np.expm1(-staked * tossed) / chance), staked)


def bets(plan: Plan, ledger: Ledger, d: Floats) -> tuple[Floats, Floats]:
    """Stakes and sums paid, [step, statement, bet], such that a bet's martingale is exp(stake * total - paid).

    `d` holds the drawn terms. Where it is more than their true values, the martingale is larger still.
    """
    x = d[:, None] - ledger.guess @ plan.trusts.T
    staked = ledger.rates[ledger.step, ledger.statement, None] * plan.fractions * x
    paid = ledger.rates[..., None] * plan.fractions * (ledger.guessed @ plan.trusts.T)
    np.add.at(paid, (ledger.step, ledger.statement), cost(staked, ledger.chance[:, None]))
    return ledger.standing_rates[..., None] * plan.fractions, np.cumsum(paid, axis=0)


def after_each_step(plan: Plan, ledger: Ledger, d: Floats) -> Floats:
    """[step, statement]: the total at which the weighted mean of the martingales would have reached 1 / delta."""
    stakes, paid = bets(plan, ledger, d)
    return reaching(stakes, paid - np.log(plan.weights * plan.shares[:, None]))


def tightest(plan: Plan, ledger: Ledger, d: Floats) -> Floats:
    """[step, statement]: the least, over that step and earlier ones, of its bound plus the most that came since.

    Before the first step the total was 0. An extension changes no loss, so it adds nothing.
    """
    rises = ledger.undrawn + ledger.sums(d)
    rises[1:][ledger.is_pass[1:]] = 0
    risen = np.cumsum(rises, axis=0)
    return np.asarray(risen + np.minimum.accumulate(np.minimum(after_each_step(plan, ledger, d) - risen, 0), axis=0))


def reaching(stakes: Floats, paid: Floats) -> Floats:
    """The total at which the sum over the last axis of exp(stake * total - paid) is 1, or a little more.

    The sum's logarithm is convex and rises, so Newton's method, begun above the root, stays above it.
    """
    total = (paid / stakes).min(axis=-1)
    for _ in range(4):
        parts = np.exp(stakes * total[..., None] - paid)
        whole = parts.sum(axis=-1)
        total = total - np.log(whole) * whole / (parts * stakes).sum(axis=-1)
    return np.asarray(total)
