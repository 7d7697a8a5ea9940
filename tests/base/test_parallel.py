import importlib
import os
import signal
import socket
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import graphval as gv
from graphval.base import parallel
from graphval.base.parallel import map_jobs
from simulations.networks import planted_network


def run(function, shared, items, **options):
    return map_jobs(function, shared, items, description="Testing", **options)


def local_cluster(workers):
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # With no dashboard, the scheduler would still take port 8787 for its health pages.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address=None,
        silence_logs=100,
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as running:
        yield running


def test_quick_jobs_run_here_in_order():
    assert run(lambda base, item: (base + item, os.getpid()), 10, range(5)) == [(n, os.getpid()) for n in range(10, 15)]
    assert run(lambda base, item: item, None, []) == []


def test_slow_jobs_move_to_other_processes_unless_one_worker_is_asked_for(monkeypatch):
    monkeypatch.setattr(parallel, "_WORTH_PROCESSES_SECONDS", 0)
    values, pids = zip(*run(lambda base, item: (base + item, os.getpid()), 10, range(100), workers=2), strict=True)
    assert values == tuple(range(10, 110))
    assert os.getpid() not in pids[1:]
    assert set(run(lambda base, item: os.getpid(), 10, range(5), workers=1)) == {os.getpid()}


def test_the_death_of_a_local_process_is_explained(monkeypatch):
    monkeypatch.setattr(parallel, "_WORTH_PROCESSES_SECONDS", 0)
    with pytest.raises(gv.GraphvalError, match="processes died"):
        run(lambda parent, item: os.getpid() == parent or os._exit(1), os.getpid(), range(4), workers=2)


def test_a_cluster_gets_the_shared_input_once_per_worker_and_survives_a_death(cluster, tmp_path):
    class Parcel:
        def __init__(self, folder):
            self.folder = folder

        def __setstate__(self, state):
            vars(self).update(state)
            with Path(self.folder, "arrivals").open("a") as arrivals:
                print(os.getpid(), file=arrivals)

    def job(parcel, item):
        time.sleep(0.02)
        if item == 20 and not (grave := Path(parcel.folder, "killed")).exists():
            grave.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return item * item

    squares = run(job, Parcel(str(tmp_path)), range(40), scheduler=cluster.scheduler_address)
    assert squares == [n * n for n in range(40)]
    arrivals = (tmp_path / "arrivals").read_text().split()
    assert (tmp_path / "killed").read_text() in arrivals
    assert len(arrivals) == len(set(arrivals)) >= 2
    assert not any(name.startswith("graphval") for name in cluster.scheduler.worker_plugins)


def test_a_job_s_error_comes_back_from_the_cluster(cluster):
    def job(shared, item):
        raise gv.InputError("no good")

    with pytest.raises(gv.InputError, match="no good"):
        run(job, None, range(3), scheduler=cluster.scheduler_address)


def test_a_module_that_the_workers_lack_is_named(cluster, monkeypatch, tmp_path):
    (tmp_path / "only_here.py").write_text("def job(shared, item): ...")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(gv.InputError, match="cannot import `only_here`"):
        run(importlib.import_module("only_here").job, None, range(3), scheduler=cluster.scheduler_address)


@pytest.mark.slow
def test_an_evaluation_is_the_same_here_on_cores_and_on_a_cluster(cluster, monkeypatch):
    monkeypatch.setattr(parallel, "_WORTH_PROCESSES_SECONDS", 0)
    options = {"network": planted_network(120, features="x"), "classifier": "logistic-ica", "shares": 0.3, "trials": 4}
    here = gv.evaluate(**options, workers=1).trials
    pd.testing.assert_frame_equal(gv.evaluate(**options, workers=2).trials, here, check_exact=True)
    remote = gv.evaluate(**options, scheduler=cluster.scheduler_address).trials
    pd.testing.assert_frame_equal(remote, here, check_exact=True)


def test_an_empty_or_absent_cluster_is_an_error_not_a_wait(monkeypatch):
    monkeypatch.setattr(parallel, "_NO_WORKER_SECONDS", 0.2)
    with local_cluster(0) as empty:
        address = empty.scheduler_address
        with pytest.raises(gv.GraphvalError, match="no worker"):
            run(max, 0, range(3), scheduler=address)
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(gv.InputError, match="No Dask scheduler answers"):
            run(max, 0, range(3), scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(gv.InputError, match=r"graphval\[dask\]"):
        run(max, 0, range(3), scheduler="unused")
