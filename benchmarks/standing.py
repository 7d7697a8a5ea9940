"""Standing audits: how tight they stay, how often they fail, and what a night costs.

python -m benchmarks.standing [PART...], where the parts are cora, shop, hostile, statements, scores, million and year.
"""

import os
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import graphval as gv
from graphval.audits.calibration import recalibrated
from graphval.audits.standing.history import Steps
from graphval.audits.standing.ledger import Ledger
from graphval.bounds.statements import GROUP
from graphval.saved import archive
from graphval.saved.audits import to_document
from simulations import years
from simulations.coverage import fails_too_often
from simulations.hostile_nights import ANY, CONTROL, histories, world
from simulations.networks import showing
from simulations.standing_audits import (
    actual,
    answering,
    cora_month,
    frozen_of,
    made_up_night,
    month,
    shop_month,
    tonight_of,
    unlinked,
)

DELTA, TRIALS = 0.05, 1000


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*cells):
    row(*cells)
    print(f"{'|---' * len(cells)}|")


def means(months, margin, nights, size):
    """By statement and night, over an audit of each month. `slack` and `rate` are shares of the nodes concerned."""
    rows = pd.DataFrame(
        each
        for seed, (truth, runs) in enumerate(months)
        for each in month(truth, runs, seed, margin, nights, size=size)
    )
    rows = rows.assign(slack=(rows["value"] - rows["true"]) / rows["of"], rate=rows["true"] / rows["of"])
    return rows.groupby(["name", "night"]).mean()


def cora():
    months, nights = [cora_month(seed) for seed in range(10)] * 4, (0, 10, 30)
    heading("audit", "slack on night 0", "10", "30", "answers in all", "error rate on night 30")
    slacks = []
    for seed, (truth, runs) in enumerate(months):
        fixed = answering(gv.draw_audit(runs[0], size=400, seed=seed).close({}), truth)
        for night in (tonight_of(runs[number], fixed) for number in nights):
            bound, codes = fixed.follow(night).statements[0], truth.codes[truth._positions(night.network.keys)]
            true = actual(night, codes)["max_errors"]
            slacks.append([(bound.value - true) / bound.of, true / bound.of])
    slacks = np.reshape(slacks, (-1, len(nights), 2)).mean(axis=0)
    row("fixed, carried", *(f"{each:.3f}" for each in slacks[:, 0]), 400, f"{slacks[-1, 1]:.3f}")
    for margin in (0.05, 0.1, 0.2):
        found = means(months, margin, nights, 400).loc["max_errors"]
        last = f"{found.at[30, 'answers']:.0f}", f"{found.at[30, 'rate']:.3f}"
        row(f"standing, margin {margin}", *(f"{each:.3f}" for each in found["slack"]), *last)
    return []


def shop():
    months, names = [shop_month()] * 10, ("max_errors", "max_false_alarms", "max_misses")
    heading("margin", "mean slack", "answers in all", "errors on night 30", "false alarms", "misses")
    for margin in (0.05, 0.1):
        found = means(months, margin, range(0, 31, 5), 1000)
        last = [f"{found.at[(name, 30), 'true']:,.0f} ≤ {found.at[(name, 30), 'value']:,.0f}" for name in names]
        row(margin, f"{found.loc['max_errors', 'slack'].mean():.3f}", f"{found['answers'].max():,.0f}", *last)
    return []


def hostile():
    failed, last, extensions = histories(world(400), TRIALS, 30, 80, DELTA)
    _, bound, true, nodes = last["max_errors"]
    heading("bound", f"of {TRIALS:,} trials, failed on some night")
    row("the standing audit", failed[ANY])
    row("control: old answers as a fresh sample", failed[CONTROL])
    print(f"\nLast night: {true:.0f} errors of {nodes:.0f}, bounded at {bound:.0f}; {extensions:.1f} extensions.")
    if fails_too_often(failed[ANY], TRIALS, DELTA) or not fails_too_often(failed[CONTROL], TRIALS, DELTA):
        yield "the standing audit failed too often, or the control did not"


def statements():
    failed, last, _ = histories(world(1200, groups=20), TRIALS, 3, 300, delta := 0.25)
    heading("statement", "share of delta", f"failures in {TRIALS:,}", "nodes", "true", "bound")
    groups = [name for name in last if name.startswith(GROUP)]
    for name, (share, bound, true, nodes) in last.items():
        if name not in groups[1:-1]:
            row(name, f"{share:.2g}", failed[name], f"{nodes:,.0f}", f"{true:,.1f}", f"{bound:,.1f}")
        if fails_too_often(failed[name], TRIALS, share):
            yield f"{name} fails too often"
    row(f"all {len(groups)} groups, added up", f"{delta / 6:.2g}", sum(failed[name] for name in groups), "", "", "")
    row("any statement", delta, failed[ANY], "", "", "")
    if fails_too_often(failed[ANY], TRIALS, delta):
        yield "the statements together fail too often"


def scores():
    """The fifth night of the shop month, with and without the answers among the labels."""
    truth, runs = shop_month(nights=5)
    network, code = runs[-1].network, truth.classes.index("fraud")
    real, losses = truth.codes[truth._positions(network.keys)] == code, []
    for seed in range(5):
        audit = answering(gv.start_audit(runs[-1], size=1000, seed=seed), truth)
        answered = audit.answered(network.keys, network.classes)
        learned = gv.classify(network._with_codes(np.maximum(network.codes, answered)), "logistic")
        for run in (runs[-1], learned):
            stated = run._prediction.probabilities[:, code]
            for each in (stated, recalibrated(audit, network, stated, code)[0]):
                losses.append(np.mean((each - real)[network.working & (answered < 0)] ** 2))
    heading("the model", "Brier score of the nodes not asked about", "recalibrated")
    for name, pair in zip(
        ("has not seen the answers", "has"), np.reshape(losses, (-1, 2, 2)).mean(axis=0), strict=True
    ):
        row(name, *(f"{each:.4f}" for each in pair))
    return []


def million(size=1_000_000):
    """Each night 0.5% of the predictions change. After five real nights, the ledger is repeated to make a year."""
    heading("keys", "start", "a night", "night 365", "stored at the start", "after a year")
    for kind, keys in (("integers", np.arange(size)), ("text", [f"account-{key:07}" for key in range(size)])):
        rng = np.random.default_rng(0)
        truth = unlinked((rng.random(size) > 0.05).astype(int), ("fraud", "ok"), keys)
        predicted, network, sure = truth.codes.copy(), showing(truth, False), rng.uniform(0.9, 1, size)

        def night(predicted=predicted, network=network, sure=sure, rng=rng):
            predicted[rng.random(size) < 0.005] ^= 1
            return made_up_night(network, predicted.copy(), predicted == 0, sure=sure)

        audit, seconds = _timed(gv.start_audit, frozen_of(night()), size=2000)
        first, nights = len(archive.to_bytes(to_document(audit))), []
        for number in range(6):
            audit = answering(audit if number < 5 else _aged(audit, 72), truth)
            audit, taken = _timed(_steadied_and_followed, audit, night())
            nights.append(taken)
        sizes = (f"{each / 1e6:.1f} MB" for each in (first, len(archive.to_bytes(to_document(audit)))))
        row(kind, *(f"{each:.1f} s" for each in (seconds, np.mean(nights[:5]), nights[5])), *sizes)
    return []


def year():
    """YEARS in the environment sets how many of each world. The hostile one declares its true drift."""
    trials = int(os.environ.get("YEARS", 100))
    heading("world", f"of {trials} years, with a false figure", "false nights", "mean slack", "at the end", "answers")
    worlds = [(name, world, {}) for name, world in years.WORLDS.items()]
    for name, place, declared in [*worlds, ("hostile, with a true --drift", years.HOSTILE, {"drift": 0.0005})]:
        lived = Parallel(-1)(delayed(_one_year)(place, seed, declared) for seed in range(trials))
        false, slack, answers = map(np.array, zip(*lived, strict=True))
        failed = int(false.any(axis=1).sum())
        row(
            name,
            failed,
            f"{false.mean():.1%}",
            f"{slack.mean():.3f}",
            f"{slack[:, -1].mean():.3f}",
            f"{answers.mean():,.0f}",
        )
        if false.mean() >= 0.04 if place.missed_errors else fails_too_often(failed, trials, DELTA):
            yield f"{name}: false too often"


def _one_year(world, seed, declared):
    lived = years.year(world, seed, **declared)
    return lived.false, lived.slack, len(lived.audit.log)


def _timed(function, *arguments, **named):
    began = time.process_time()
    return function(*arguments, **named), time.process_time() - began


def _steadied_and_followed(audit, night):
    prediction, flags = audit.steady(night.network, night.prediction, night.flagging, night.flags, 0.1)
    return audit.follow(replace(night, prediction=prediction, flags=flags)).audit


def _aged(audit, times):
    """An audit with as long a ledger as if its nights had come `times` times. Its bound means nothing."""
    (period,), nights = audit.draws.periods, len(audit.steps)
    ledger = vars(period.ledger)
    steps, terms = np.r_[0, np.tile(1 + np.arange(nights), times)], np.flatnonzero(ledger["step"])
    terms = np.r_[np.flatnonzero(ledger["step"] == 0), np.tile(terms, times)]
    by_step = ("is_pass", "expected", "rates", "guessed", "undrawn")
    period = replace(
        period,
        ledger=Ledger(**{name: column[steps if name in by_step else terms] for name, column in ledger.items()}),
        steps=Steps(**{name: column[steps] for name, column in vars(period.steps).items()}),
    )
    return replace(audit, draws=replace(audit.draws, periods=[period]))


PARTS = {part.__name__: part for part in (cora, shop, hostile, statements, scores, million, year)}

if __name__ == "__main__":
    wrong = []
    for part in sys.argv[1:] or PARTS:
        wrong += PARTS[part]()
        print(f"\n{time.process_time() / 60:.1f} minutes of CPU so far.\n", flush=True)
    sys.exit("\n".join(wrong) or 0)
