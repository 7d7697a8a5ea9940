"""How often each bound fails under each design, with misuses that must fail: python -m benchmarks.coverage [TRIALS]"""

import sys
import time
from itertools import groupby

from simulations.coverage import fails_too_often
from simulations.scenarios import BLACK_BOX, CONTROLS, DELTA, HOLDOUTS, SEARCHES, cells, run_cell

METHODS = (*HOLDOUTS, *SEARCHES, BLACK_BOX)


def main(trials=1000):
    print(f"Failures in {trials:,} trials at delta = {DELTA}, and mean slack as a share of the working nodes.\n")
    print(f"| network | design | {' | '.join(METHODS)} |\n{'|---' * (len(METHODS) + 2)}|")
    wrong = []
    for (name, design), row in groupby(cells(), key=lambda cell: cell[:2]):
        shown = dict.fromkeys(METHODS, "")
        for *_, method in row:
            failures, slack = run_cell(name, design, method, trials)
            shown[method] = f"{failures} ({slack:.2f})"
            if fails_too_often(failures, trials, DELTA):
                wrong.append(f"{name}, {design}, {method} fails too often")
        print(f"| {name} | {design} | {' | '.join(shown.values())} |", flush=True)

    print("\n| control | labelled by | bound | failures |\n|---|---|---|---|")
    for name, design, method, declared in CONTROLS:
        failures, _ = run_cell(name, design, method, trials, declared)
        print(f"| {name} | {design}{'' if declared else ', undeclared'} | {method} | {failures} |", flush=True)
        if not fails_too_often(failures, trials, DELTA):
            wrong.append(f"the control {name}, {design}, {method} was not caught")
    print(f"\n{len(list(cells()))} cells, {time.process_time() / 60:.1f} minutes of CPU.")
    sys.exit("\n".join(wrong) or 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
