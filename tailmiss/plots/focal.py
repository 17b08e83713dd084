"""What the focal weight does: the paper's figure 4, F4 and F5."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from tailmiss._support import methods
from tailmiss.numeric import domain, exact, weights
from tailmiss.plots import style
from tailmiss.plots.curves import Curves, drawn_sizes, symbol
from tailmiss.plots.plot import Plot, Row, column, one, several, split

_MUS = np.arange(1, 200) / 200
_MU_LABEL = r"success probability $\mu$"
_TITLES = {"grpo": "GRPO", "dr_grpo": "Dr. GRPO", "rloo": "RLOO", "maxrl": "MaxRL"}


def _title(method: str) -> str:
    return _TITLES.get(method, method.replace("$", r"\$"))


def _gammas(gamma: Any) -> list[float]:
    return [domain.as_float("gamma", value, least=0) for value in several("gamma", gamma)]


def gamma_label(gamma: float) -> str:
    return rf"$\gamma = {gamma:g}$"


@dataclass(frozen=True)
class Advantages(Plot):
    """g |A| under GRPO when a share mu of a large group is correct."""

    gamma: Any = (0, 0.5, 1)
    caption = "The size of the focal-weighted advantage of a correct (solid) and an incorrect (dashed) rollout."

    def _compute(self) -> list[Row]:
        return [
            {"gamma": gamma, "mu": float(mu), "correct": float(right), "incorrect": float(wrong)}
            for gamma in _gammas(self.gamma)
            for mu, right, wrong in zip(_MUS, *weights.large_group_advantages(_MUS, gamma), strict=True)
        ]

    def _draw(self, axes: Sequence[Axes]) -> None:
        ax = axes[0]
        for index, rows in split(self.rows, "gamma"):
            mu, look = column(rows, "mu"), {"markevery": (9, 20), **style.points(index)}
            ax.plot(mu, column(rows, "correct"), label=gamma_label(rows[0]["gamma"]), **look)
            ax.plot(mu, column(rows, "incorrect"), linestyle="--", **look)
        ax.set(xlim=(0, 1), ylim=(0, 1.5), xlabel=_MU_LABEL, ylabel=r"$g\,|A|$")
        ax.set_title("solid: a correct rollout; dashed: an incorrect one")


@dataclass(frozen=True)
class EffectiveWeight(Plot):
    """F4 against mu, one panel for each method."""

    n: Any = 8
    gamma: Any = (0, 0.5, 1)
    method: Any = weights.METHODS
    caption = "The factor by which the expected update multiplies the gradient of a prompt's success probability."
    panel_height = 1.7

    @property
    def panels(self) -> int:
        return len(list(split(self.rows, "method")))

    def _compute(self) -> list[Row]:
        n = exact.as_group_size(one("n", self.n))
        return [
            {"method": methods.name(method), "n": n, "gamma": gamma, "mu": float(mu), "weight": float(weight)}
            for method in several("method", self.method)
            for gamma in _gammas(self.gamma)
            for mu, weight in zip(_MUS[::2], weights.effective_weight(n, _MUS[::2], gamma, method=method), strict=True)
        ]

    def _draw(self, axes: Sequence[Axes]) -> None:
        for place, panel in split(self.rows, "method"):
            ax = axes[place]
            for index, rows in split(panel, "gamma"):
                label = gamma_label(rows[0]["gamma"])
                ax.plot(column(rows, "mu"), column(rows, "weight"), label=label, **style.line(index))
            ax.set(xlim=(0, 1), xlabel=_MU_LABEL, title=f"{_title(panel[0]['method'])}, $N = {panel[0]['n']}$")
            ax.set_ylim(min(0, 1.08 * column(panel, "weight").min()), 1.08 * column(panel, "weight").max() or 1)
        axes[0].set_ylabel(r"effective weight $w(\mu)$")


@dataclass(frozen=True)
class FocalTailMiss(Plot):
    """F5 against N, at one mu and one tau or rho."""

    mu: Any = 0.5
    rho: Any = None
    tau: Any = None
    n: Any = range(1, 257)
    gamma: Any = (0, 0.5, 1, 2)
    caption = "The mean focal weight of tail misses. gamma changes how hard they push, not how often they occur."

    def _compute(self) -> list[Row]:
        rare = {name: one(name, value) for name in ("rho", "tau") if (value := getattr(self, name)) is not None}
        first = Curves(one("mu", self.mu), n=1, **rare).rows[0]
        mu, tau = (domain.as_float(key, exact.as_probability(key, first[key])) for key in ("mu", "tau"))
        sizes = drawn_sizes(self.n, 256)
        return [
            {"mu": first["mu"], "tau": first["tau"], "gamma": gamma, "n": n, "weighted": float(value)}
            for gamma in _gammas(self.gamma)
            for n, value in zip(sizes, weights.focal_tail_miss(sizes, mu, tau, gamma), strict=True)
        ]

    def _draw(self, axes: Sequence[Axes]) -> None:
        ax = axes[0]
        for index, rows in split(self.rows, "gamma"):
            label = gamma_label(rows[0]["gamma"])
            ax.plot(column(rows, "n"), column(rows, "weighted"), label=label, **style.line(index))
        ax.set_title(", ".join(symbol(key, self.rows[0][key]) for key in ("mu", "tau")))
        ax.set(ylabel=r"$\mathrm{E}[g;\ \mathrm{tail\ miss}]$", ylim=(0, None))
        style.size_axis(ax)
