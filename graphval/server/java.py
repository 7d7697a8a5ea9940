"""Neo4j's two Java programs, the server and its admin tool."""

import os
import re
import subprocess
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from graphval.base.errors import DatabaseError, InputError
from graphval.server import system
from graphval.server.jars import fetch, read_jar_list

_HERE = Path(__file__).parent
_ADMIN = "org.neo4j.cli.AdminTool"
_JAVA_OPTIONS = (
    "-XX:+UseG1GC",
    "--enable-native-access=ALL-UNNAMED",
    "-Dio.netty.tryReflectionSetAccessible=true",
    *(f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.nio", "java.io", "sun.nio.ch")),
    "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
)


@dataclass(frozen=True, kw_only=True)
class Release:
    """Which Neo4j runs, and how. Only tests and benchmarks depart from the defaults."""

    jar_lists: tuple[Path, ...] = (_HERE / "jars.txt",)
    main_class: str = "org.neo4j.server.CommunityEntryPoint"
    settings: Mapping[str, str] = field(default_factory=dict)
    heap: str | None = None
    page_cache: str | None = None


class Installation:
    """A release that is ready to run in `folder`. Making one fetches any jars that are missing."""

    def __init__(self, folder: Path, release: Release) -> None:
        self._folder, self._release = folder, release
        self._heap = release.heap or _size("GRAPHVAL_HEAP")
        self._page_cache = release.page_cache or _size("GRAPHVAL_PAGE_CACHE")
        java = system.find_java()
        jars = fetch([jar for path in release.jar_lists for jar in read_jar_list(path)])
        for name in ("conf", "import"):
            (folder / name).mkdir(exist_ok=True)
        # In a file, because the class path is longer than a command line may be on Windows.
        (folder / "conf" / "class-path").write_bytes(system.class_path_file(jars))
        self._java = [java, "@conf/class-path", *_JAVA_OPTIONS]
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
        self._environment |= {"NEO4J_HOME": str(folder), "NEO4J_CONF": str(folder / "conf")}
        if os.environ.get("LC_ALL") in ("C", "POSIX"):  # in which Java cannot open a path with an accent
            self._environment["LC_ALL"] = "C.UTF-8"

    def configure(self, bolt_port: int, http_port: int) -> None:
        settings = {"server.memory.pagecache.size": self._page_cache, **self._release.settings}
        for protocol, port in (("bolt", bolt_port), ("http", http_port)):
            for address in ("listen_address", "advertised_address"):
                settings[f"server.{protocol}.{address}"] = f"127.0.0.1:{port}"
        lines = "".join(f"{name}={value}\n" for name, value in settings.items())
        (self._folder / "conf" / "neo4j.conf").write_text((_HERE / "neo4j.conf").read_text() + lines)

    def import_files(self, arguments: Sequence[str]) -> None:
        """Build the database from CSV files with Neo4j's offline importer. No server may be running in this folder."""
        tool = self._admin(f"-Xmx{self._heap}", _ADMIN, "database", "import", "full", *arguments)
        if tool.returncode:
            raise DatabaseError(f"Neo4j's importer failed: {cause_in(tool.stdout + tool.stderr)}.")

    def set_initial_password(self, file: Path) -> None:
        """The tool reads the password from `file`, which keeps it out of the process list."""
        arguments = ["dbms", "set-initial-password", f"@{file.relative_to(self._folder)}"]
        tool = self._admin("-XX:TieredStopAtLevel=1", _ADMIN, *arguments)
        if tool.returncode:
            said = cause_in(tool.stdout + tool.stderr).replace(file.read_text().strip(), "***")
            raise DatabaseError(f"Cannot set the local Neo4j's password: {said}")

    def launch(self, output: Path) -> int:
        """Start the server, detached so that it outlives this program and its terminal. Returns its pid."""
        with output.open("wb") as stream:
            child = subprocess.Popen(
                [*self._java, f"-Xmx{self._heap}", self._release.main_class, *server_arguments(self._folder)],
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=stream,
                stderr=stream,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # a console of its own, unseen
            )
        threading.Thread(target=child.wait, daemon=True).start()  # leaves no zombie in a long-lived program
        return child.pid

    def _admin(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            [*self._java, *arguments],
            cwd=self._folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )


def server_arguments(folder: Path) -> list[str]:
    """How the command line of `folder`'s server ends, which tells it from every other process."""
    return [f"--home-dir={folder}", f"--config-dir={folder / 'conf'}", "--console-mode"]


def cause_in(output: str) -> str:
    """The innermost cause of a Java stack trace, or else the last lines."""
    causes: list[str] = re.findall(r"^Caused by: (.+)", output, flags=re.MULTILINE)
    lines = [line for line in output.splitlines() if line.strip() and not line.startswith("\t")]
    return (causes[-1] if causes else " ".join(lines[-3:])).strip().rstrip(".") or "it ended without a word"


def _size(variable: str) -> str:
    value = os.environ.get(variable) or "1g"
    if not re.fullmatch(r"[1-9][0-9]*[mg]", value.lower()):
        raise InputError(f"{variable} cannot be `{value}`. Give a whole number and m or g, such as 512m or 4g.")
    return value.lower()
