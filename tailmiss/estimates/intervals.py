"""95% intervals over prompts."""

from __future__ import annotations

import numpy as np

from tailmiss.numeric.domain import Array, Floats

_Z = 1.959963984540054


def mean_over_prompts(values: Floats, prompt: Array, *, difference: bool = False) -> tuple[float, float, float]:
    """The mean of the groups' values, with an interval that takes prompts as the independent units.

    A plain normal interval collapses when few prompts differ. So, as Agresti and Coull do for a proportion, two
    imaginary prompts are added at each end of [0, 1]; for a difference, as Bonett and Price do, one at each end
    of [-1, 1].
    """
    codes = np.unique(prompt, return_inverse=True)[1]
    sums, weights = np.bincount(codes, values), np.bincount(codes).astype(np.float64)
    ends, usual = np.array([-1.0, 1.0] if difference else [0.0, 0.0, 1.0, 1.0]), weights @ weights / weights.sum()
    sums, weights = np.concatenate([sums, usual * ends]), np.concatenate([weights, np.full(ends.size, usual)])
    mean, centre = float(values.mean()), float(sums.sum() / weights.sum())
    radius = _Z * float(np.sqrt(np.sum((sums - centre * weights) ** 2) * sums.size / (sums.size - 1)) / weights.sum())
    return mean, max(float(ends[0]), min(centre - radius, mean)), min(1.0, max(centre + radius, mean))
