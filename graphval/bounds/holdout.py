"""The holdout bound: hide some known classes, so that those nodes are a random sample of the working ones."""

import zlib
from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from graphval.base.arrays import Floats, Ints, Mask
from graphval.base.progress import stage
from graphval.base.randomness import stream
from graphval.bounds.losses import Flagging, Loss, losses_of
from graphval.bounds.statements import Statement, divide
from graphval.bounds.strata import Sample, plan_pools
from graphval.classifiers.protocol import Classifier, Model, Prediction, fit_on_all, predict
from graphval.network.snapshot import Network

_MOST_BANDS = 16


@dataclass(frozen=True, kw_only=True, eq=False)
class HoldoutBound:
    statements: list[Statement]  # about `prediction` on the working nodes, the errors first
    prediction: Prediction
    model: Model
    sample: Sample
    held_out: int
    held_out_errors: int
    held_out_max_errors: int  # the bound on the predictions made without the held-out classes
    changed: int  # predictions that differ once those classes are shown
    estimated_error_rate: float | None
    written_off: Ints  # strata with too few labels, whose working nodes all count as wrong

    @property
    def max_errors(self) -> int:
        return self.statements[0].value


def holdout_size(labelled: int) -> int:
    """Balances the sampling error of a small holdout against the predictions that a large one changes."""
    return min(int(1.5 * labelled ** (2 / 3) + 0.5), labelled // 2)


def labels_needed(error_rate: float, slack: float, delta: float) -> int:
    """Roughly how many labels bring the sampling error down to `slack`."""
    rate = min(max(error_rate, 0.2), 0.5)
    held_out = rate * (1 - rate) * (float(norm.isf(min(delta, 0.25))) / slack) ** 2 + 1 / slack
    return int(np.ceil(max(2 * held_out, (held_out / 1.5) ** 1.5) / 10) * 10)


def draw_holdout(network: Network, seed: int) -> Sample:
    """Choose the held-out nodes by the sampling design. No class is read."""
    labelled, working, design = network.labelled, network.working, network.design
    # Keyed by the split too, so that a fixed seed does not keep testing one corner of the network.
    rng = stream(seed, "holdout", zlib.crc32(np.packbits(labelled).tobytes()))
    wanted, w = holdout_size(int(labelled.sum())), int(working.sum())
    if design.working_probability is not None:
        strata, chances = _bands(design.working_probability, wanted / w)
        drawn = labelled & (rng.random(len(network)) < chances)
    else:
        strata = np.zeros(len(network), dtype=np.int32) if design.cohorts is None else design.cohorts
        t_each, w_each = (np.bincount(strata[nodes], minlength=strata.max() + 1) for nodes in (labelled, working))
        drawn = draw_from_strata(strata, labelled, np.minimum(-(-wanted * w_each // w), t_each // 2), rng)
    if not (network.known & ~drawn).any():
        drawn[:] = False  # nothing would be left to learn from; an empty holdout gives the bound that cannot fail
    return Sample(strata=strata, drawn=drawn, rest=working)


def draw_from_strata(strata: Ints, candidates: Mask, sizes: Ints, rng: np.random.Generator) -> Mask:
    """`sizes[s]` of the candidates in each stratum s, uniformly."""
    nodes = rng.permutation(np.flatnonzero(candidates))
    nodes = nodes[np.argsort(strata[nodes], kind="stable")]
    rank = np.arange(len(nodes)) - np.searchsorted(strata[nodes], strata[nodes])
    drawn = np.zeros(len(strata), dtype=bool)
    drawn[nodes[rank < sizes[strata[nodes]]]] = True
    return drawn


def _bands(q: Floats, wanted: float) -> tuple[Ints, Floats]:
    """Each node's band, and its chance of being held out if labelled: kappa * q / (1 - q), one kappa a band.

    That makes every hidden node of a band equally likely to be a held-out one. Kappa is limited by the band's
    least often labelled node, whether or not it was labelled, so such nodes are put in bands of their own.
    """
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        limits = np.minimum((1 - q) / q / 2, wanted)
        bands = np.where(limits > 0, np.minimum(np.log2(wanted / limits), _MOST_BANDS), _MOST_BANDS + 1).astype(
            np.int32
        )
        kappas = np.full(_MOST_BANDS + 2, wanted)
        np.minimum.at(kappas, bands, limits)
        return bands, np.where(q < 1, kappas[bands] * q / (1 - q), 0.0)


def holdout_bound(
    network: Network,
    classifier: Classifier,
    *,
    delta: float,
    seed: int,
    predict_with: str = "all-labels",
    flagging: Flagging | None = None,
    refit: bool = False,
    sample: Sample | None = None,
) -> HoldoutBound:
    """All-labels predictions come from the same model shown the held-out classes or, with `refit`, a new one."""
    sample = sample or draw_holdout(network, seed)
    working, w = sample.rest, int(sample.rest.sum())
    blind = network.view(network.known & ~sample.drawn)
    model, tested = fit_on_all(classifier, blind, blind, network.classes, seed)
    delivered = tested
    if predict_with == "all-labels" and sample.drawn.any():
        whole = network.view()
        if refit:
            model, delivered = fit_on_all(classifier, whole, whole, network.classes, seed)
        else:
            with stage("Inferring with all labels"):
                delivered = predict(model, whole, network.classes, seed)

    def losses(prediction: Prediction, among: Mask) -> dict[str, Loss]:
        flags = flagging.flags(prediction, among, w, blind, seed) if flagging else None
        return losses_of(among, prediction.codes, flags, flagging.code if flagging else None)

    # Flagged among held-out and working nodes alike, or the flags would tell the two apart.
    bounded, stated = losses(tested, working | sample.drawn), losses(delivered, working)
    shares = divide(delta, stated)
    most = {
        name: sample.most_marked(loss.known(network.codes), shares[name], loss.among) for name, loss in bounded.items()
    }
    changed = {name: int(loss.beyond(bounded[name]).sum()) for name, loss in stated.items()}
    wrong = sample.drawn & (tested.codes != network.codes)
    pools = plan_pools(sample.counts(sample.drawn), sample.counts(working), shares["max_errors"])
    return HoldoutBound(
        statements=[loss.statement(name, most[name] + changed[name], shares[name]) for name, loss in stated.items()],
        prediction=delivered,
        model=model,
        sample=sample,
        held_out=int(sample.drawn.sum()),
        held_out_errors=int(wrong.sum()),
        held_out_max_errors=most["max_errors"],
        changed=changed["max_errors"],
        estimated_error_rate=None if (likely := sample.estimate(wrong)) is None else likely / w,
        written_off=np.setdiff1d(np.flatnonzero(sample.counts(working)), [s for pool in pools for s in pool]),
    )
