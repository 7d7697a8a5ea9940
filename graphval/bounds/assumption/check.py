"""The assumption check: does the real split look like one more draw from the declared design?

Proof: docs/appendix/guarantees.md#the-assumption-check.
"""

from dataclasses import dataclass

import numpy as np

from graphval.base.arrays import Array, Floats, Ints
from graphval.base.compiled import in_threads, kernel
from graphval.base.formats import FORMAT
from graphval.base.progress import stage
from graphval.bounds.assumption.statistics import SPLITS, statistics
from graphval.bounds.splits import Sampler, draw_sets, groups_of, log_odds_of, sampled_splits, split_stream
from graphval.network.snapshot import Network

LEVEL = 0.01
REDRAWS = SPLITS - 1

# Large networks are redrawn in random batches, and unequal probabilities in random blocks, each of which keeps its
# real count. That only conditions on more, so the level stays exact, and it costs under 1% of a statistic's variance.
_BATCH = 16_384
_BLOCK = 128


@dataclass(frozen=True, kw_only=True)
class Check:
    """A permutation test of the sampling design. It can expose bias, and cannot prove that there is none."""

    objects: bool
    p_value: float
    level: float = LEVEL
    statistic: str  # the one on which the real split stands out most
    observed: float = 0.0
    expected: float = 0.0  # its mean over the redrawn splits
    deviations: float = 0.0  # observed - expected, in standard deviations of the redrawn splits
    redraws: int = 0


NOTHING_VARIES = Check(objects=False, p_value=1.0, statistic="nothing that differs between splits")
NOT_RUN = Check(objects=False, p_value=1.0, statistic="not run")


def check_assumption(network: Network, seed: int, sampler: Sampler | None = None, format: int = FORMAT) -> Check:
    """Compare the real split with redrawn ones, on statistics that read no class. An older `format` had fewer."""
    if not (network.labelled.any() and network.working.any()):
        return NOTHING_VARIES
    with stage("Checking the sampling assumption"):
        return judge(statistics(network, labelled_bits(network, seed, sampler, format == 1), format))


def judge(measured: dict[str, Floats]) -> Check:
    """One test on the largest standardised statistic. Each has a value per split, the real one first."""
    names = [name for name, values in measured.items() if np.ptp(values) > 0]
    if not names:
        return NOTHING_VARIES
    table = np.array([measured[name] for name in names])
    # The real split is standardised together with the others: treating it apart would spoil the level.
    scores = np.abs(table - table.mean(axis=1, keepdims=True)) / table.std(axis=1, keepdims=True)
    largest = scores.max(axis=0)
    p_value = float(np.mean(largest >= largest[0] - 1e-9))
    worst = int(scores[:, 0].argmax())
    real, redrawn = table[worst, 0], table[worst, 1:]
    spread = redrawn.std() if np.ptp(redrawn) > 0 else table[worst].std()
    return Check(
        objects=p_value <= LEVEL,
        p_value=p_value,
        statistic=names[worst],
        observed=float(real),
        expected=float(redrawn.mean()),
        deviations=float((real - redrawn.mean()) / spread),
        redraws=len(redrawn),
    )


def labelled_bits(network: Network, seed: int, sampler: Sampler | None = None, format_1: bool = False) -> Array:
    """A row of bytes per node, whose bit s (lowest first) says whether split s labels it. Split 0 is the real one."""
    rng, labelled = split_stream(network, seed, "check", format_1), network.labelled
    bits = np.zeros((len(network), SPLITS // 8), dtype=np.uint8)
    if sampler is not None:
        bits[network.design.scope] = 255
        bits[network.working, 0] ^= 1
        for split, working in enumerate(sampled_splits(network, sampler, REDRAWS, rng), start=1):
            bits[working, split // 8] ^= 1 << split % 8
        return bits

    def redraw(batch: tuple[Ints, np.random.Generator]) -> None:
        nodes, batch_rng = batch
        groups, log_odds = groups_of(network.design, nodes), log_odds_of(network.design, nodes)
        fewer_labelled = labelled[nodes].mean() < 0.5  # the smaller side is quicker to draw
        if log_odds is not None:
            groups = groups + np.arange(len(nodes)) // _BLOCK
            log_odds = -log_odds if fewer_labelled else log_odds
        real = labelled[nodes] == fewer_labelled
        key_hashes = None if format_1 or len(batches) > 1 else network._key_hashes[nodes]
        packed = _pack(real, draw_sets(groups, real, log_odds, REDRAWS, batch_rng, key_hashes))
        bits[nodes] = packed if fewer_labelled else ~packed

    order = rng.permutation(np.flatnonzero(network.design.scope))
    order = order[np.argsort(groups_of(network.design, order), kind="stable")]
    batches = np.split(order, range(_BATCH, len(order), _BATCH))
    in_threads(redraw, zip(batches, rng.spawn(len(batches)), strict=True))
    return bits


@kernel
def _pack(real: Array, drawn: Ints) -> Array:
    packed = np.zeros((len(real), (len(drawn) + 8) // 8), dtype=np.uint8)
    packed[:, 0] = real
    for split in range(1, len(drawn) + 1):
        for node in drawn[split - 1]:
            packed[node, split >> 3] |= 1 << (split & 7)
    return packed
