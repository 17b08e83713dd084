"""Curves for exact inputs: float64 wherever it holds the value, and arbitrary precision elsewhere."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from tailmiss.errors import DomainError
from tailmiss.numeric import domain, exact, multiprecision
from tailmiss.numeric.exact import Exact, Partition
from tailmiss.numeric.multiprecision import Mpf
from tailmiss.numeric.probability import log_mixed, mixed

_SMALLEST = 1e-300


@dataclass(frozen=True)
class Setting:
    """One curve's exact parameters. `rho` is set if it was given in place of tau."""

    mu: Fraction
    tau: Fraction
    rho: Fraction | None
    masses: Partition


def settings(mu: Sequence[Exact], tau: Sequence[Exact] | None, rho: Sequence[Exact] | None) -> list[Setting]:
    """Every mu with every tau, or with every rho."""
    if (tau is None) == (rho is None):
        raise DomainError("give either tau, the rare subset's mass, or rho, its share of mu")
    found = []
    for given in mu:
        correct = exact.as_probability("mu", given)
        for rare in tau or ():
            masses = Partition.of(given, rare)
            found.append(Setting(correct, exact.as_fraction("tau", rare, domain.TAU_RANGE), None, masses))
        for share in (exact.as_probability("rho", value) for value in rho or ()):
            found.append(Setting(correct, correct * share, share, Partition.of(correct, correct * share)))
    return found


def _in_float64(sizes: Sequence[int], masses: Partition) -> tuple[list[float], list[float]]:
    """P and 1 - P, or NaN where an input is beyond float64. Each mass is rounded once, after its subtraction."""
    with multiprecision.precision(80) as ctx:
        log_keep = float(multiprecision.log_ratio(ctx, masses.kept, masses.total))
    q = masses.small / masses.kept
    if q < _SMALLEST:
        return [math.nan] * len(sizes), [math.nan] * len(sizes)
    n = np.array([size if size.bit_length() < 64 else math.nan for size in sizes], dtype=np.float64)
    with np.errstate(all="ignore"):
        shares = np.full_like(n, q)
        p = np.exp(n * log_keep) * mixed(n, shares)
        complement = -np.expm1(n * log_keep + log_mixed(n, shares))
    # A log_keep that underflows is off by up to _SMALLEST, which n multiplies.
    complement[complement < n * _SMALLEST] = math.nan
    return p.tolist(), complement.tolist()


def values(sizes: Sequence[int], masses: Partition, digits: int | None = None) -> Iterator[tuple[Mpf, Mpf]]:
    """P and 1 - P at each size: to `digits` digits, or else to 1e-12 and as floats where they are normal ones."""
    bits = math.ceil((digits or 17) * math.log2(10)) + 24
    if not masses.small:
        yield from [(0.0, 1.0)] * len(sizes)
        return
    rough = ([math.nan] * len(sizes),) * 2 if digits else _in_float64(sizes, masses)
    for n, p, complement in zip(sizes, *rough, strict=True):
        yield (
            p if p > _SMALLEST else multiprecision.tail_miss(n, masses, bits),
            complement if complement > _SMALLEST else multiprecision.complement(n, masses, bits),
        )
