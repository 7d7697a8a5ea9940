"""Whether the reasons given count, and their cost: python -m benchmarks.explain [cora|pubmed|shop|queue|scale...]"""

import sys
import time

import numpy as np

import graphval as gv
from benchmarks.accuracy import fraud_network
from simulations.networks import generated_network, real_network, showing, uniform_sample
from simulations.reasons import hiding, score_without, thing_of, things_around

HIDDEN, LEAST_RATIO = 3, 3
FLAGGING = {"positive": "fraud", "top": 200}
CASES = {  # the network, the options, and how many nodes to explain
    "cora": (lambda: real_network("cora", features="words"), {}, 30),
    "pubmed": (lambda: real_network("pubmed"), {}, 15),
    "shop": (lambda: fraud_network("shop"), FLAGGING, 10),
}


def run(truth, **options):
    return gv.validate(showing(truth, uniform_sample(len(truth), 0.1, np.random.default_rng(0))), **options)


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def reasons(names):
    """Up to three reasons against as many of the node's other things, both hidden in the whole network."""
    print("| network | nodes | with a reason | reasons | as many others | ratio | largest error | CPU s a node |")
    print("|---" * 8 + "|")
    missed = []
    for name in names:
        make, options, nodes = CASES[name]
        result, rng = run(make(), **options), np.random.default_rng(0)
        network, moves, errors, seconds, found = result.network, [], [], 0.0, 0
        enough = bool(network.attributes) | (network.links.degrees >= 2 * HIDDEN)
        for key in rng.choice(
            network.keys[(result._flags if options else network.working) & enough], nodes, replace=False
        ):
            why, spent = timed(lambda: gv.explain(result, key))  # noqa: B023
            seconds, found = seconds + spent, found + bool(why.reasons)
            given = [thing_of(reason) for reason in why.reasons[:HIDDEN]]
            others = [thing for thing in things_around(result, key) if thing not in given]
            if not (count := min(len(given), len(others))):
                continue
            others = [others[at] for at in rng.permutation(len(others))[:count]]
            whole, top, chosen, other = (
                score_without(result, key, why.about, **hiding(things))
                for things in ([], given[:1], given[:count], others)
            )
            moves.append([abs(whole - chosen), abs(whole - other)])
            errors.append(abs(whole - top - why.reasons[0]["effect"]))
        chosen, other = np.mean(moves, axis=0)
        print(
            f"| {name} | {len(moves)} of {nodes} | {found} | {chosen:.3f} | {other:.3f} | {chosen / other:.1f} "
            f"| {max(errors):.3f} | {seconds / nodes:.1f} |",
            flush=True,
        )
        missed += [name] * bool(chosen < LEAST_RATIO * other)
    return missed


def queue():
    """The queue hides a thing at all flagged nodes at once. Does its first reason hold for one node alone?"""
    result = run(fraud_network("shop"), **FLAGGING)
    table, seconds = timed(lambda: result.predictions.query("flagged"))
    network, view, held = result.network, result._fitted.view, []
    for key, row in table.iloc[:: len(table) // 20].iterrows():
        first = row["reasons"].split("; ")[0]
        linked = network.links.symmetric[network._positions([key])].indices
        shown = np.array([*view.classes, None])[view.codes[linked]]
        kind = next((value for value in view.classes if f"known as {value}" in first), None)
        alone = (
            {"links_to": network.keys[linked[shown == kind]]} if "linked" in first else {"features": first.split()[:1]}
        )
        held.append(
            [float(first.rpartition("+")[2]), row["probability"] - score_without(result, key, "fraud", **alone)]
        )
    said, alone = np.transpose(held)
    without = int(table["reasons"].str.startswith("none").sum())
    print(
        f"shop: of {len(table)} flagged, {(table['evidence'] == '').sum()} have no `evidence` and {without} no "
        f"`reasons`; {table['case'].nunique()} cases; {seconds:.1f} CPU s. Hidden at one node alone, the first reason "
        f"lowers it for {(alone > 0).sum()} of {len(alone)}, by {alone.mean():.3f} (said: {said.mean():.3f})."
    )
    return ["queue"] * bool(without)


def scale(nodes=1_000_000):
    made = gv.generate(case="fraud", nodes=nodes)
    truth = generated_network(made, features=[name for name in made.nodes if name not in ("id", "label")])
    result, fit = timed(lambda: run(truth, classifier="logistic", positive="fraud"))
    table, every = timed(lambda: result.predictions.query("flagged"))
    print(f"{result.network}, {len(truth.attributes)} features. CPU seconds:\nvalidate: {fit:.0f}", flush=True)
    print(f"the table, with {len(table):,} flagged: {every:.0f}", flush=True)
    for key in table.index[:2]:
        why, seconds = timed(lambda: gv.explain(result, key))  # noqa: B023
        print(f"explain, measured on {why.measured_on:,} nodes: {seconds:.0f}", flush=True)
    print(f"next, with nothing labelled: {timed(lambda: gv.next_to_label(showing(truth, False)))[1]:.0f}", flush=True)


def main(names):
    cases = [name for name in names if name in CASES]
    missed = (reasons(cases) if cases else []) + (queue() if "queue" in names else [])
    if "scale" in names:
        scale()
    sys.exit(f"MISSED: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main(sys.argv[1:] or [*CASES, "queue", "scale"])
