import errno
import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import psutil
import pytest

from tailmiss import InputError, plots
from tailmiss.simulation import Policy, grid, load_runs, run, sweep

LINE = "simulate --n 2,512 --gamma 0,1 --seeds 2 --steps 30 --format json"


def test_workers_and_order_do_not_matter():
    settings = grid(n=[2, 512], seeds=2, steps=30)
    assert sweep(settings, jobs=1) == sweep(settings[::-1], jobs=2)[::-1]


def test_one_long_run_reports_its_steps():
    seen = []
    sweep(grid(n=2, gamma=0, seeds=1, steps=250), progress=lambda *pair: seen.append(pair))
    assert sorted(set(seen)) == [(0, 250), (100, 250), (200, 250), (250, 250)]


def test_resuming_runs_only_what_is_missing_or_damaged(cli, tmp_path, monkeypatch):
    first = cli(f"{LINE} --jobs 1 --out", tmp_path).json
    files, calls, simulate = sorted(tmp_path.iterdir()), [], run.simulate
    files[0].unlink()
    files[1].write_text(files[1].read_text()[:100])
    monkeypatch.setattr(run, "simulate", lambda settings, **_: calls.append(settings) or simulate(settings))
    again = cli(f"{LINE} --jobs 1 --out", tmp_path)
    assert (again.json, len(calls)) == (first, 2)
    assert "damaged" in again.err
    for other in ("--lr 0.02", "--classes 5:0:1,5:0:0", "--std", "--every 7"):
        calls.clear()
        cli(f"{LINE} --jobs 1 {other} --out", tmp_path)
        assert len(calls) == 8
    assert cli("figures --out", tmp_path / "figures", "--from", tmp_path).refused("differ in")


def test_a_full_disk_leaves_no_part_of_a_run(cli, tmp_path, monkeypatch):
    def fsync(_):
        if len(list(tmp_path.glob("run-*"))) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert cli(f"{LINE} --jobs 1 --out", tmp_path).refused("No space")
    assert len(list(tmp_path.iterdir())) == 3
    assert cli(f"{LINE} --jobs 1 --out", tmp_path).json == cli(f"{LINE} --jobs 1").json


def start_in_foreground(command):
    """A background job ignores Ctrl-C, and its children would inherit that."""
    restore = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, start_new_session=True, preexec_fn=restore, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("delay", [0, 0.1, 0.3])
def test_ctrl_c_while_workers_start_gives_no_traceback(delay):
    line = "simulate --n 4096 --gamma 0 --seeds 24 --jobs 2"
    with start_in_foreground([sys.executable, "-m", "tailmiss", *line.split()]) as process:
        while not psutil.Process(process.pid).children():
            time.sleep(0.005)
        time.sleep(delay)
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 130


@pytest.mark.slow
def test_a_damaged_cache_costs_only_a_compilation(tmp_path):
    (tmp_path / "kernel.py").write_text(
        "from tailmiss.simulation.fast.layout import kernel\n@kernel\ndef twice(x): return 2 * x\nprint(twice(21))"
    )
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    run = partial(subprocess.check_output, [sys.executable, tmp_path / "kernel.py"], env=environment, text=True)
    for suffix in ("nbc", "nbi"):
        assert run() == "42\n"
        (cached,) = (tmp_path / "cache").rglob(f"*.{suffix}")
        cached.write_bytes(b"")
    assert run() == "42\n"
    assert cached.read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])
def test_a_stopped_sweep_resumes_and_leaves_no_workers(cli, tmp_path, stop):
    line = "simulate --n 4096 --gamma 0 --seeds 24 --steps 300 --jobs 2 --format json"
    command = [sys.executable, "-m", "tailmiss", *line.split(), "--out", tmp_path]
    with start_in_foreground(command) as process:
        while not list(tmp_path.glob("run-*")) and process.poll() is None:
            time.sleep(0.01)
        workers = psutil.Process(process.pid).children()
        os.killpg(process.pid, stop) if stop == signal.SIGINT else process.kill()
        # The pipe closes only when every worker has gone.
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert workers
    assert len(load_runs(tmp_path)) < 24
    assert (
        cli(f"{line} --jobs 1".replace("--jobs 2", ""), "--out", tmp_path).json
        == cli(line.replace("jobs 2", "jobs 1")).json
    )


def test_a_large_policy_is_stored_once(tmp_path):
    logits = np.random.default_rng(0).normal(size=500)
    runs = sweep(
        grid(n=8, gamma=0, seeds=2, steps=5, policy=Policy.from_arrays(logits, logits > 0)), out=tmp_path, jobs=1
    )
    assert load_runs(tmp_path) == runs
    assert len(list(tmp_path.glob("policy-*"))) == 1


def test_format_version_1_opens_and_a_later_one_is_refused(root, tmp_path):
    (saved,) = load_runs(root / "tests" / "stored" / "simulation-1")
    assert (saved.settings.n, saved.settings.policy.actions, len(saved.records)) == (4, 128_000, 3)
    (tmp_path / "run-a.json").write_text(json.dumps({"format": "tailmiss-simulation-run", "version": 99}))
    with pytest.raises(InputError, match="upgrade"):
        load_runs(tmp_path)


@pytest.mark.parametrize(("flags", "panels"), [("", 3), ("--every 10", 6)])
def test_drawing_your_own_sweep(cli, tmp_path, flags, panels):
    rows = cli(f"{LINE} --jobs 1 {flags} --out", tmp_path).json["rows"]
    assert cli("figures --formats png --out", tmp_path, "--from", tmp_path).status == 0
    plot = plots.SimulationSweep(source=tmp_path)
    assert plot.panels == panels
    assert plot.rows[-1]["m_ret"] == pytest.approx((rows[-1]["m_ret"] + rows[-2]["m_ret"]) / 2, rel=1e-5)


def test_without_numba_it_says_so(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    done = cli("simulate --n 4 --gamma 0 --seeds 1 --steps 2 --format json")
    assert done.json["settings"]["engine"] == "reference"
    assert '".[fast]"' in done.err
    assert cli("simulate --engine fast").refused('".[fast]"')


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--n 1e7 --steps 1000000 --classes 1e14:0:1,1e14:0:0", "GiB"),
        ("--n 2 --engine reference --classes 1e12:0:1", "GiB"),
        ("--steps 1000000000 --every 1 --format json", "GiB"),
        ("--gamma -1", "gamma = -1"),
        ("--seeds 0", "seeds = 0"),
        ("--lr nan", "lr = nan"),
        ("--jobs 0", "jobs = 0"),
        ("--n 2 --scheduler 127.0.0.1:abc", "Dask scheduler"),
        ("--classes 5:0", "count:logit:correct"),
        ("--classes 5:0:0", "no correct action"),
        ("--weight-decay 0.1", "adamw"),
        ("--objective distinct --std", "std"),
    ],
)
def test_bad_settings(cli, flags, words):
    assert cli(f"simulate {flags}").refused(words)
