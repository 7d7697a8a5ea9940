"""Print a jar list: `python -m benchmarks.pin_jars GROUP:NAME:VERSION... [--without LIST]`. Needs Maven."""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from graphval.server.jars import read_jar_list, sha256

_RESOLVED = re.compile(
    r"^ +([^:\s]+):([^:]+):jar:(?:([^:]+):)?([^:]+):(?:compile|runtime):(.+?\.jar)(?: |$)", flags=re.MULTILINE
)


def resolve(roots: list[str]) -> Iterator[tuple[str, ...]]:
    """The group, name, classifier, version and file of each jar that `roots` need at run time."""
    element = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
    dependencies = "".join(f"<dependency>{element.format(*root.split(':'))}</dependency>" for root in roots)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(
            f"<project><modelVersion>4.0.0</modelVersion>{element.format('graphval', 'jars', 1)}"
            f"<dependencies>{dependencies}</dependencies></project>"
        )
        options = ["-DincludeScope=runtime", "-DoutputFile=jars.txt", "-DoutputAbsoluteArtifactFilename=true"]
        command = ["mvn", "--batch-mode", "--quiet", "--strict-checksums", "dependency:list", *options]
        maven = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if maven.returncode:
            raise SystemExit(maven.stdout + maven.stderr)
        yield from _RESOLVED.findall(Path(folder, "jars.txt").read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roots", nargs="+", metavar="GROUP:NAME:VERSION")
    parser.add_argument("--without", type=Path, metavar="LIST", help="leave out the libraries that this list has")
    options = parser.parse_args()
    present = {(jar.group, jar.name) for jar in read_jar_list(options.without)} if options.without else set()
    without = f" --without {options.without}" if options.without else ""
    print(f"# python -m benchmarks.pin_jars {' '.join(options.roots)}{without}")
    for group, name, classifier, version, file in sorted(resolve(options.roots)):
        if (group, name) not in present:
            print(sha256(Path(file)), ":".join(filter(None, (group, name, version, classifier))))


if __name__ == "__main__":
    main()
