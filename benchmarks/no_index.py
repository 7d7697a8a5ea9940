"""`validate --write` on 50,000 nodes made by plain Cypher, with string keys: without an index, and with one."""

import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.scale_case import timed
from graphval.server.local import LocalServer
from graphval.store.connection import Connection
from simulations.graphs import PAPER, put_papers, users_state


def main():
    with tempfile.TemporaryDirectory() as home:
        server = LocalServer(Path(home))
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
        command = [sys.executable, "-m", "graphval", "validate", *PAPER, "--write"]

        def run():
            return subprocess.check_output(command, env=environment | {"GRAPHVAL_HOME": home})

        try:
            with closing(Connection(server.start())) as db:
                put_papers(db, 50_000, 0.2, degree=4)
                before = users_state(db)
                run()  # warms the server
                without, _ = timed(run, 3)
                print("Indexes and the user's properties are unchanged:", users_state(db) == before)
                db.write("CREATE INDEX FOR (n:Paper) ON n.id")
                db.read("CALL db.awaitIndexes()")
                indexed, _ = timed(run, 3)
                print(f"No index {without:.1f} s, index {indexed:.1f} s: {without / indexed:.2f} times.")
        finally:
            server.stop()


if __name__ == "__main__":
    main()
