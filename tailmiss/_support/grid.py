"""What the simulation's sweeps and the maze's have in common: runs that differ in n, gamma and seed alone."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tailmiss.errors import DomainError, InputError, LimitError
from tailmiss.numeric import domain

Fields = dict[str, Any]
AXES = ("n", "gamma", "seed")


def points(presets: Mapping[str, Fields], preset: str, changes: Fields, most: int) -> list[Fields]:
    """Each run's fields, in the order of n, gamma and seed. A change that is None leaves the preset's value."""
    if "seed" in changes:
        raise DomainError(f"a grid has several seeds: write seeds=[{changes['seed']}]")
    if preset not in presets:
        raise domain.invalid("preset", preset, f"one of {', '.join(presets)}")
    common = presets[preset] | {key: value for key, value in changes.items() if value is not None}
    n, gamma, seeds = (common.pop(key, None) for key in ("n", "gamma", "seeds"))
    if not isinstance(seeds, Iterable):
        seeds = range(domain.as_integer("seeds", seeds, least=1, most=most))
    axes = [list(value) if isinstance(value, Iterable) else [value] for value in (n, gamma, seeds)]
    if not (count := len(axes[0]) * len(axes[1]) * len(axes[2])):
        raise DomainError("n, gamma and seeds each need at least one value")
    if count > most:
        raise LimitError(f"these lists make {count:,} runs, and the limit is {most:,}")
    return [common | dict(zip(AXES, point, strict=True)) for point in itertools.product(*axes)]


def shared(runs: Sequence[Fields]) -> Fields:
    """The fields other than the axes, on which all runs have to agree."""
    common = {key: value for key, value in runs[0].items() if key not in AXES}
    if mixed := [key for key in common if any(run[key] != common[key] for run in runs)]:
        raise InputError(f"the runs differ in {', '.join(mixed)}, so they are not one sweep: give each its own folder")
    return common
