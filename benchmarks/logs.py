"""The whole `passk` command against a warm pandas, on 500 MB of verl-style JSON Lines. Needs 6 GB of scratch space."""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from timing import best, report

COMMAND = """
import re, sys
from tailmiss.cli import main
assert main(["passk", *sys.argv[1:], "--k", "1,8", "--format", "json"]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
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


def theirs(path):
    return pd.read_json(path, lines=True).groupby(["step", "input"])["acc"].agg(["size", "sum"])


with tempfile.TemporaryDirectory() as scratch:
    one, ten, folder = Path(scratch, "one.jsonl"), Path(scratch, "ten.jsonl"), Path(scratch, "steps")
    write([one], 40)
    seconds, baseline = best(lambda: ours(one), lambda: theirs(one), repeats=3)
    size = f"{one.stat().st_size / 1e6:.0f} MB"
    report(f"pandas / tailmiss passk, {size} ({baseline:.2f} s / {seconds:.2f} s)", baseline / seconds, at_least=3)
    report("peak MiB", ours(one), at_most=300)
    write([ten], 400)
    report("ten times the bytes and groups: time", best(lambda: ours(ten), repeats=2)[0] / seconds, at_most=10)
    report("ten times the bytes and groups: peak MiB", ours(ten))
    ten.unlink()
    folder.mkdir()
    write([folder / f"{step}.jsonl" for step in range(160)], 160)
    alone, together = best(lambda: ours(folder, "--jobs", "1"), lambda: ours(folder, "--jobs", "2"), repeats=2)
    report("160 files, 2 GB: one core / two cores", alone / together)
