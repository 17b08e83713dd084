"""Try `predict` on random policies and settings: `python -m tools.random_runs COUNT SEED > runs.csv`.

The simulated runs go to stdout, with the columns and ranges of tests/reference/runs.csv, and the score to stderr.
"""

import csv
import math
import sys
from collections import Counter

import numpy as np

from tailmiss.simulation import Policy, Settings, predict, simulate

SEEDS = 12
MEASURES = ("q_pos", "m_ret")


def _log_uniform(rng, low, high):
    return round(math.exp(rng.uniform(math.log(low), math.log(high))))


def _classes(rng):
    """Many equal correct actions, up to two classes that lead them, and wrong actions."""
    correct = [(_log_uniform(rng, 13, 3000), 0.0, 1)]
    correct += [(int(rng.choice([1, 2, 5, 20])), round(rng.uniform(0.5, 3), 2), 1) for _ in range(rng.integers(3))]
    weight = sum(count * math.exp(logit) for count, logit, _ in correct)
    wrong, q_pos = _log_uniform(rng, 30, 9000), rng.uniform(0.1, 0.8)
    return [*correct, (wrong, round(math.log(weight * (1 - q_pos) / q_pos / wrong), 2), 0)]


def draw(rng):
    optimizer = "adam" if rng.random() < 0.8 else "sgd"
    return {
        "classes": ",".join(":".join(map(str, each)) for each in _classes(rng)),
        "n": int(2 ** rng.integers(1, 14)),
        "gamma": float(rng.choice([0, 0.5, 1])),
        "std": int(rng.integers(2)),
        "optimizer": optimizer,
        "lr": float(rng.choice([0.003, 0.01, 0.03] if optimizer == "adam" else [0.03, 0.1, 0.3])),
        "steps": int(rng.choice([300, 1000])),
    }


def settings_of(row, seed=0):
    classes = [tuple(map(float, each.split(":"))) for each in row["classes"].split(",")]
    numbers = {key: float(row[key]) for key in ("n", "gamma", "lr", "steps")}
    std = bool(int(row["std"]))
    return Settings(policy=Policy.from_classes(classes), optimizer=row["optimizer"], std=std, seed=seed, **numbers)


def simulated(row):
    finals = [simulate(settings_of(row, seed)).final for seed in range(SEEDS)]
    for key in MEASURES:
        values = [getattr(final, key) for final in finals]
        row = row | {f"{key}_mean": round(np.mean(values), 4), f"{key}_sd": round(np.std(values, ddof=1), 4)}
    return row


def score(rows):
    counts = Counter()
    for row in rows:
        found = predict(settings_of(row))
        errors = np.array([abs(getattr(found.final, key) - float(row[f"{key}_mean"])) for key in MEASURES])
        sd = np.array([float(row[f"{key}_sd"]) for key in MEASURES])
        counts["runs"] += 1
        counts["close"] += bool(np.all(errors <= np.maximum(0.05, sd)))
        counts["not reliable"] += not found.reliable
        counts["reliable and far off"] += found.reliable and bool(np.any(errors > np.maximum(0.15, 2 * sd)))
    return counts


if __name__ == "__main__":
    count, seed = map(int, sys.argv[1:])
    rng = np.random.default_rng(seed)
    rows = [simulated(draw(rng)) for _ in range(count)]
    writer = csv.DictWriter(sys.stdout, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    print(dict(score(rows)), file=sys.stderr)
