"""The peak and the risk zone over arrays. Float64 settles what it can prove, and the exact route the rest."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from tailmiss.numeric import domain
from tailmiss.numeric.domain import Array, Floats, Real
from tailmiss.numeric.elementwise import in_blocks, one_by_one

_MARGIN = 2.0**-47
"""64 rounding units: over twice what the few operations below lose, with logs that are off by 4 ulp."""
_UNSETTLED = 0.0


def _settled_peak(mu: Floats, tau: Floats) -> Floats:
    """T6: k = ceil(x0), plus 1 if P(k+1) > P(k). `_UNSETTLED` where either is too close to call."""
    common, wrong = mu - tau, 1.0 - mu
    small, large = np.minimum(common, wrong), np.maximum(common, wrong)
    odds = small / large
    rate = np.log1p(odds)
    x0 = np.log1p(small / tau) / rate
    k = np.ceil(x0)
    # By T5 the curve still rises at k when x0 + push > k. Exponents below -700 cannot decide that unless
    # the rate is so small that the margin exceeds 1 anyway.
    exponent = np.maximum(k * np.log(odds), -700.0)
    push = np.log1p((large + tau) / (small + tau) * np.exp(exponent)) / rate
    room = k - x0
    margin = _MARGIN * (x0 + 1.0)
    settled = (room > margin) & (1.0 - room > margin)
    settled &= np.abs(push - room) > margin + _MARGIN * push * (k - exponent)
    return np.where(settled, k + (push > room), np.where(small == 0, 1.0, _UNSETTLED))


def _narrow(peaks: Array) -> Array:
    return peaks.astype(np.int64) if not peaks.size or peaks.max() < 2**63 else peaks


def _masses(mu: ArrayLike, tau: ArrayLike) -> tuple[Array, Array]:
    return domain.as_numbers("mu", mu, domain.MU_RANGE), domain.as_numbers("tau", tau, domain.TAU_RANGE)


def peak_group_size(mu: ArrayLike, tau: ArrayLike) -> Real:
    """The smallest group size at which `tail_miss` is largest, exactly (T5, T6).

    With s, l the smaller and larger of mu - tau and 1 - mu, it is the ceiling of
    log1p(s/tau) / log1p(s/l), or one more. Domain: 0 < tau <= mu <= 1. Where the curve is 0 throughout
    (tau = mu or mu = 1) the peak is 1, at tau = 0 too.

    Scalars give an `int`. Arrays give int64, or an object array of `int` if a peak exceeds int64.

    >>> peak_group_size(0.5, [0.05, 0.005]).tolist()
    [5, 8]
    >>> peak_group_size(0.4375, 0.15625)  # an exact tie between 3 and 4
    3
    """
    mus, taus = _masses(mu, tau)
    if object in (mus.dtype, taus.dtype):
        from tailmiss.numeric import precise

        return domain.unwrap(_narrow(one_by_one(precise.peak_group_size, mu=mus, tau=taus)))
    domain.broadcast_shape(mu=mus, tau=taus)
    domain.check_masses(mus, taus)
    if not taus.all():
        domain.require((taus > 0) | (mus == 0) | (mus == 1), "tau", taus, domain.PEAK_RANGE)
    peaks: Array = in_blocks(_settled_peak, mus, taus).astype(np.int64)
    unsettled = peaks == _UNSETTLED
    if unsettled.any():
        from tailmiss.numeric import precise

        mus, taus = np.broadcast_arrays(mus, taus)
        exact = _narrow(one_by_one(precise.peak_group_size, mu=mus[unsettled], tau=taus[unsettled]))
        peaks = peaks.astype(exact.dtype, copy=False)
        peaks[unsettled] = exact
    return domain.unwrap(peaks)


def risk_zone(mu: ArrayLike, tau: ArrayLike, risk: ArrayLike) -> Real:
    """The first and last group size at which `tail_miss` exceeds `risk`, exactly, or None.

    The curve is unimodal (T5), so every size between the two exceeds it too. Domain: that of
    `peak_group_size`, and 0 < risk < 1. Floats count as their binary values. Arrays give an object array
    of pairs and None.

    >>> risk_zone(0.5, 0.05, 0.5)
    (3, 13)
    >>> risk_zone(0.5, 0.05, 0.9) is None
    True
    """
    from tailmiss.numeric import precise

    mus, taus = _masses(mu, tau)
    risks = domain.as_numbers("risk", risk, domain.RISK_RANGE)
    return domain.unwrap(one_by_one(precise.risk_zone, mu=mus, tau=taus, risk=risks))


def asymptotic_peak(mu: ArrayLike, tau: ArrayLike) -> Real:
    """The peak's asymptote as tau tends to 0 at fixed mu (T7): log(k/tau)/k with k = -log max(mu, 1-mu).

    Domain: 0 < tau < mu < 1. This is an approximation, and not a uniform one: it is 10% low at mu = 1e-6,
    tau = 1e-7. The formula itself has an absolute error below 1e-12 (|result| + 1/k).

    >>> round(asymptotic_peak(0.5, 1e-9), 2), peak_group_size(0.5, 1e-9)
    (29.37, 30)
    """
    mus, taus = domain.as_floats("mu", mu, "0 < mu < 1"), domain.as_floats("tau", tau, "0 < tau < mu")
    domain.broadcast_shape(mu=mus, tau=taus)
    domain.require((mus > 0) & (mus < 1), "mu", mus, "0 < mu < 1")
    domain.require((taus > 0) & (taus < mus), "tau", taus, "0 < tau < mu")

    def kernel(mu: Floats, tau: Floats) -> Floats:
        k = -np.log1p(-np.minimum(mu, 1.0 - mu))
        result: Floats = (np.log(k) - np.log(tau)) / k
        return result

    return domain.unwrap(in_blocks(kernel, mus, taus))
