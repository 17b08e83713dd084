"""The active share beyond the logged group size, from a beta-binomial fit (E5). It is a forecast, not a measurement."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tailmiss.estimates.draws import pass_all_k, pass_at_k
from tailmiss.estimates.groups import Groups
from tailmiss.numeric.domain import Array, Floats

_REFITS = 200
_LOG_RANGE = (-14.0, 14.0)


def _fit(n: Array, c: Array, weights: Floats, start: Floats) -> Floats:
    """The logs of the Beta distribution's two parameters, by maximum likelihood."""
    from scipy.optimize import minimize
    from scipy.special import betaln, digamma

    shares = weights / weights.sum()

    def loss(logs: Floats) -> tuple[float, Floats]:
        a, b = np.exp(logs)
        both = digamma(a + b) - digamma(a + b + n)
        slopes = [a * (digamma(a + c) - digamma(a) + both), b * (digamma(b + n - c) - digamma(b) + both)]
        return float(betaln(a, b) - shares @ betaln(a + c, b + n - c)), -(np.array(slopes) @ shares)

    return np.asarray(minimize(loss, start, jac=True, bounds=[_LOG_RANGE] * 2, tol=1e-11).x)


def _active(n: Array, c: Array, weights: Floats, logs: Floats, sizes: Sequence[int]) -> Floats:
    """A mixed group stays mixed as it grows. The fit gives only the chance that more rollouts break a pure one."""
    from scipy.special import betaln

    a, b = np.exp(logs)
    more = np.maximum(np.array(sizes)[:, None] - n, 0)
    same, other = np.where(c == 0, b, a) + n, np.where(c == 0, a, b)
    stays = np.exp(betaln(same + more, other) - betaln(same, other)) * ((c == 0) | (c == n))
    for row, size in enumerate(sizes):
        if (large := n > size).any():
            stays[row, large] = 1 - pass_at_k(n[large], c[large], size) + pass_all_k(n[large], c[large], size)
    result: Floats = np.clip(1 - stays @ weights / weights.sum(), 0, 1)
    return result


@np.errstate(under="ignore")
def forecast_active(groups: Groups, sizes: Sequence[int], seed: int) -> list[tuple[float, float, float]]:
    """The forecast and a 95% interval for each size. The interval holds if the model does.

    It comes from refits with random weights on the prompts. One imaginary mixed group and two pure ones take part,
    so that a log without one of those kinds does not give an interval of width 0.
    """
    n, c, cell = groups.cells()
    weights, rng, top = np.bincount(cell).astype(np.float64), np.random.default_rng(seed), groups.logged_size
    best = _fit(n, c, weights, np.zeros(2))
    forecasts, refits = _active(n, c, weights, best, sizes), []
    n, c = np.append(n, [top] * 3), np.append(c, [0, top // 2, top])
    # Prompts take their random weights in the order of their names, so that the order of rows changes nothing.
    names = [f"{name} {text}" for name, text in zip(groups.ids, groups.texts, strict=True)]
    place = np.argsort(np.argsort(names))[groups.prompt]
    for _ in range(_REFITS):
        drawn: Array = np.bincount(cell, rng.exponential(size=len(groups.ids))[place])
        drawn = np.append(drawn, rng.gamma(0.5, size=3))
        refits.append(_active(n, c, drawn, _fit(n, c, drawn, best.clip(-3, 3)), sizes))
    ends = np.quantile(refits, [0.025, 0.975], axis=0)
    return list(
        zip(
            forecasts.tolist(),
            np.minimum(ends[0], forecasts).tolist(),
            np.maximum(ends[1], forecasts).tolist(),
            strict=True,
        )
    )
