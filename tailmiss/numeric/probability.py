"""T1, T2 and T8 in float64, through the cancellation-free form T4."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from tailmiss.numeric import domain
from tailmiss.numeric.domain import Array, Floats, Real
from tailmiss.numeric.elementwise import in_blocks, one_by_one

_RANGES = {"n": domain.N_RANGE, "mu": domain.MU_RANGE, "tau": domain.TAU_RANGE}


def mixed(n: Floats, q: Floats) -> Floats:
    """1 - q^n - (1-q)^n for q <= 1/2: the chance that n draws show both outcomes."""
    result: Floats = np.log1p(-q)
    result *= n
    np.expm1(result, out=result)
    # q^64 is below 2^-63 of the result, so the cap changes nothing and avoids slow underflows.
    result += np.power(q, np.minimum(n, 64.0))
    np.subtract(0.0, result, out=result)
    result[n == 1] = 0.0
    return result


def log_mixed(n: Floats, q: Floats) -> Floats:
    """The log of `mixed`, which keeps its relative accuracy near 0."""
    pure = np.exp(n * np.log1p(-q)) + np.power(q, n)
    return np.where(pure < 0.5, np.log1p(-pure), np.log(mixed(n, q)))


def _split(mu: Floats, tau: Floats) -> tuple[Floats, Floats]:
    """log(1 - tau), and the smaller of the common and the wrong mass as a share of both."""
    q = np.minimum(mu - tau, 1.0 - mu)
    q /= 1.0 - tau + 1e-300  # The last term changes only tau = 1, where q would be 0/0.
    return np.log1p(-tau), q


def _active(n: Floats, mu: Floats) -> Floats:
    return mixed(n, np.minimum(mu, 1.0 - mu))


def miss_kernel(n: Floats, mu: Floats, tau: Floats) -> Floats:
    log_keep, q = _split(mu, tau)
    result = mixed(n, q)
    log_keep *= n
    result *= np.exp(log_keep, out=log_keep)
    return result


def _log_tail_miss(n: Floats, mu: Floats, tau: Floats) -> Floats:
    log_keep, q = _split(mu, tau)
    return n * log_keep + log_mixed(n, q)


def _complement(n: Floats, mu: Floats, tau: Floats) -> Floats:
    return 0.0 - np.expm1(_log_tail_miss(n, mu, tau))


def _given_active(n: Floats, mu: Floats, tau: Floats) -> Floats:
    log_keep, q = _split(mu, tau)
    # (1-tau)^n can be subnormal while the ratio is not, so it enters as two square roots.
    root = np.exp(0.5 * n * log_keep)
    return np.minimum(root * (mixed(n, q) / _active(n, mu)) * root, 1.0)


def _sizes_as_floats(n: Array) -> Array:
    """Rounding a huge integer n costs one unit of relative error, so it needs no exact route."""
    if n.dtype == object and all(type(size) is int and abs(size) < 2**1023 for size in n.flat):
        return n.astype(np.float64)
    return n


def _evaluate(kernel: Callable[..., Floats], precise_name: str, **arguments: object) -> Real:
    arrays = {name: domain.as_numbers(name, value, _RANGES[name]) for name, value in arguments.items()}
    arrays["n"] = _sizes_as_floats(arrays["n"])
    if any(array.dtype == object for array in arrays.values()):
        from tailmiss.numeric import precise

        function = getattr(precise, precise_name)
        exact = one_by_one(lambda *point: float(function(*point, digits=20)), **arrays)
        return domain.unwrap(exact.astype(np.float64))
    domain.broadcast_shape(**arrays)
    domain.check_integers("n", arrays["n"], domain.N_RANGE, least=1)
    domain.check_masses(arrays["mu"], arrays.get("tau"))
    return domain.unwrap(in_blocks(kernel, *arrays.values()))


def active_probability(n: ArrayLike, mu: ArrayLike) -> Real:
    """The chance that a group of n rollouts holds both a correct and an incorrect one (T1).

    Formula: 1 - mu^n - (1-mu)^n (F-GRPO paper). Domain: integer n >= 1 and 0 <= mu <= 1.
    Relative error at most 1e-12, underflow aside.

    >>> active_probability(8, 1e-18)
    8e-18
    """
    return _evaluate(_active, "active_probability", n=n, mu=mu)


def tail_miss(n: ArrayLike, mu: ArrayLike, tau: ArrayLike) -> Real:
    """The chance that a group is active and has no rollout in a rare correct subset of mass tau (T2).

    Formula: (1-tau)^n - (mu-tau)^n - (1-mu)^n (F-GRPO paper, Lemma 3.1). It is not divided by the
    chance of an active group. Domain: integer n >= 1 and 0 <= tau <= mu <= 1.
    Relative error at most 1e-12, underflow aside.

    >>> tail_miss([1, 2, 8], 0.5, 0.25).round(6).tolist()
    [0.0, 0.25, 0.096191]
    >>> tail_miss(8, 1e-18, 5e-19)
    4e-18
    """
    return _evaluate(miss_kernel, "tail_miss", n=n, mu=mu, tau=tau)


def log_tail_miss(n: ArrayLike, mu: ArrayLike, tau: ArrayLike) -> Real:
    """The natural log of `tail_miss`, finite where that underflows and -inf where it is exactly 0.

    Domain as for `tail_miss`. Relative error at most 1e-12, also next to 0, so `-expm1` of it gives
    1 - P to the same accuracy.

    >>> round(log_tail_miss(100_000, 0.5, 0.25), 3)
    -28768.207
    """
    return _evaluate(_log_tail_miss, "log_tail_miss", n=n, mu=mu, tau=tau)


def tail_miss_complement(n: ArrayLike, mu: ArrayLike, tau: ArrayLike) -> Real:
    """One minus `tail_miss`, with all its digits where that rounds to 1.

    >>> f"{tail_miss_complement(100, 0.5, 1e-30):.6g}"
    '1.01578e-28'
    """
    return _evaluate(_complement, "tail_miss_complement", n=n, mu=mu, tau=tau)


def tail_miss_given_active(n: ArrayLike, mu: ArrayLike, tau: ArrayLike) -> Real:
    """The share of active groups that miss the rare subset (T8): `tail_miss` over `active_probability`.

    It is 1 - tau/mu at n = 2 and falls from there. Domain as for `tail_miss`; NaN where no group can be
    active (n = 1, mu = 0 or mu = 1). Relative error at most 1e-12, underflow aside.

    >>> round(tail_miss_given_active(2, 0.5, 0.05), 12)
    0.9
    """
    return _evaluate(_given_active, "tail_miss_given_active", n=n, mu=mu, tau=tau)
