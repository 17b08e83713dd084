"""How often the 95% intervals hold the truth, by simulation: `python -m tools.coverage`."""

import numpy as np

from tailmiss import pass_at_k
from tailmiss.estimates.intervals import mean_over_prompts

POPULATIONS = {"U-shaped": (0.3, 0.4), "flat": (1, 1), "hard": (0.1, 3), "easy": (4, 0.2), "alike": (30, 30)}
CHANGES = {
    "none": lambda mu: mu,
    "better": np.sqrt,
    "sharper": lambda mu: mu**2 / (mu**2 + (1 - mu) ** 2),
}


def coverage(population, prompts, n, k, change, trials, seed=0):
    """For pass@k of the base, and for the difference. The truth is the mean over the population of prompts."""
    from scipy.stats import beta

    rng, grid = np.random.default_rng(seed), beta.ppf((np.arange(20_000) + 0.5) / 20_000, *POPULATIONS[population])
    truths = [np.mean(1 - (1 - mu) ** k) for mu in (grid, CHANGES[change](grid))]
    mu, table = rng.choice(grid, (trials, prompts)), pass_at_k(n, np.arange(n + 1), k)
    base, other = (table[rng.binomial(n, each)] for each in (mu, CHANGES[change](mu)))
    held = []
    for values, truth, difference in ((base, truths[0], False), (other - base, truths[1] - truths[0], True)):
        ends = np.array([mean_over_prompts(row, np.arange(prompts), difference=difference)[1:] for row in values])
        held.append(float(np.mean((ends[:, 0] <= truth) & (truth <= ends[:, 1]))))
    return held


if __name__ == "__main__":
    for prompts in (5, 10, 30, 100, 1000):
        cases = [
            (p, prompts, n, k, c) for p in POPULATIONS for n, k in ((1, 1), (16, 1), (16, 8), (16, 16)) for c in CHANGES
        ]
        found = np.array([coverage(*case, trials=2000) for case in cases])
        ends = (f"{column.min():.3f} | {column.mean():.3f}" for column in found.T)
        print(f"| {prompts} |", " | ".join(ends), f"| {cases[found[:, 1].argmin()]}", flush=True)
