"""The arbitrary-precision functions behind `tailmiss.precise`."""

from __future__ import annotations

import math

import mpmath

from tailmiss.numeric import certified, domain, exact, multiprecision
from tailmiss.numeric.exact import Exact, Partition
from tailmiss.numeric.multiprecision import Mpf


def _bits(digits: int) -> int:
    return math.ceil(domain.as_integer("digits", digits, least=1, most=exact.MAX_DIGITS) * math.log2(10)) + 24


def _export(value: Mpf, bits: int) -> Mpf:
    """An ordinary `mpmath.mpf` that keeps `bits` bits, whatever the global precision is."""
    with multiprecision.precision(bits):
        return mpmath.mp.make_mpf((+value)._mpf_)


def tail_miss(n: Exact, mu: Exact, tau: Exact, *, digits: int = 50) -> Mpf:
    """The tail-miss probability T2, with a relative error below 10^-digits.

    >>> mpmath.nstr(tail_miss(8, "2e-100000", "1e-100000"), 20)
    '8.0e-100000'
    """
    bits = _bits(digits)
    return _export(multiprecision.tail_miss(exact.as_group_size(n), Partition.of(mu, tau), bits), bits)


def log_tail_miss(n: Exact, mu: Exact, tau: Exact, *, digits: int = 50) -> Mpf:
    """The natural log of T2, with a relative error below 10^-digits; -inf where T2 is 0.

    >>> mpmath.nstr(log_tail_miss(10**6, "0.5", "1e-400"), 20)
    '-1.0e-394'
    """
    bits = _bits(digits)
    return _export(multiprecision.log_tail_miss(exact.as_group_size(n), Partition.of(mu, tau), bits), bits)


def tail_miss_complement(n: Exact, mu: Exact, tau: Exact, *, digits: int = 50) -> Mpf:
    """One minus T2, with a relative error below 10^-digits, for when T2 itself rounds to 1.

    >>> mpmath.nstr(tail_miss_complement(1329, "0.5", "1e-400"), 6)
    '1.33071e-397'
    """
    bits = _bits(digits)
    return _export(multiprecision.complement(exact.as_group_size(n), Partition.of(mu, tau), bits), bits)


def active_probability(n: Exact, mu: Exact, *, digits: int = 50) -> Mpf:
    """The chance of an active group, T1, with a relative error below 10^-digits.

    >>> mpmath.nstr(active_probability(3, "1/3"), 20)
    '0.66666666666666666667'
    """
    return tail_miss(n, mu, 0, digits=digits)


def tail_miss_given_active(n: Exact, mu: Exact, tau: Exact, *, digits: int = 50) -> Mpf:
    """T2 over T1 (T8), with a relative error below 10^-digits; NaN where no group can be active.

    >>> mpmath.nstr(tail_miss_given_active(2, "4e-500", "1e-500"), 20)
    '0.75'
    """
    bits, size, masses = _bits(digits), exact.as_group_size(n), Partition.of(mu, tau)
    with multiprecision.precision(bits + multiprecision.GUARD) as ctx:
        active = multiprecision.tail_miss(size, masses.without_rare(), bits)
        return _export(multiprecision.tail_miss(size, masses, bits) / active if active else ctx.nan, bits)


def peak_group_size(mu: Exact, tau: Exact) -> int:
    """The smallest group size at which T2 is largest, exactly (T5, T6).

    It is 1 where T2 is 0 for every n (tau = mu or mu = 1). Otherwise tau has to be positive.

    >>> peak_group_size("0.9", "1e-100000")
    2185413
    >>> peak_group_size("0.7", "1/3")  # an exact tie between 2 and 3
    2
    """
    return certified.peak(Partition.of(mu, tau))


def risk_zone(mu: Exact, tau: Exact, risk: Exact) -> tuple[int, int] | None:
    """The first and last group size with T2 > risk, exactly, or None if there is none. Needs 0 < risk < 1.

    >>> risk_zone("0.5", "0.05", "0.45")  # T2 equals 0.45 at n = 2, so 2 is outside
    (3, 15)
    """
    return certified.zone(Partition.of(mu, tau), exact.as_risk(risk))
