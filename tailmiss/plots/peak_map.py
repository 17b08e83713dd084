"""The exact peak over (mu, tau), and the error of its asymptote."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm

from tailmiss.errors import DomainError
from tailmiss.numeric import domain
from tailmiss.numeric.peak import asymptotic_peak, peak_group_size
from tailmiss.plots.plot import Plot, Row, column, several

_ERROR_LEVELS = (1, 3, 10, 30, 100)


def _axis(name: str, given: Any) -> domain.Floats:
    need = f"0 < {name} < 1"
    values = domain.as_floats(name, several(name, given, 500), need)
    domain.require((values > 0) & (values < 1), name, values, need)
    if (grid := np.unique(values)).size < 2:
        raise DomainError(f"the peak map needs at least two values of {name}")
    return grid


def _edges(centres: domain.Floats) -> domain.Floats:
    middles = (centres[1:] + centres[:-1]) / 2
    return np.concatenate([[2 * centres[0] - middles[0]], middles, [2 * centres[-1] - middles[-1]]])


@dataclass(frozen=True)
class PeakMap(Plot):
    """The peak (T6) on a grid, and how far the asymptote T7 is from it. Cells with tau >= mu stay empty."""

    mu: Any = tuple(step / 50 for step in range(1, 50))
    tau: Any = tuple(float(f"{10 ** (-step / 4):.3g}") for step in range(1, 37))
    caption = "The group size at which a tail miss is likeliest, and the relative error of its asymptote."
    panel_height = 2.2

    @property
    def panels(self) -> int:
        return 2

    def _compute(self) -> list[Row]:
        mu, tau = np.meshgrid(_axis("mu", self.mu), _axis("tau", self.tau), indexing="ij")
        if not (inside := tau < mu).any():
            raise DomainError("the peak map needs a tau below some mu")
        mu, tau = mu[inside], tau[inside]
        table = zip(*(a.tolist() for a in (mu, tau, peak_group_size(mu, tau), asymptotic_peak(mu, tau))), strict=True)
        return [{"mu": m, "tau": t, "n_peak": n, "asymptote": a, "relative_error": a / n - 1} for m, t, n, a in table]

    def _draw(self, axes: Sequence[Axes]) -> None:
        mus, taus = _axis("mu", self.mu), _axis("tau", self.tau)
        cells = np.searchsorted(taus, column(self.rows, "tau")), np.searchsorted(mus, column(self.rows, "mu"))
        peaks, colours = column(self.rows, "n_peak"), colormaps["cividis"]
        errors = 100 * np.abs(column(self.rows, "relative_error"))
        low, high = int(np.log2(peaks.min())), int(np.log2(peaks.max())) + 1
        stride = -((low - high) // 10)
        bands = 2.0 ** np.arange(low, high + stride, stride)
        layers = (
            (peaks, "peak group size", BoundaryNorm(bands, colours.N)),
            (errors, "error of the asymptote (%)", BoundaryNorm(_ERROR_LEVELS, colours.N, extend="both")),
        )
        extreme = mus[0] < 0.01 or mus[-1] > 0.99
        across = 1 / (1 + np.exp(-_edges(np.log(mus / (1 - mus))))) if extreme else _edges(mus).clip(0, 1)
        for ax, (values, label, norm) in zip(axes, layers, strict=True):
            grid = np.full((taus.size, mus.size), np.nan)
            grid[cells] = values
            mesh = ax.pcolormesh(across, 10 ** _edges(np.log10(taus)).clip(max=0), grid, norm=norm, cmap=colours)
            mesh.set_rasterized(True)
            ax.figure.colorbar(mesh, ax=ax, label=label, format="%g", ticks=norm.boundaries)
            ax.tick_params(which="minor", left=False)
            ax.tick_params(which="minor", bottom=False, labelbottom=False)
            ax.set(
                xscale="logit" if extreme else "linear",
                yscale="log",
                xlabel=r"correct mass $\mu$",
                ylabel=r"rare mass $\tau$",
            )
