"""An audit of ten million nodes with UUID keys, in a Neo4j with a 512 MB heap: python -m benchmarks.large_audit [N]

Only the audit is stored, and not its nodes.
"""

import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import graphval as gv
from benchmarks.scale_case import serving, timed
from graphval.audits.answers import Answer
from graphval.audits.frozen import Frozen
from graphval.base.ids import now
from graphval.store.answers import append_answers
from graphval.workflows.database import Database


def main(size):
    rng = np.random.default_rng(0)
    digits = rng.bytes(16 * size).hex()
    keys = np.array(sorted(digits[at : at + 32] for at in range(0, len(digits), 32)), dtype=object)
    task, predicted = gv.Task(node_label="Node", target="label"), rng.integers(2, size=size, dtype=np.int32)
    frozen = Frozen(keys=keys, classes=("a", "b"), predicted=predicted, task=task, run_id="20270101-000000-000000")
    os.environ["GRAPHVAL_HEAP"] = "512m"
    with tempfile.TemporaryDirectory() as home, serving(Path(home)) as connection:
        os.environ["GRAPHVAL_HOME"], db, audit = home, Database(connection), gv.start_audit(frozen, size=1000)
        print(f"storing it: {timed(lambda: db.write_audit(audit))[0]:.0f} s", flush=True)
        started, first = time.perf_counter(), audit.asked[0]
        append_answers(connection, audit.audit_id, [Answer(first, "a", now())])
        print(f"one answer from the review page: {time.perf_counter() - started:.2f} s")
        seconds, facts = timed(lambda: db.answer_audit(audit.audit_id, dict.fromkeys(audit.asked, "a")))
        print(f"a sheet of {facts['size']:,} answers: {seconds:.0f} s")
        (row,) = connection.read("MATCH (p:GraphvalPiece) RETURN count(p) AS pieces")
        print(
            f"{row['pieces']} pieces; the client's peak: "
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000)
