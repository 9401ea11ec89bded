import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
import pytest

import sirnet
from helpers import FOUR, LOSSY, PAIR, averaging, fm, unless_sanitized
from sirnet._scenario import Source
from sirnet._work import Work

VARY = {"links.report_delay": [0, 1, 2]}


@pytest.mark.parametrize("tasks", [1, 2, 3, 7, 70])
def test_any_number_of_tasks_gives_the_local_results(tasks):
    with ThreadPoolExecutor(2) as pool:
        swept = sirnet.sweep(PAIR, VARY, set=LOSSY, executor=pool, tasks=tasks)
        ran = sirnet.run(PAIR, set=LOSSY, executor=pool, tasks=tasks, out="run")
    local = sirnet.sweep(PAIR, VARY, set=LOSSY)
    assert swept.fingerprint == local.fingerprint
    np.testing.assert_array_equal(swept.table["settled_slot_mean"], local.table["settled_slot_mean"])
    assert ran.fingerprint == sirnet.load("run").fingerprint == sirnet.run(PAIR, set=LOSSY).fingerprint


def test_a_sweep_to_a_precision_gives_them_too():
    with ThreadPoolExecutor(2) as pool:
        swept = sirnet.sweep(PAIR, VARY, set=LOSSY, precision=0.05, executor=pool)
    assert swept.fingerprint == sirnet.sweep(PAIR, VARY, set=LOSSY, precision=0.05).fingerprint


@pytest.mark.parametrize("tasks", [1, 2, 5])
def test_a_limit_gives_them_and_its_workers_run_every_probe(tasks):
    threads = set()

    def rule(seen, beta=1.0):
        threads.add(threading.current_thread())
        return fm(seen, beta)

    search = {"find": {"rule.beta": (0.1, 3)}, "vary": {"links.delay": [0, 1, 2]}, "tolerance": 0.2, "rule": rule,
              "max_doublings": 0, "set": {"slots": 40, "trials": 3, "links.loss": 0.1}}
    with ThreadPoolExecutor(2) as pool:
        shared = sirnet.limit(PAIR, executor=pool, tasks=tasks, out="found", **search)
    assert threading.current_thread() not in threads
    local = sirnet.limit(PAIR, **search)
    assert shared.fingerprint == local.fingerprint == sirnet.load("found").fingerprint
    assert shared.summary["limits"] == local.summary["limits"]


def test_a_limit_refuses_the_shards_of_another_search():
    work = Work("limit", Source.of(PAIR, None, ()), choices={"find": "rule.beta=0.1:2"})
    replace(work, shards=1, out="shard").perform()
    with pytest.raises(sirnet.InputError, match="no finished shard of this search"):
        replace(work, source=Source.of(PAIR, {"seed": 2}, ()), shard_folders=["shard"]).perform()


def test_a_function_travels_to_other_processes_and_errors_come_back():
    settings = {**LOSSY, "slots": 60}
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        swept = sirnet.sweep(FOUR, VARY, set=settings, rule=averaging, executor=pool, tasks=6)
        with pytest.raises(sirnet.InputError, match="links.loss"):
            sirnet.run(FOUR, set={"links.loss": 2}, executor=pool)
    assert swept.fingerprint == sirnet.sweep(FOUR, VARY, set=settings, rule=averaging).fingerprint


@unless_sanitized
def test_a_dask_cluster_gives_the_local_fingerprint_even_if_a_worker_is_killed(tmp_path):
    distributed = pytest.importorskip("distributed")
    settings, killed = {**LOSSY, "slots": 60}, tmp_path / "killed"

    def fatal(seen):
        if seen["slot"][0, 0] == 5 and seen["trial"][0, 0] > 0 and not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return seen["needed"]

    local = sirnet.sweep(PAIR, VARY, set=settings)
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0",
                                  local_directory=tmp_path) as cluster, distributed.Client(cluster) as client:
        pool = client.get_executor()
        assert sirnet.sweep(PAIR, VARY, set=settings, executor=pool, tasks=6).fingerprint == local.fingerprint
        survived = sirnet.sweep(PAIR, VARY, set=settings, rule=fatal, executor=pool, tasks=6)
    assert killed.exists()
    assert survived.fingerprint == sirnet.sweep(PAIR, VARY, set=settings, rule=fatal).fingerprint
