import os
import time

import pytest

from silversmith.batches.failures import Failure, time_limit
from silversmith.batches.run import Workers, run_batch
from support.cluster import kill_dask_worker_once, local_cluster


def test_a_cluster_survives_crashes_hangs_and_a_killed_worker(monkeypatch, tmp_path):
    def work(case):
        if case == ("abs", 2):
            os._exit(7)
        if case == ("abs", 20):
            kill_dask_worker_once(tmp_path / "killed")
        with time_limit(0.2 if case[1] == 5 else 600):
            time.sleep(600 if case[1] == 5 else 0.01)
        return case[1] ** 2

    cases = [("abs", number) for number in range(80)]
    with local_cluster() as cluster, cluster.get_client() as client:
        workers = Workers(scheduler=cluster.scheduler_address)
        results = {case[1]: result for case, result in run_batch(work, cases, workers=workers)}
        plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
        monkeypatch.setattr("silversmith.batches.cluster.version", lambda name: "99")
        with pytest.raises(ValueError, match="and this machine 99"):
            list(run_batch(abs, [1], workers=workers))

    assert (tmp_path / "killed").exists()
    assert results.pop(2) == Failure("crash", "The worker ended with exit code 7.")
    assert results.pop(5) == Failure.timeout(0.2)
    assert results == {number: number**2 for number in range(80) if number not in (2, 5)}
    assert not [name for names in plugins.values() for name in names if "silversmith" in name]


def test_a_missing_dask_is_named(monkeypatch):
    monkeypatch.setattr("silversmith.batches.run.find_spec", lambda name: None)
    with pytest.raises(ValueError, match=r"silversmith\[dask\]"):
        list(run_batch(abs, [1], workers=Workers(scheduler="tcp://127.0.0.1:0")))
