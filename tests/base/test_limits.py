"""Running where the machine's owner has set limits: on memory, and on the folders that can be written."""

import os
import runpy

import numba
import psutil
import pytest

from graphval.base import compiled, memory
from graphval.base.errors import InputError

linux = pytest.mark.skipif(not psutil.LINUX, reason="these limits are Linux's")


@linux
@pytest.mark.parametrize(("name", "counted"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_ulimit_bounds_the_memory(name, counted):
    process, kind = psutil.Process(), getattr(psutil, name)
    before = process.rlimit(kind)
    memory.require_memory(4e8, "This", "")
    process.rlimit(kind, (getattr(process.memory_info(), counted) + 300_000_000, before[1]))
    try:
        with pytest.raises(InputError, match=r"0\.3 GB is free"):
            memory.require_memory(4e8, "This", "")
    finally:
        process.rlimit(kind, before)


@linux
@pytest.mark.parametrize(
    ("groups", "file"),
    [
        ("0::/", "memory.max"),
        ("0::/system.slice/graphval.service", "system.slice/memory.max"),
        ("5:cpu,cpuacct:/docker/a1\n4:memory:/docker/a1", "memory/memory.limit_in_bytes"),
    ],
)
def test_a_container_or_a_service_bounds_the_memory(groups, file, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    (tmp_path / "own").write_text(groups)
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("max\n")
    assert memory.available() > 2e8
    (tmp_path / file).write_text(f"{psutil.Process().memory_info().rss + 100_000_000}\n")
    assert memory.available() == pytest.approx(1e8, rel=0.2)


@linux
def test_a_kernel_runs_with_nowhere_to_cache_it(tmp_path, monkeypatch, caplog):
    (tmp_path / "__pycache__").touch()  # not a folder, which stops root too
    (tmp_path / "loop.py").write_text("def double(x): return 2 * x")
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    double = runpy.run_path(str(tmp_path / "loop.py"))["double"]
    assert [compiled.kernel(double)(21) for _ in range(2)] == [42, 42]
    assert caplog.text.count("Set NUMBA_CACHE_DIR") == 1
