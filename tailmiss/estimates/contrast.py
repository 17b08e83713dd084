"""The difference between two runs' pass@k as a curve over k, with the spreads that its intervals need."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tailmiss.estimates import draws, intervals
from tailmiss.estimates.groups import Groups
from tailmiss.estimates.intervals import Seeds, Z
from tailmiss.estimates.pairing import Pair
from tailmiss.numeric.domain import Array, Floats

Row = dict[str, Any]
_PROBES = 32
"""The curves are smooth, so the band's width is found at this many k on a linear scale and as many on a log scale."""
_TABLE_ENTRIES = 2**18


@dataclass(frozen=True)
class Level:
    """One run's pass@k at each k."""

    of_seeds: dict[Any, Floats]
    noise: Floats
    """The variance of their mean from the rollouts alone."""

    @cached_property
    def table(self) -> Floats:
        return np.array(list(self.of_seeds.values()))

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self.table.mean(axis=0))


@dataclass(frozen=True)
class Contrast:
    sizes: Sequence[int]
    base: Level
    other: Level
    variance: Floats
    """Of the difference, over prompts."""
    covariance: Floats
    """The same between the k that are probed."""

    @property
    def has_seeds(self) -> bool:
        return len(self.base.of_seeds) > 1 or len(self.other.of_seeds) > 1

    def rows(self) -> list[Row]:
        factor = intervals.band_factor(self.covariance)
        return [self._row(place, factor) for place in range(len(self.sizes))]

    def _row(self, place: int, band_factor: float) -> Row:
        base, other = float(self.base.mean[place]), float(self.other.mean[place])
        error = self.variance[place] ** 0.5
        radii = {
            "": Z * error,
            "band_": band_factor * error,
            "fixed_": Z * (self.base.noise[place] + self.other.noise[place]) ** 0.5,
        }
        if self.has_seeds:
            runs = [Seeds(level.table[:, place], level.noise[place]) for level in (self.base, self.other)]
            radii["seed_"] = intervals.radius_over_seeds(runs)
        ends = {}
        for kind, radius in radii.items():
            ends[f"{kind}low"] = max(-1.0, other - base - float(radius))
            ends[f"{kind}high"] = min(1.0, other - base + float(radius))
        return {
            "k": self.sizes[place],
            "base": base,
            "other": other,
            "difference": other - base,
            "low": ends["low"],
            "high": ends["high"],
            "verdict": _verdict(ends, ""),
            **ends,
            "band_verdict": _verdict(ends, "band_"),
            "fixed_verdict": _verdict(ends, "fixed_"),
        }


def _verdict(ends: dict[str, float], kind: str) -> str:
    """Where there are several seeds, their interval has to agree."""
    kinds = (kind, "seed_") if "seed_low" in ends else (kind,)
    if all(ends[f"{each}low"] > 0 for each in kinds):
        return "higher"
    return "lower" if all(ends[f"{each}high"] < 0 for each in kinds) else "cannot tell"


class _Run:
    """Gathers one run's `Level`, one k after another."""

    def __init__(self, groups: Groups, prompts: int) -> None:
        self._groups = groups
        codes, self._seed = np.unique(groups.seed_codes, return_inverse=True)
        self._seeds = [groups.seeds[code] for code in codes] if groups.seeds else [None]
        visit = self._seed * prompts + groups.prompt
        self._share = 1 / (np.bincount(visit)[visit] * codes.size)
        self._weights = self._share / prompts
        self._means: list[Array] = []
        self._noises: list[float] = []

    def scores(self, sizes: Sequence[int]) -> Iterator[Floats]:
        """For each k, each prompt's pass@k: its mean over a seed's groups, and then over the seeds."""
        n, c, cell = self._groups.cells()
        for block in np.array_split(np.array(sizes), min(len(sizes), len(sizes) * n.size // _TABLE_ENTRIES + 1)):
            passes = 0.0 - np.expm1(draws.log_avoid(n, c, block[:, None]))
            variances = draws.pass_variance(n, c, block[:, None])
            for k, of_cells, variance in zip(block.tolist(), passes, variances, strict=True):
                values = of_cells[cell]
                self._means.append(np.bincount(self._seed, values * self._weights) * len(self._seeds))
                self._noises.append(intervals.rollout_variance(variance[cell], self._weights, self._groups.n, k))
                yield np.bincount(self._groups.prompt, values * self._share).astype(np.float64)

    def level(self) -> Level:
        means = np.transpose(self._means).round(14)  # Or a sum of shares could exceed 1.
        return Level(dict(zip(self._seeds, means, strict=True)), np.array(self._noises))


def _probes(sizes: Sequence[int]) -> set[int]:
    wanted = [*np.geomspace(sizes[0], sizes[-1], _PROBES), *np.linspace(sizes[0], sizes[-1], _PROBES)]
    return set(np.searchsorted(sizes, np.round(wanted)).clip(max=len(sizes) - 1).tolist())


def contrast(pair: Pair, sizes: Sequence[int]) -> Contrast:
    """The sizes are in order."""
    base, other = (_Run(side, pair.prompts) for side in pair.sides)
    probes, variances, probed = _probes(sizes), [], []
    for place, (before, after) in enumerate(zip(base.scores(sizes), other.scores(sizes), strict=True)):
        differences = after - before
        variances.append(intervals.paired_variance(differences, intervals.largest_likely_change(before, after)))
        if place in probes:
            probed.append(differences - differences.mean())
    centred = np.array(probed)
    covariance = centred @ centred.T / (pair.prompts * (pair.prompts + 1))
    # The imaginary prompts move the same way at every k.
    imaginary = np.sqrt(np.maximum(np.array(variances)[sorted(probes)] - np.diag(covariance), 0))
    return Contrast(
        sizes, base.level(), other.level(), np.array(variances), covariance + np.outer(imaginary, imaginary)
    )


def _mean_level(levels: Sequence[Level]) -> Level:
    seeds = levels[0].of_seeds
    means = {seed: np.mean([level.of_seeds[seed] for level in levels], axis=0) for seed in seeds}
    return Level(means, np.sum([level.noise for level in levels], axis=0) / len(levels) ** 2)


def mean_of(parts: Sequence[Contrast], *, share_prompts: bool) -> Contrast:
    """The plain mean of parts with the same sizes and seeds. Errors average out only if their prompts differ."""
    divisor = len(parts) if share_prompts else len(parts) ** 2
    return Contrast(
        parts[0].sizes,
        _mean_level([part.base for part in parts]),
        _mean_level([part.other for part in parts]),
        np.sum([part.variance for part in parts], axis=0) / divisor,
        np.sum([part.covariance for part in parts], axis=0) / divisor,
    )
