"""The answers of passk, diagnose and compare as figures."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tailmiss._support.text import printable
from tailmiss.estimates import Analysis, parts
from tailmiss.plots import style
from tailmiss.plots.plot import Plot, Row, band, column, split

_ENDS = ("low", "high")


def _time_axis(ax: Axes, rows: Sequence[Row], key: str) -> list[Row]:
    """The rows with a numeric `x`. Steps that are names are spaced evenly and shown as plain text."""
    steps = list(dict.fromkeys(row[key] for row in rows))
    ax.set_xlabel(key)
    if not any(isinstance(step, str) for step in steps):
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        return [row | {"x": row[key]} for row in rows]
    shown = range(0, len(steps), -(-len(steps) // 3))
    names = [printable(str(steps[place])).encode("ascii", "backslashreplace").decode() for place in shown]
    ax.set_xticks(
        shown, [name if len(name) <= 12 else f"...{name[-9:]}" for name in names], parse_math=False, usetex=False
    )
    places = {step: place for place, step in enumerate(steps)}
    return [row | {"x": places[row[key]]} for row in rows]


def _bars(ax: Axes, rows: Sequence[Row], x: str, y: str, ends: Sequence[str] = _ENDS, **look: Any) -> None:
    centre, low, high = (column(rows, key) for key in (y, *ends))
    ax.errorbar(
        column(rows, x), centre, [(centre - low).clip(min=0), (high - centre).clip(min=0)], elinewidth=0.7, **look
    )


def _some(parts: Sequence[Any], most: int = style.MAX_LINES) -> list[Any]:
    """As many as a panel can show, spread evenly."""
    return (
        [parts[round(place * (len(parts) - 1) / (most - 1))] for place in range(most)]
        if len(parts) > most
        else list(parts)
    )


@dataclass(frozen=True)
class _Measured(Plot):
    analysis: Analysis


class PassAtK(_Measured):
    """The result of `passk`."""

    caption = "Unbiased estimates, with 95% intervals over prompts."

    def _compute(self) -> list[Row]:
        return self.analysis.rows

    def _draw(self, axes: Sequence[Axes]) -> None:
        ax = axes[0]
        if len({row.get("step") for row in self.rows}) > 1:
            for index, (_, rows) in enumerate(_some(list(split(_time_axis(ax, self.rows, "step"), "k")), 4)):
                band(ax, rows, "x", "pass_at_k", _ENDS, label=f"$k = {rows[0]['k']}$", **style.line(index))
            ax.set_ylabel("pass@$k$")
        else:
            rows = sorted(self.rows, key=lambda row: row["k"])
            _bars(ax, rows, "k", "pass_at_k", label="any of $k$ correct", **style.line(0) | style.points(0))
            _bars(
                ax,
                rows,
                "k",
                "pass_all_k",
                ("all_low", "all_high"),
                label="all $k$ correct",
                **style.line(1) | style.points(1),
            )
            ax.set_ylabel("probability")
            style.size_axis(ax, "$k$")
        ax.set_ylim(0, 1.02)


class GroupOutcomes(_Measured):
    """The histogram of X, and the kinds of group over time, from `diagnose`."""

    caption = "Measured. Only mixed groups give a gradient."

    def _compute(self) -> list[Row]:
        return [*self.analysis.tables["histogram"], *self.analysis.tables["shares"]]

    @property
    def panels(self) -> int:
        return 1 + (len(self.analysis.tables["shares"]) > 1)

    def _draw(self, axes: Sequence[Axes]) -> None:
        counts, shares = ([row for row in self.rows if key in row] for key in ("correct", "mixed"))
        top = int(column(counts, "n").max())
        bins = min(top + 1, 65)
        edges = [(top + 1) * place / bins - 0.5 for place in range(bins + 1)]
        axes[0].hist(column(counts, "correct"), edges, weights=column(counts, "groups"), rwidth=0.85, color="0.45")
        axes[0].set(xlabel="correct rollouts in a group, $X$", ylabel="groups")
        axes[0].xaxis.set_major_locator(MaxNLocator(9, integer=True))
        for ax in axes[1:]:
            # The last visits hold only the few prompts that came up most often.
            shares = [row for row in shares if "step" in row or 10 * row["groups"] >= shares[0]["groups"]]
            rows = _time_axis(ax, shares, "step" if "step" in shares[0] else "visit")
            for index, key in enumerate(("mixed", "all_wrong", "all_right")):
                ax.plot(column(rows, "x"), column(rows, key), label=key.replace("_", " "), **style.line(index))
            ax.set(ylim=(0, 1.02), ylabel="share of groups")


class GroupSizes(_Measured):
    """The active share and the tail-miss risk against N, from `diagnose`."""

    caption = "Left: measured shares and forecasts, with 95% intervals. Right: the risk at assumed values of rho."

    def _compute(self) -> list[Row]:
        return sorted([*self.analysis.rows, *self.analysis.tables["tail_miss"]], key=lambda row: row["n"])

    @property
    def panels(self) -> int:
        return 1 + bool(self.analysis.tables["tail_miss"])

    def _draw(self, axes: Sequence[Axes]) -> None:
        for measured, label in ((True, "measured"), (False, "forecast")):
            if rows := [row for row in self.rows if row.get("measured") is measured]:
                look: dict[str, Any] = {
                    "color": "0.15",
                    "marker": "o",
                    "markersize": 3.5,
                    "linestyle": "-" if measured else ":",
                }
                _bars(
                    axes[0], rows, "n", "active", label=label, markerfacecolor="0.15" if measured else "white", **look
                )
        axes[0].set_ylabel("share of active groups")
        for index, (_, rows) in enumerate(
            _some(list(split([row for row in self.rows if "assumed_rho" in row], "assumed_rho")))
        ):
            label, look = rf"assumed $\rho = {rows[0]['assumed_rho']:g}$", style.line(index) | style.points(index)
            axes[1].plot(column(rows, "n"), column(rows, "tail_miss"), label=label, **look)
            axes[1].set_ylabel("tail-miss risk")
        for ax in axes:
            ax.set_ylim(0, None)
            style.size_axis(ax)


class UpdateShares(_Measured):
    """How each gamma divides the update between hard and easy groups, from `diagnose`."""

    caption = "The share of the update's weight by the group's success rate, on the logged groups."

    def _compute(self) -> list[Row]:
        return self.analysis.tables["gamma"]

    def _draw(self, axes: Sequence[Axes]) -> None:
        ax, rows, bottom = axes[0], _some(self.rows), 0.0
        kinds = (
            ("hard", r"hard: $X/N \leq 1/3$", "#003f63"),
            ("medium", "medium", "#56B4E9"),
            ("easy", r"easy: $\geq 2/3$", "#F0E442"),
        )
        for key, label, colour in kinds:
            ax.bar(range(len(rows)), column(rows, key), bottom=bottom, label=label, color=colour, width=0.7)
            bottom = bottom + column(rows, key)  # type: ignore[assignment]
        ax.set_xticks(range(len(rows)), [f"{row['gamma']:g}" for row in rows])
        ax.set(xlabel=r"$\gamma$", ylabel="share of the update", ylim=(0, 1))


class Comparison(_Measured):
    """The result of `compare`."""

    caption = "Both runs on their common prompts, and the difference with its 95% interval over prompts."

    def _compute(self) -> list[Row]:
        return self.analysis.tables["curve"]

    @property
    def panels(self) -> int:
        return 2

    def _draw(self, axes: Sequence[Axes]) -> None:
        few = len(self.rows) <= 16
        for index, key in enumerate(("base", "other")):
            look = style.line(index) | (style.points(index) if few else {})
            axes[0].plot(column(self.rows, "k"), column(self.rows, key), label=key, **look)
        if few:
            _bars(axes[1], self.rows, "k", "difference", color="0.15", marker=".")
        else:
            band(axes[1], self.rows, "k", "difference", _ENDS, color="0.15")
        axes[1].axhline(0, color="0.5", linewidth=0.5)
        for ax, label in zip(axes, ("pass@$k$", "other $-$ base"), strict=True):
            ax.set_ylabel(label)
            style.size_axis(ax, "$k$")


def figures_of(analysis: Analysis) -> dict[str, Plot]:
    """The figures for an answer of `passk`, `diagnose` or `compare`, by name. Each value of `by` has its own."""
    if "by" not in analysis.rows[0]:
        return _figures_of_one(analysis)
    figures = {}
    for number, (value, part) in enumerate(parts.apart(analysis).items(), 1):
        suffix = re.sub(r"[^A-Za-z0-9]+", "-", str(value))[:40].strip("-")
        for name, plot in _figures_of_one(part).items():
            object.__setattr__(plot, "caption", f"{printable(str(value))}: {plot.caption}")
            figures[f"{name}-{number}-{suffix}"] = plot
    return figures


def _figures_of_one(analysis: Analysis) -> dict[str, Plot]:
    if "curve" in analysis.tables:
        return {"compare": Comparison(analysis)}
    if "histogram" not in analysis.tables:
        return {"passk": PassAtK(analysis)}
    figures: dict[str, Plot] = {"outcomes": GroupOutcomes(analysis), "group-sizes": GroupSizes(analysis)}
    return figures | ({"update-shares": UpdateShares(analysis)} if analysis.tables["gamma"] else {})
