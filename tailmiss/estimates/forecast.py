"""The active share and the tail miss beyond the logged group size, from a beta-binomial fit.

These are forecasts, not measurements. Each group keeps its logged rollouts, and the fit says what more would bring.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tailmiss.estimates import draws
from tailmiss.estimates.groups import Groups
from tailmiss.numeric.domain import Array, Floats

_REFITS = 200
_LOG_RANGE = (-14.0, 14.0)
_MOST_CELLS = 512
"""A refit reads at most so many pairs of n and c, and renews the forecasts of as many."""
_NODES, _NODE_SPACING = np.linspace(-3.6, 3.6, 73, retstep=True)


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


def _refit(n: Array, c: Array, weights: Floats, start: Floats, rng: np.random.Generator) -> Floats:
    """Of very many cells a sample is fitted, which can only widen the interval."""
    if n.size <= _MOST_CELLS:
        return _fit(n, c, weights, start)
    chosen = rng.choice(n.size, _MOST_CELLS, p=weights / weights.sum())
    return _fit(n[chosen], c[chosen], np.ones(_MOST_CELLS), start)


def _active(n: Array, c: Array, a: float, b: float, size: int) -> Floats:
    """A mixed group stays mixed as it grows. The fit gives only the chance that more rollouts break a pure one."""
    from scipy.special import betaln

    same, other = np.where(c == 0, b, a) + n, np.where(c == 0, a, b)
    stays = np.exp(betaln(same + size - n, other) - betaln(same, other)) * ((c == 0) | (c == n))
    return np.asarray(1 - stays)


def _missed(n: Array, c: Array, a: float, b: float, size: int, rhos: Floats) -> Floats:
    """The tail miss of each group once it has grown, averaged over its mu by quadrature in the logit."""
    from scipy.special import betaln

    n, c = n[:, None], c[:, None]
    hits, misses = a + c, b + n - c
    # The integrand has one more factor of mu in an all-wrong group, and of 1 - mu in an all-right one.
    left, right = hits + (c == 0), misses + (c == n)
    width = np.sqrt(1 / left + 1 / right)
    logit = np.log(left / right) + width * np.sinh(_NODES)
    log_mu, log_rest = -np.logaddexp(0, -logit), -np.logaddexp(0, logit)
    density = np.exp(hits * log_mu + misses * log_rest - betaln(hits, misses))
    weights = density * width * np.cosh(_NODES) * _NODE_SPACING
    more, mu = size - n, np.exp(log_mu)
    all_wrong, all_right = (c == 0) * np.exp(more * log_rest), (c == n) * np.exp(more * log_mu)
    chances = ((1 - rho) ** c * (1 - rho * mu) ** more - all_wrong - (1 - rho) ** size * all_right for rho in rhos)
    return np.array([np.sum(weights * chance, axis=1) for chance in chances]).reshape(rhos.size, n.size)


def _of_cells(n: Array, c: Array, logs: Floats, sizes: Sequence[int], rhos: Floats) -> Floats:
    """By size, rho and cell. A group that already has the size is measured."""
    a, b = np.exp(logs)
    found = np.zeros((len(sizes), rhos.size, n.size))
    is_rare = rhos > 0
    for size, of_size in zip(sizes, found, strict=True):
        small = n < size
        of_size[:, ~small] = draws.tail_miss(n[~small], c[~small], size, rhos.tolist())
        of_size[np.ix_(~is_rare, small)] = _active(n[small], c[small], a, b, size)
        if is_rare.any():
            of_size[np.ix_(is_rare, small)] = _missed(n[small], c[small], a, b, size, rhos[is_rare])
    return found.clip(0, 1)


@np.errstate(under="ignore")
def forecast(groups: Groups, sizes: Sequence[int], rhos: Sequence[float], seed: int) -> Floats:
    """The tail miss and its 95% interval by size and rho; rho = 0 gives the active share.

    The interval holds if the model does. It comes from refits with random weights on the prompts. One imaginary mixed
    group and two pure ones take part, so that a log without one of those kinds does not give an interval of width 0.
    """
    n, c, cell = groups.cells()
    weights, shares = np.bincount(cell).astype(np.float64), np.array(rhos, dtype=np.float64)
    best = _fit(n, c, weights, np.zeros(2))
    top = groups.logged_size
    n, c = np.append(n, [top] * 3), np.append(c, [0, top // 2, top])
    blocks = np.array_split(np.arange(n.size), n.size // 4096 + 1)
    values = np.concatenate([_of_cells(n[block], c[block], best, sizes, shares) for block in blocks], axis=-1)
    forecasts = values[..., :-3] @ weights / weights.sum()
    # The fit matters most where the log says least: in groups with few correct, or few wrong, rollouts.
    renewed = np.argsort(np.minimum(c, n - c), kind="stable")[:_MOST_CELLS]
    # Prompts take their random weights in the order of their names, so that the order of rows changes nothing.
    names = [f"{name} {text}" for name, text in zip(groups.ids, groups.texts, strict=True)]
    place = np.argsort(np.argsort(names))[groups.prompt]
    rng, refits = np.random.default_rng(seed), []
    for _ in range(_REFITS):
        drawn: Array = np.bincount(cell, rng.exponential(size=len(groups.ids))[place])
        drawn = np.append(drawn, rng.gamma(0.5, size=3))
        logs = _refit(n, c, drawn, best.clip(-3, 3), rng)
        values[..., renewed] = _of_cells(n[renewed], c[renewed], logs, sizes, shares)
        refits.append(values @ drawn / drawn.sum())
    low, high = np.quantile(refits, [0.025, 0.975], axis=0)
    return np.stack([forecasts, np.minimum(low, forecasts), np.maximum(high, forecasts)], axis=-1).clip(0, 1)
