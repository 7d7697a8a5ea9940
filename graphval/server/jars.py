"""Neo4j's jars, fetched once by their Maven coordinates and checked against pinned SHA-256 sums."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
from filelock import FileLock

from graphval.base.errors import DatabaseError
from graphval.base.progress import log, stage

if TYPE_CHECKING:
    import requests

_ATTEMPTS = 3


@dataclass(frozen=True)
class Jar:
    sha256: str
    group: str
    name: str
    version: str
    classifier: str = ""

    @property
    def file_name(self) -> str:
        return "-".join(filter(None, (self.name, self.version, self.classifier))) + ".jar"

    def path_in(self, folder: Path) -> Path:
        """Where this jar is in Maven's repository layout."""
        return folder.joinpath(*self.group.split("."), self.name, self.version, self.file_name)

    def is_intact_in(self, folder: Path) -> bool:
        path = self.path_in(folder)
        return path.is_file() and sha256(path) == self.sha256


def read_jar_list(path: Path) -> list[Jar]:
    """The lines `SHA256 GROUP:NAME:VERSION[:CLASSIFIER]` of a file."""
    lines = [line.split() for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    return [Jar(digest, *coordinates.split(":")) for digest, coordinates in lines]


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def fetch(jars: list[Jar], folder: Path | None = None) -> list[Path]:
    """The files of `jars`. Every call checks them all, and downloads those that are missing or damaged."""
    cache = folder or platformdirs.user_cache_path("graphval") / "jars"
    try:
        if not all(jar.is_intact_in(cache) for jar in jars):
            cache.mkdir(parents=True, exist_ok=True)
            with stage("Waiting for another download of Neo4j"):
                locked = FileLock(cache / "download.lock").acquire()
            with locked:
                _download_all([jar for jar in jars if not jar.is_intact_in(cache)], cache)
    except OSError as error:
        raise DatabaseError(
            f"Cannot keep Neo4j's jars in {cache}: {error}. Make it writable, or move it with XDG_CACHE_HOME."
        ) from error
    return [jar.path_in(cache) for jar in jars]


def _download_all(jars: list[Jar], folder: Path) -> None:
    """One session keeps its connections open. Each new one would read all the trusted certificates again."""
    import requests
    from jgo.maven import MavenContext

    if jars:
        log.info("Fetching Neo4j Community (GPL-3.0), once: %d of its jars into %s", len(jars), folder)
    mirror = os.environ.get("GRAPHVAL_MAVEN_MIRROR", "").rstrip("/")
    repository = mirror or next(iter(MavenContext(repo_cache=folder, local_repos=[]).remote_repos.values()))
    with stage("Fetching Neo4j", len(jars)) as advance, requests.Session() as session, ThreadPoolExecutor(6) as pool:
        for _ in pool.map(lambda jar: _download(jar, folder, session, repository), jars):
            advance(1)


def _download(jar: Jar, folder: Path, session: "requests.Session", repository: str) -> None:
    path = jar.path_in(folder)
    path.parent.mkdir(parents=True, exist_ok=True)
    for _ in range(_ATTEMPTS):
        try:
            response = session.get(f"{repository}/{path.relative_to(folder).as_posix()}", timeout=30)
        except OSError as error:  # a mirror's address may hold a login
            cause = str(error).replace(repository, "the repository")
            continue
        if hashlib.sha256(response.content).hexdigest() == jar.sha256:
            path.write_bytes(response.content)
            return
        cause = (
            "its SHA-256 sum is not the pinned one" if response.ok else f"the answer was `{response.reason.lower()}`"
        )
    path.unlink(missing_ok=True)
    raise DatabaseError(
        f"Cannot fetch {jar.file_name} for the local Neo4j: {cause}. Check the network and run the command again, "
        "which resumes the download; or set GRAPHVAL_MAVEN_MIRROR to a Maven repository that you can reach."
    )
