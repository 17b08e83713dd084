"""Unbiased estimates from drawing without replacement out of a group's logged rollouts (E1 to E4)."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from tailmiss.numeric import domain
from tailmiss.numeric.domain import Array, Floats, Real

_MAX_ROLLOUTS = 10**10


def _log_avoid(n: float, marked: float, k: float) -> float:
    """log C(n - marked, k)/C(n, k), which is symmetric in `marked` and k. Below -800 it is -inf."""
    few, many = sorted((marked, k))
    if few + many > n or few * many > 800 * n:
        return -math.inf
    rest = n - np.arange(few)
    return float(np.where(2 * many < rest, np.log1p(-many / rest), np.log((rest - many) / rest)).sum())


def log_avoid(n: ArrayLike, marked: ArrayLike, k: ArrayLike) -> Floats:
    """The log of the chance that k draws from n take none of the marked ones. Each distinct triple is done once."""
    arrays = np.broadcast_arrays(n, marked, k)
    triples, known = zip(*(array.ravel().tolist() for array in arrays), strict=True), dict[tuple[float, ...], float]()
    found = [known[triple] if triple in known else known.setdefault(triple, _log_avoid(*triple)) for triple in triples]
    return np.reshape(np.array(found, dtype=np.float64), arrays[0].shape)


def _checked(n: ArrayLike, c: ArrayLike, k: ArrayLike) -> tuple[Floats, Floats, Floats]:
    needs = {
        "n": f"an integer from 1 to {_MAX_ROLLOUTS:,}",
        "c": "an integer 0 <= c <= n",
        "k": "an integer 1 <= k <= n, since no unbiased estimate exists beyond n",
    }
    arrays = {name: domain.as_floats(name, value, needs[name]) for name, value in zip(needs, (n, c, k), strict=True)}
    domain.broadcast_shape(**arrays)
    for name, array in arrays.items():
        domain.check_integers(name, array, needs[name], least=int(name != "c"))
        domain.require(array <= _MAX_ROLLOUTS, name, array, needs[name])
        domain.require(array <= arrays["n"], name, array.astype(np.int64), needs[name])
    return arrays["n"], arrays["c"], arrays["k"]


def pass_at_k(n: ArrayLike, c: ArrayLike, k: ArrayLike) -> Real:
    """The unbiased estimate of the chance that k rollouts include a correct one, from c correct of n (E1).

    Formula: 1 - C(n-c, k)/C(n, k). Domain: integers 0 <= c <= n and 1 <= k <= n. Relative error at most 1e-12.

    >>> pass_at_k(8, 1, 8), pass_at_k(2048, 1, 1024)
    (1.0, 0.5)
    """
    return domain.unwrap(np.asarray(0.0 - np.expm1(log_avoid(*_checked(n, c, k)))))


@np.errstate(under="ignore")
def pass_all_k(n: ArrayLike, c: ArrayLike, k: ArrayLike) -> Real:
    """pass^k: the unbiased estimate of the chance that all of k rollouts are correct (E1).

    Formula: C(c, k)/C(n, k). Domain and accuracy as for `pass_at_k`.

    >>> round(pass_all_k(4, 3, 2), 12)
    0.5
    """
    sizes, hits, draws = _checked(n, c, k)
    return domain.unwrap(np.asarray(np.exp(log_avoid(sizes, sizes - hits, draws))))


def hypergeometric(n: int, c: int, size: int) -> tuple[Array, Floats]:
    """The possible numbers of correct rollouts among `size` of the n, and their probabilities (E2)."""
    counts = np.arange(max(0, size - (n - c)), min(c, size) + 1)
    x = counts[:-1].astype(np.float64)
    logs = np.concatenate([[0.0], np.cumsum(np.log((c - x) * (size - x) / ((x + 1) * (n - c - size + x + 1))))])
    with np.errstate(under="ignore"):
        weights = np.exp(logs - logs.max())
    return counts, weights / weights.sum()


@np.errstate(under="ignore")
def unsampled_correct_mass(n: int, modes: tuple[int, ...], size: int) -> float:
    """E4: the mean of Q_upos times the indicator of an active group of `size` < n, given each solution's count.

    One rollout is held out, and it counts if it is correct and a group from the others is active without its solution.
    """
    t, c = np.array(modes), sum(modes)
    missed, all_right, all_wrong = (np.exp(log_avoid(n - 1, marked, size)) for marked in (t - 1, n - c + t - 1, c - 1))
    return max(0.0, float(np.sum(t / n * (missed - all_right - all_wrong)))) if modes and size > 1 else 0.0
