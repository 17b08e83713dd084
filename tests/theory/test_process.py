"""The command as a process: its streams, and its limits under a cap on memory and time."""

import os
import resource
import subprocess
import sys
from functools import partial

import pytest

CURVE = "curve --mu 0.5 --tau 0.01"


def run(line, **options):
    return subprocess.run([sys.executable, "-m", "tailmiss", *line.split()], text=True, check=False, **options)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("line", [f"{CURVE} --n 1..5000 --format csv", f"{CURVE} --n 1..5000", "curve --help"])
def test_a_short_write_fails(tmp_path, line, unbuffered):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1000, 1000))
    environment = {**os.environ, "PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    with (tmp_path / "out").open("w") as out:
        found = run(line, stdout=out, stderr=subprocess.PIPE, env=environment, preexec_fn=limit)
    assert (found.returncode, found.stderr.count("\n")) == (2, 1), found.stderr


@pytest.mark.parametrize(("line", "status"), [(f"{CURVE} --n 4", 0), (f"{CURVE} --n 0", 2)])
def test_a_closed_stderr_changes_no_status(line, status):
    found = run(line, stdout=subprocess.PIPE, preexec_fn=partial(os.close, 2))
    assert (found.returncode, bool(found.stdout)) == (status, status == 0)


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))


@pytest.mark.parametrize(
    ("line", "status"),
    [
        (f"{CURVE} --n 1e2900", 0),
        (f"{CURVE} --n 1..512 --digits 120000", 2),
        (f"{CURVE} --n 1..1000000 --digits 50", 2),
        (f"{CURVE} --n 1..1000000 --show focal", 2),
        (f"{CURVE} --n 1..20000,1e20 --show active --format csv", 0),
        ("figures effective-weight --n 4000000000 --out {folder}", 2),
        ("figures focal-tail-miss --n 4000000000..4000000400 --out {folder}", 2),
        ("curve --a 1 --b 1 --rho 0.1 --n 1..1000000", 2),
        ("peak --mu 1e-900000 --rho 0.1,0.2 --risk 0.5", 2),
    ],
)
def test_a_large_request_is_answered_or_refused(line, status, tmp_path):
    found = run(
        line.format(folder=tmp_path),
        capture_output=True,
        preexec_fn=capped,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
    )
    assert (found.returncode, "the limit is" in found.stderr) == (status, status == 2), found.stderr
