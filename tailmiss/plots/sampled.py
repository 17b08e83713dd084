"""Sampled groups over the closed forms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from tailmiss.montecarlo import check_expected_mass_shift, check_tail_miss
from tailmiss.numeric import domain, exact
from tailmiss.numeric.mean_shift import expected_mass_shift
from tailmiss.plots import style
from tailmiss.plots.curves import Curves, drawn_sizes, symbol
from tailmiss.plots.plot import Plot, Row, column, one, shade, split

_MISS = 0.05
_TERMS = {
    "direct_drift": "direct drift",
    "coupling": "coupling",
    "delta_unsampled_correct": "their sum: unsampled correct mass",
    "delta_correct": "all correct mass",
}


def _marked(sizes: Sequence[int]) -> set[int]:
    """The sizes that are sampled: all of a short list, and else the first in each octave."""
    if len(sizes) <= 32:
        return set(sizes)
    return set({size.bit_length(): size for size in reversed(sizes)}.values())


def _line_and_points(ax: Axes, rows: Sequence[Row], index: int, label: str, scale: Any = 1.0) -> None:
    n = column(rows, "n")
    exact, sampled, low, high = (scale * column(rows, key) for key in ("exact", "sampled", "low", "high"))
    ax.plot(n, exact, label=label, **style.line(index))
    ax.errorbar(n, sampled, [sampled - low, high - sampled], linestyle="", elinewidth=0.7, **style.points(index))


@dataclass(frozen=True)
class MonteCarlo(Plot):
    """T2 as lines, and the share of tail misses among sampled groups with 95% Clopper-Pearson intervals."""

    mu: Any = 0.3
    rho: Any = None
    tau: Any = None
    n: Any = range(1, 257)
    samples: int = 400
    seed: int = 0
    caption = "Lines are the closed form. Points are sampled groups, with 95% intervals."

    def _compute(self) -> list[Row]:
        marked, seed = _marked(drawn_sizes(self.n)), domain.as_integer("seed", self.seed, least=0)
        rows: list[Row] = []
        for point in Curves(one("mu", self.mu), self.rho, self.tau, self.n).rows:
            row: Row = {key: point[key] for key in ("mu", "tau", "rho", "n") if key in point}
            row |= {"exact": point["p"], "sampled": None, "low": None, "high": None}
            if point["n"] in marked:
                mu, tau = (exact.as_probability(key, point[key]) for key in ("mu", "tau"))
                own = (seed << 32) + len(rows)
                found = check_tail_miss(point["n"], mu, tau, samples=self.samples, seed=own, false_alarm=_MISS)  # type: ignore[arg-type]
                row |= {"sampled": found.estimate, "low": found.low, "high": found.high}
            rows.append(row)
        return rows

    def _draw(self, axes: Sequence[Axes]) -> None:
        ax, rare = axes[0], "rho" if self.tau is None else "tau"
        for index, rows in split(self.rows, rare):
            _line_and_points(ax, rows, index, symbol(rare, rows[0][rare]))
        ax.set_title(f"{symbol('mu', self.rows[0]['mu'])}; points: {self.samples:,} groups each, 95% intervals")
        ax.set_ylabel("tail-miss probability")
        style.size_axis(ax)


@dataclass(frozen=True)
class MassShiftTerms(Plot):
    """The exact means (R7) of the terms of Proposition 3.2, beside real softmax steps on sampled groups."""

    p: Any = (0.4, 0.1, 0.05, 0.05, 0.05, 0.3, 0.05)
    correct: Any = (True,) * 5 + (False,) * 2
    n: Any = range(1, 257)
    samples: int = 50_000
    seed: int = 0
    caption = (
        "The terms of Proposition 3.2. Lines are exact means; points are real softmax steps, with 95% intervals. "
        "In the shaded range, mean correct mass grows while mean unsampled correct mass shrinks."
    )
    panel_height = 2.0

    @property
    def panels(self) -> int:
        return 2

    def _compute(self) -> list[Row]:
        sizes, seed = drawn_sizes(self.n, 256), domain.as_integer("seed", self.seed, least=0)
        means, marked, rows = expected_mass_shift(self.p, self.correct, sizes), _marked(sizes), []
        for place, n in enumerate(sizes):
            measured: dict[str, Any] = dict.fromkeys(_TERMS, (None, None, None))
            if n in marked:
                found = check_expected_mass_shift(
                    self.p, self.correct, n, samples=self.samples, seed=(seed << 32) + place, false_alarm=_MISS / 2
                )
                measured = {term: (e.estimate, e.low, e.high) for term, e in found.items()}
                # Each interval has half the miss rate, so their sum is a 95% interval too.
                measured["delta_unsampled_correct"] = np.add(measured["direct_drift"], measured["coupling"]).tolist()
            opposed = bool(means.delta_unsampled_correct[place] < 0 < means.delta_correct[place])
            for term in _TERMS:
                row = {"term": term, "n": n, "exact": float(getattr(means, term)[place]), "opposed": opposed}
                rows.append(row | dict(zip(("sampled", "low", "high"), measured[term], strict=True)))
        return rows

    def _draw(self, axes: Sequence[Axes]) -> None:
        for index, rows in split(self.rows, "term"):
            term = rows[0]["term"]
            _line_and_points(axes[term == "delta_correct"], rows, index, _TERMS[term], column(rows, "n"))
        for ax in axes:
            label = "correct mass grows, unsampled shrinks" if ax is axes[-1] else None
            shade(ax, column(rows, "n"), column(rows, "opposed") > 0, label)
            ax.axhline(0, color="0.5", linewidth=0.5, zorder=1)
            ax.set_ylabel(r"mean change, in units of $\eta/N$")
            style.size_axis(ax)
