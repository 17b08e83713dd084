"""The figure of `solutions`."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.axes import Axes

from tailmiss.plots import style
from tailmiss.plots.measured.common import ENDS, Measured, bars, has_steps, some, time_axis
from tailmiss.plots.plot import Row, band, split


class Solutions(Measured):
    """Distinct solutions against k. With steps, these, the diversity and the unseen mass against the step."""

    caption = "Measured, with 95% intervals over prompts."

    def _compute(self) -> list[Row]:
        return self.analysis.rows

    @property
    def panels(self) -> int:
        return 3 if has_steps(self.rows) else 1

    def _draw(self, axes: Sequence[Axes]) -> None:
        if has_steps(self.rows):
            self._draw_steps(axes)
        else:
            rows = sorted(self.rows, key=lambda row: row["k"])
            bars(axes[0], rows, "k", "distinct", **style.points(0))
            style.size_axis(axes[0], "rollouts, $k$")
        axes[0].set_ylabel("distinct correct solutions")
        for ax in axes:
            ax.set_ylim(0, None)

    def _draw_steps(self, axes: Sequence[Axes]) -> None:
        sizes = some([rows for _, rows in split(self.rows, "k")], 4)
        for index, rows in enumerate(sizes):
            label = f"$k = {rows[0]['k']}$"
            band(axes[0], time_axis(axes[0], rows, "step"), "x", "distinct", ENDS, label=label, **style.line(index))
        for ax, key, label in zip(axes[1:], ("diversity", "unseen"), ("diversity", "unseen correct mass"), strict=True):
            band(ax, time_axis(ax, sizes[0], "step"), "x", key, (f"{key}_low", f"{key}_high"), color="0.35")
            ax.set_ylabel(label)
