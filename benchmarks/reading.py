"""The CPU time and memory of reading a large file of links: python -m benchmarks.reading [ROWS]"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

READ = (
    "import sys; from graphval.files.dataset import read_dataset; from graphval.files.sources import Reading; "
    "read_dataset(None, sys.argv[1], Reading(), needs_types=False)"
)


def main(rows: int) -> None:
    rng = np.random.default_rng(0)
    ends = {end: rng.integers(0, rows // 10, rows) for end in ("source", "target")}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.csv")
        pyarrow.csv.write_csv(pa.table(ends | {"weight": rng.random(rows).round(3)}), path)
        subprocess.run([sys.executable, "-c", READ, path], check=True)
        used, size = resource.getrusage(resource.RUSAGE_CHILDREN), path.stat().st_size
    print(f"{size / 1e6:.0f} MB: {used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss / 1e6:.2f} GB at most")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
