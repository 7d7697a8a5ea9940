"""Standing audits over runs that were made beforehand, so that many trials need no new fit."""

from dataclasses import replace

import numpy as np
import pandas as pd

import graphval as gv
from graphval.audits.answers import Answer
from graphval.audits.following import Predictions
from graphval.audits.frozen import Frozen
from graphval.base.ids import now
from graphval.bounds.losses import Flagging, losses_of
from graphval.classifiers.protocol import Prediction
from graphval.network.classes import merged, values_of
from simulations.networks import real_network, shared, showing
from simulations.sampling import snowball

NIGHTS = 30


def snowball_month(truth, classifier, seed=0, nights=NIGHTS, **options):
    """A tenth is labelled by snowball. Each night five more nodes get labels, and 0.5% of the nodes arrive."""
    rng = np.random.default_rng(seed)
    shown = snowball(truth, len(truth) // 10, rng)
    late = rng.permutation(np.flatnonzero(~shown))[: nights * (len(truth) // 200)]
    arrival = np.zeros(len(truth), dtype=int)
    arrival[late] = 1 + np.arange(len(late)) % nights
    for night in range(nights + 1):
        present = arrival <= night
        yield gv.classify(showing(truth, shown)._among(present), classifier, **options)
        shown[rng.choice(np.flatnonzero(present & ~shown), 5, replace=False)] = True


def cora_month(seed):
    truth = real_network("cora")
    return truth, list(snowball_month(truth, "wvrn", seed))


def shop_month(nights=NIGHTS):
    """The users who bought before July, a tenth labelled. Each night adds a day's and labels the 20 most suspect."""
    nodes, uses = (pd.read_csv(shared("data", "shop", f"{name}.csv.gz")) for name in ("nodes", "uses"))
    pairs = uses.merge(uses, on="target").query("source_x < source_y")
    edges = pd.DataFrame({"source": pairs["source_x"], "target": pairs["source_y"]})
    truth = gv.Network.from_frames(nodes, edges, target="label", features=["minutes_to_buy", "amount"], time="bought")
    july, runs = np.datetime64("2015-07-01"), []
    shown = (truth.time < july) & (np.random.default_rng(0).random(len(truth)) < 0.1)
    for night in range(nights + 1):
        present = truth.time < july + night
        runs.append(run := gv.classify(showing(truth, shown)._among(present), "logistic", positive="fraud", top=200))
        shown[truth._positions(run.predictions["probability"].nlargest(20).index)] = True
    return truth, runs


def unlinked(codes, classes=("a", "b", "c"), keys=None, **parts):
    """A network with these classes and no links."""
    nodes = pd.DataFrame({"id": range(len(codes)) if keys is None else keys, "label": values_of(codes, classes)})
    return replace(gv.Network.from_frames(nodes, target="label", classes=classes), **parts)


def made_up_night(network, predicted, flags=None, positive=0, sure=0.7, accepted=None):
    """A run with these predictions, each as `sure` as the others."""
    own = np.asarray(predicted)[:, None] == np.arange(len(network.classes))
    scores = np.where(own, np.reshape(sure, (-1, 1)), (1 - np.reshape(sure, (-1, 1))) / (own.shape[1] - 1))
    return Predictions(
        network=network,
        prediction=Prediction(codes=np.asarray(predicted), probabilities=scores, reached=None, converged=True),
        flagging=None if flags is None else Flagging(positive, int((flags & network.working).sum())),
        flags=None if flags is None else flags & network.working,
        accepted=accepted,
        run_id="",
        delta=0.05,
    )


def frozen_of(night):
    network, working, code = night.network, night.network.working, night.flagging and night.flagging.code

    def of(column):
        return None if column is None else column[working]

    return Frozen(
        keys=of(network.keys),
        classes=network.classes,
        predicted=of(night.prediction.codes),
        confidence=of(night.prediction.confidence),
        positive=night.flagging and network.classes[code],
        probability=night.flagging and of(night.prediction.probabilities[:, code]),
        top=of(night.flags),
        accepted=of(night.accepted),
        groups=network.groups and network.groups.of(working),
        values=of(network.values),
    )


def tonight_of(run, audit, margin=0):
    """A run's predictions as `validate` would put them to `audit`."""
    network = run.network
    flagging = None if run.positive is None else Flagging(network.classes.index(run.positive), run.settings.get("top"))
    prediction, flags = audit.steady(network, run._prediction, flagging, run._flags, margin)
    return Predictions(
        network=network, prediction=prediction, flagging=flagging, flags=flags, run_id=run.run_id, delta=audit.delta
    )


def answering(audit, truth, keys=None):
    """`audit`, with the true classes in its waiting rows, or in the last rows of `keys`. No sheet is matched."""
    rows, at = audit.rows, now()
    asked = [rows.listed[row] for row in (audit.open_rows if keys is None else [rows.of_node[key][-1] for key in keys])]
    classes = values_of(truth.codes[np.searchsorted(truth.keys, [key for key, _ in asked])], truth.classes)
    lines = (Answer(key, answer, at, turn=turn) for (key, turn), answer in zip(asked, classes, strict=True))
    return audit.with_classes(merged(audit.frozen.classes, truth.classes)).with_answers(lines)


def actual(tonight, codes):
    """What each statement about a night bounds, given the true `codes` of its network's nodes."""
    network, code = tonight.network, tonight.flagging and tonight.flagging.code
    losses = losses_of(network.working, tonight.prediction.codes, tonight.flags, code, tonight.accepted, network.groups)
    found = {name: int(loss.known(codes).sum()) for name, loss in losses.items()}
    if "max_misses" in losses and network.values is not None:
        found["max_missed_value"] = float(network.values[losses["max_misses"].known(codes)].sum())
    return found


def month(truth, runs, seed, margin, read_on, **starting):
    """One audit through `runs`, with each sheet answered at once. A row a statement on the nights `read_on`."""
    audit = answering(gv.start_audit(runs[0], seed=seed, **starting), truth)
    for night, run in enumerate(runs):
        tonight = tonight_of(run, audit, margin)
        if night:
            audit = answering(audit.follow(tonight).audit, truth)
        if night in read_on:
            true = actual(tonight, truth.codes[truth._positions(run.network.keys)])
            for each in audit.statements:
                yield each | {"night": night, "true": true[each["name"]], "answers": len(audit.asked)}
