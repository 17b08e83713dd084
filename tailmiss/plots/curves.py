"""The tail-miss curve and its peak: the paper's figures 1a, 3 and 5."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from tailmiss.errors import LimitError
from tailmiss.numeric import certified, curve, decimals, exact
from tailmiss.numeric.multiprecision import precision
from tailmiss.plots import style
from tailmiss.plots.plot import Plot, Row, column, several, split

_MOST_POINTS = 512
_LARGEST_SIZE = 2**900


def drawn_sizes(n: Any, most: int = _MOST_POINTS) -> list[int]:
    """The group sizes in order. A long list is thinned to points that are even on a log axis."""
    if not (isinstance(n, range) and n and n.step > 0 and n.start > 0):
        n = sorted({exact.as_group_size(size) for size in several("n", n, 10**7)})
    if n[-1] > _LARGEST_SIZE:
        raise LimitError("n is too large to plot: the limit is 2^900")
    count = (n[-1] - n[0]) // n.step + 1 if isinstance(n, range) else len(n)
    if count <= most:
        return list(n)
    return [n[i] for i in sorted({min(int(i), count) - 1 for i in np.geomspace(1, float(count), most)} | {count - 1})]


def symbol(name: str, text: str) -> str:
    """A legend entry such as mu = 0.3, from an exact number's text."""
    digits = 4 if "/" in text else 12
    return rf"$\{name} = {decimals.as_math(decimals.brief(exact.as_probability(name, text), digits))}$"


def _as_typed(name: str, values: Any, most: int = style.MAX_LINES) -> tuple[Any, ...] | None:
    """A float stands for its shortest decimal here, so that the labels and the CSV show what was typed."""
    if values is None:
        return None
    return tuple(repr(float(v)) if isinstance(v, float) else v for v in several(name, values, most))


@dataclass(frozen=True)
class Curves(Plot):
    """T2 against N for each mu, and each tau or else each rho. Stars mark the exact peaks."""

    mu: Any = 0.3
    rho: Any = None
    tau: Any = None
    n: Any = range(1, 129)
    caption = "The tail-miss probability against the group size. Stars mark the exact peaks."

    def _compute(self) -> list[Row]:
        sizes, rows = drawn_sizes(self.n), []
        mus = _as_typed("mu", self.mu, 12) or ()
        for setting in curve.settings(mus, _as_typed("tau", self.tau), _as_typed("rho", self.rho)):
            masses = setting.masses
            # A peak beyond the sizes drawn gets no star, and a vast one is slow to find.
            peak = certified.peak(masses) if masses.rare and masses.small << 1000 > masses.kept else 0
            shown = sorted({*sizes, peak}) if sizes[0] <= peak <= sizes[-1] else sizes
            given = {"mu": setting.mu, "tau": setting.tau, "rho": setting.rho}
            fixed = {key: decimals.exactly(value) for key, value in given.items() if isinstance(value, Fraction)}
            for size, (p, _) in zip(shown, curve.values(shown, masses), strict=True):
                with precision(64) as ctx:
                    log10 = float(ctx.log10(p)) if p else -math.inf
                value = p if isinstance(p, float) else decimals.rounded(p, 17)
                rows.append({**fixed, "n": size, "p": value, "log10_p": log10, "is_peak": size == peak})
        return rows

    @property
    def panels(self) -> int:
        """One for each mu, unless each has a single curve."""
        mus, curves = (len(list(split(self.rows, *keys))) for keys in (["mu"], ["mu", "tau"]))
        return 1 if mus == curves <= style.MAX_LINES else mus

    def _draw(self, axes: Sequence[Axes]) -> None:
        rare = "rho" if self.tau is None else "tau"
        top = column(self.rows, "log10_p").max()
        key = "log10_p" if -math.inf < top < -100 else "p"
        fixed = "mu" if len(axes) > 1 or len(list(split(self.rows, "mu"))) == 1 else rare
        varied = rare if fixed == "mu" else "mu"
        for place, panel in split(self.rows, fixed):
            ax = axes[place]
            for index, rows in split(panel, varied):
                look, peak = style.line(index), [row for row in rows if row["is_peak"]]
                label = symbol(varied, rows[0][varied])
                ax.plot(column(rows, "n"), column(rows, key), label=label, marker="." * (len(rows) < 20), **look)
                if peak:
                    ax.plot(column(peak, "n"), column(peak, key), "*", color=look["color"], markersize=6, clip_on=False)
            ax.set_title(symbol(fixed, panel[0][fixed]))
            style.size_axis(ax)
            if key == "p":
                ax.set_ylim(0, 1.03 if top > -0.3 or top == -math.inf else 1.08 * 10**top)
        axes[0].set_ylabel("tail-miss probability" if key == "p" else r"$\log_{10}$ tail-miss probability")
