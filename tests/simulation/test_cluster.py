import os
import signal
import threading
import time

import pytest

from tailmiss import TailmissWarning
from tailmiss._support.executor import run_all
from tailmiss.simulation import grid, sweep

GIB = 2**30
IN_THREADS = {"processes": False, "host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}


@pytest.mark.slow
def test_a_cluster_survives_the_loss_of_a_worker():
    from distributed import Client, LocalCluster

    settings, killed = grid(n=4096, gamma=0, seeds=8, steps=200), []
    # Run first, this compiles the engine once, and the workers load it from the cache.
    alone = sweep(settings, jobs=1)
    local = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**local) as cluster, Client(cluster, set_as_default=False) as client:
        pid = next(iter(client.run(os.getpid).values()))

        def kill_once(done, total):
            if done and not killed:
                killed.append(os.kill(pid, signal.SIGKILL))

        assert sweep(settings, scheduler=cluster.scheduler_address, progress=kill_once) == alone
    assert killed


def test_the_work_is_sized_by_all_workers_and_their_threads():
    from distributed import LocalCluster, get_worker

    def stay(_):
        start = time.monotonic()
        time.sleep(0.1)
        return start, time.monotonic(), get_worker().name

    with LocalCluster(n_workers=6, threads_per_worker=4, memory_limit=6 * GIB, **IN_THREADS) as cluster:
        cluster.worker_spec["large"] = {"cls": cluster.new_spec["cls"], "options": dict(cluster.new_spec["options"])}
        cluster.worker_spec["large"]["options"]["memory_limit"] = 7 * GIB
        cluster.sync(cluster._correct_state)
        found = run_all(stay, range(4), scheduler=cluster.scheduler_address, task_bytes=int(6.5 * GIB))
        starts, ends, names = zip(*sorted(result for _, result in found), strict=True)
        assert set(names) == {"large"}
        assert all(end <= start for end, start in zip(ends, starts[1:], strict=False))
        with pytest.raises(RuntimeError, match="more than any worker"):
            list(run_all(stay, [0], scheduler=cluster.scheduler_address, task_bytes=8 * GIB))


def test_it_says_that_it_waits_for_a_worker():
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, **IN_THREADS) as cluster:
        threading.Timer(1, cluster.scale, [1]).start()
        with pytest.warns(TailmissWarning, match="waiting for a worker"):
            assert dict(run_all(abs, [-1, -2], scheduler=cluster.scheduler_address)) == {0: 1, 1: 2}
