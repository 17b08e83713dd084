"""The whole `passk` command against a whole DuckDB process that does the same group-by. Needs 6 GB of scratch space."""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import best, report

COMMAND = """
import re, resource, sys
from tailmiss.cli import main
assert main(["passk", *sys.argv[1:], "--k", "1,4", "--format", "json"]) == 0
own = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(max(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
"""
BASELINE = """
import duckdb, sys
path, prompt, verdict = sys.argv[1:]
groups = f"SELECT step, count(*) n, sum({verdict}::INT) c FROM read_json(?) GROUP BY step, {prompt}"
print(duckdb.execute(f"SELECT step, avg(c / n) FROM ({groups}) GROUP BY step", [path]).fetchall())
"""


def write(paths, steps):
    """Each step has 512 prompts of about 400 characters, shuffled, with 8 answers of about 2,500."""
    rng = random.Random(0)
    words = [
        "so",
        "the",
        "sum",
        "of",
        "\\frac{x}{2}",
        "is",
        "equal",
        "to",
        "42",
        "and",
        "then",
        "we",
        "get",
        "that\n\n",
    ]
    prompts, outputs = (
        [" ".join(rng.choices(words, k=rng.randint(k // 2, 3 * k // 2))) for _ in range(4096)] for k in (90, 560)
    )
    prompts, outputs = list(map(json.dumps, prompts)), list(map(json.dumps, outputs))
    for step in range(steps):
        with paths[step % len(paths)].open("a") as file:
            for prompt in rng.sample(rng.sample(range(4096), 512) * 8, 4096):
                right = rng.random() < prompt / 4096
                rest = f'"gts": "{prompt}", "score": {2.0 * right - 1}, "step": {step}, "acc": {json.dumps(right)}'
                file.write(f'{{"input": {prompts[prompt]}, "output": {rng.choice(outputs)}, {rest}}}\n')


def ours(*arguments):
    done = subprocess.run([sys.executable, "-c", COMMAND, *arguments], capture_output=True, text=True, check=True)
    return int(done.stdout.split()[-1]) / 1024


def write_short(path, steps=100, prompts=10_000):
    """Four rollouts for each prompt at each step, shuffled within the step."""
    rng = random.Random(0)
    with path.open("w") as file:
        for step in range(steps):
            rows = rng.sample([(prompt, sample) for prompt in range(prompts) for sample in range(4)], 4 * prompts)
            file.writelines(
                f'{{"step": {step}, "prompt_id": {prompt}, "sample": {sample}, '
                f'"reward": {int(rng.random() < prompt / prompts)}}}\n'
                for prompt, sample in rows
            )


def theirs(path, *fields):
    subprocess.run([sys.executable, "-c", BASELINE, path, *fields], capture_output=True, check=True)


def against_duckdb(what, path, fields, target):
    seconds, baseline = best(lambda: ours(path), lambda: theirs(path, *fields), repeats=3)
    report(f"{what}: tailmiss / DuckDB ({seconds:.2f} s / {baseline:.2f} s)", seconds / baseline, at_most=target)
    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        one, ten, short = (Path(scratch, f"{name}.jsonl") for name in ("one", "ten", "short"))
        write_short(short)
        against_duckdb("4 million short rows", short, ("prompt_id", "reward"), target=3)
        report("a million groups: peak MiB of the largest process", ours(short), at_most=250)
        write([one], 40)
        seconds = against_duckdb(f"{one.stat().st_size / 1e6:.0f} MB of verl rows", one, ("input", "acc"), target=1.8)
        report("peak MiB", ours(one))
        write([ten], 400)
        report("ten times the bytes and groups: time", best(lambda: ours(ten), repeats=2)[0] / seconds, at_most=10)
        report("ten times the bytes and groups: peak MiB", ours(ten))
