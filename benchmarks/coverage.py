"""How often each bound fails under each design, with misuses that must fail.

python -m benchmarks.coverage [TRIALS [PART...]], where the parts are holdout, worst-likely, controls and nights.
"""

import sys
import time
from functools import partial
from itertools import groupby

from simulations.coverage import fails_too_often
from simulations.histories import NIGHTS, false_histories
from simulations.scenarios import BLACK_BOX, CONTROLS, DELTA, HOLDOUTS, SEARCHES, cells, run_cell, world


def table(methods, trials):
    print(f"| network | design | {' | '.join(methods)} |\n{'|---' * (len(methods) + 2)}|")
    for (name, design), row in groupby((cell for cell in cells() if cell[2] in methods), key=lambda cell: cell[:2]):
        shown = dict.fromkeys(methods, "")
        for *_, method in row:
            failures, slack = run_cell(name, design, method, trials)
            shown[method] = f"{failures} ({slack:.2f})"
            if fails_too_often(failures, trials, DELTA):
                yield f"{name}, {design}, {method} fails too often"
        print(f"| {name} | {design} | {' | '.join(shown.values())} |", flush=True)


def controls(trials):
    print("| control | labelled by | bound | failures |\n|---|---|---|---|")
    for name, design, method, declared in CONTROLS:
        failures, _ = run_cell(name, design, method, trials, declared)
        print(f"| {name} | {design}{'' if declared else ', undeclared'} | {method} | {failures} |", flush=True)
        if not fails_too_often(failures, trials, DELTA):
            yield f"the control {name}, {design}, {method} was not caught"


def nights(trials):
    print("| new labels a night | `--spread-over` | histories that end on a false bound |\n|---|---|---|")
    for new_labels, spread_over, valid in ((0, 1, True), (2, NIGHTS, True), (2, 1, False)):
        false = false_histories(world("hard cohort", 600).truth, trials, DELTA, new_labels, spread_over)
        print(f"| {new_labels} | {spread_over}{'' if valid else ' (control)'} | {false} |", flush=True)
        if fails_too_often(false, trials, DELTA) == valid:
            yield f"{new_labels} new labels a night, spread over {spread_over}: {false} false bounds"


PARTS = {
    "holdout": partial(table, HOLDOUTS),
    "worst-likely": partial(table, (*SEARCHES, BLACK_BOX)),
    "controls": controls,
    "nights": nights,
}


def main(trials="1000", *parts):
    print(f"Failures in {trials} trials at delta = {DELTA}, and mean slack as a share of the working nodes.")
    wrong = []
    for part in parts or PARTS:
        print()
        wrong += PARTS[part](int(trials))
    print(f"\n{time.process_time() / 60:.1f} minutes of CPU.")
    sys.exit("\n".join(wrong) or 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
