"""The categorical simulation: the paper's figure 2."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from matplotlib.axes import Axes

from tailmiss.errors import InputError
from tailmiss.numeric.probability import tail_miss
from tailmiss.plots import style
from tailmiss.plots.focal import gamma_label
from tailmiss.plots.plot import Plot, Row, band, column, several, shade, split
from tailmiss.simulation import load_runs, summary

_LABELS = {
    "q_pos": r"correct mass $Q_\mathrm{pos}$",
    "m_ret": r"retained mass $M_\mathrm{ret}$",
    "entropy": "entropy (nats)",
}


@dataclass(frozen=True)
class SimulationSweep(Plot):
    """The shipped sweep for an objective, or the runs saved in the folder `source`."""

    objective: str | None = None
    source: str | PathLike[str] | None = None
    caption = (
        "The categorical simulation. Lines are means over seeds and bands their range. In the shaded zone the mean "
        "retained mass at the least gamma ends below 1/2. The last panel lays over it the tail-miss probability of "
        "the median correct action at step 0."
    )
    panel_height = 1.7
    most_columns = 3

    def _summary(self) -> summary.Summary:
        if self.source is None:
            return summary.shipped(self.objective or "logprob")
        if not (runs := [run for run in load_runs(self.source) if self.objective in (None, run.settings.objective)]):
            raise InputError(f"{str(self.source)!r} holds no run with the objective {self.objective}")
        return summary.summarise(runs)

    def _compute(self) -> list[Row]:
        found = self._summary()
        rows, last = found["rows"], found["settings"]["steps"]
        least = min(several("gamma", sorted({row["gamma"] for row in rows})))
        zone = {row["n"] for row in rows if (row["gamma"], row["step"]) == (least, last) and row["m_ret"] < 0.5}
        return [
            row | {"in_zone": row["n"] in zone, "tail_miss": tail_miss(row["n"], found["mu"], found["tau"])}
            for row in rows
        ]

    @property
    def panels(self) -> int:
        """The course over steps is shown if it was recorded."""
        return 6 if len(list(split(self.rows, "step"))) > 1 else 3

    def _draw(self, axes: Sequence[Axes]) -> None:
        last = column(self.rows, "step").max()
        dashes = {rows[0]["gamma"]: style.line(index)["linestyle"] for index, rows in split(self.rows, "gamma")}
        traced = sorted({row["n"] for row in self.rows if row["step"] < last})
        for ax, key in zip(axes[:-3], summary.MEASURES, strict=False):
            for _, rows in split([row for row in self.rows if row["n"] in traced], "gamma", "n"):
                n, gamma = rows[0]["n"], rows[0]["gamma"]
                look = style.points(traced.index(n)) | {"linestyle": dashes[gamma], "markevery": 0.25}
                band(ax, rows, "step", key, label=f"$N$ = {n:,}" if gamma == min(dashes) else None, **look)
            ax.set(xlabel="step", ylabel=_LABELS[key])
        final = [row for row in self.rows if row["step"] == last]
        for ax, key in zip(axes[-3:-1], summary.MEASURES, strict=False):
            for _, rows in split(final, "gamma"):
                gamma = rows[0]["gamma"]
                look = {"color": "0.25", "linestyle": dashes[gamma], "marker": "." * (len(rows) < 4)}
                band(ax, rows, "n", key, label=gamma_label(gamma), **look)
            ax.set_ylabel(f"final {_LABELS[key]}")
        _, rows = next(split(final, "gamma"))
        n, lost = column(rows, "n"), 1 - column(rows, "m_ret")
        axes[-1].plot(n, lost, ".-", color="0.25", label=r"$1 - M_\mathrm{ret}$, measured", markersize=4)
        formula: dict[str, Any] = {"color": style.COLOURS[4], "linestyle": style.line(3)["linestyle"]}
        axes[-1].plot(n, column(rows, "tail_miss"), label="tail-miss probability", **formula)
        axes[-1].set_ylabel("lost mass and tail miss")
        for ax in axes[-3:]:
            shade(ax, n, column(rows, "in_zone") > 0, r"$M_\mathrm{ret} < 1/2$" if ax is axes[-1] else None)
            style.size_axis(ax)
