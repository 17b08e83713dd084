"""The F-GRPO paper's test (E6): keep the prompts, and draw a subset of each one's rollouts again and again.

The paper draws 50,000 times. Here the distribution that those draws approach is computed by convolution, so it needs
no seed and no more time for many prompts.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import numpy as np

from tailmiss.estimates.draws import hypergeometric

_GRID = 2**14


@np.errstate(under="ignore")
def subset_interval(terms: Iterable[tuple[int, int, float]], subset: int, k: int) -> tuple[float, float]:
    """The central 95% of the sum of weight times pass@k on `subset` of n rollouts, over terms (n, c, weight)."""
    remaining = subset - np.arange(subset)
    passes = 1 - np.concatenate([[1.0], np.cumprod(np.maximum(remaining - k, 0) / remaining)])
    parts, mean, variance = [], 0.0, 0.0
    for (n, c, weight), times in Counter(terms).items():
        counts, chances = hypergeometric(n, c, subset)
        centre = float(chances @ passes[counts])
        offsets, chances = (weight * (passes[counts] - centre))[chances > 1e-13], chances[chances > 1e-13]
        mean, variance = mean + times * weight * centre, variance + times * float(chances @ offsets**2)
        parts.append((offsets, chances, times))
    if variance < 1e-24:
        return mean, mean
    # The grid is circular. By Chebyshev's inequality under 0.4% lies beyond 16 deviations and could wrap around.
    spacing, spectrum = 32 * np.sqrt(variance) / _GRID, np.ones(_GRID // 2 + 1, dtype=complex)
    for offsets, chances, times in parts:
        if np.ptp(offsets) > 1e-6 * spacing:
            below, rest = np.divmod(offsets / spacing, 1)
            places = np.concatenate([below, below + 1]).astype(np.int64) % _GRID
            spectrum *= (
                np.fft.rfft(np.bincount(places, np.concatenate([chances * (1 - rest), chances * rest]), _GRID)) ** times
            )
    cumulative = np.cumsum(np.fft.fftshift(np.fft.irfft(spectrum)).clip(min=0))
    low, high = mean + spacing * (np.searchsorted(cumulative, [0.025, 0.975]) - _GRID // 2)
    return max(-1.0, float(low)), min(1.0, float(high))
