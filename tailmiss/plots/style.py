"""Page sizes, fonts and line styles."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, get_args

import matplotlib
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from tailmiss.numeric import domain

Venue = Literal["icml", "neurips", "iclr", "slides"]
VENUES: tuple[Venue, ...] = get_args(Venue)

# Okabe and Ito's colours for colour-blind readers. Dashes and markers tell the lines apart in greyscale.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00")
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (2, 2)), (0, (6, 1, 1, 1, 1, 1)), (0, (9, 2)))
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
MAX_LINES = len(_DASHES)
SHADE = "0.9"


def line(index: int) -> dict[str, Any]:
    """The colour and dashes of the index-th line."""
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": _DASHES[index % len(_DASHES)]}


def points(index: int) -> dict[str, Any]:
    """Open markers in the index-th colour."""
    marker = MARKERS[index % len(MARKERS)]
    return {"color": line(index)["color"], "marker": marker, "markersize": 3, "markerfacecolor": "white"}


@dataclass(frozen=True)
class Page:
    """A venue's column and text widths in inches, and its font sizes."""

    column: float
    text: float
    fonts: dict[str, Any]

    @classmethod
    def of(cls, venue: str) -> Page:
        from tueplots import figsizes, fontsizes

        if venue not in VENUES:
            raise domain.invalid("venue", venue, f"one of {', '.join(VENUES)}")
        column, text, fonts = {
            "icml": (figsizes.icml2024_half, figsizes.icml2024_full, fontsizes.icml2024),
            "neurips": (figsizes.neurips2024, figsizes.neurips2024, fontsizes.neurips2024),
            "iclr": (figsizes.iclr2024, figsizes.iclr2024, fontsizes.iclr2024),
            "slides": (figsizes.beamer_169, figsizes.beamer_169, fontsizes.beamer),
        }[venue]
        return cls(column()["figure.figsize"][0], text()["figure.figsize"][0], fonts())

    def rc(self) -> dict[Any, Any]:
        """All settings, starting from matplotlib's defaults so that a user's matplotlibrc changes no byte."""
        defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if not key.startswith("backend")}
        return {
            **defaults,
            **self.fonts,
            "font.family": "STIXGeneral",
            "mathtext.fontset": "stix",
            "pdf.fonttype": 42,
            "svg.hashsalt": "tailmiss",
            "savefig.dpi": 300,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.linewidth": 0.6,
            "xtick.major.width": 0.6,
            "ytick.major.width": 0.6,
            "lines.linewidth": 1.2,
            "lines.markeredgewidth": 0.7,
            "legend.frameon": False,
            "legend.fontsize": self.fonts["font.size"] - 1,
            "legend.handlelength": 2.4,
            "legend.columnspacing": 1.2,
            "legend.borderaxespad": 0.1,
            "xtick.labelsize": self.fonts["font.size"] - 1,
            "ytick.labelsize": self.fonts["font.size"] - 1,
        }


def size_axis(ax: Axes, label: str = "group size $N$") -> None:
    """Make x a log2 axis, or a linear one if it spans under two octaves. Call it after plotting."""
    ax.set_xlabel(label)
    if ax.dataLim.xmax < 4 * ax.dataLim.xmin:
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        return
    ax.set_xscale("log", base=2)
    plain = ax.dataLim.xmax <= 2048

    def tick(value: float, _: object) -> str:
        return f"{value:g}" if plain else f"$2^{{{round(value).bit_length() - 1}}}$"

    ax.xaxis.set_major_locator(LogLocator(base=2))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.xaxis.set_major_formatter(FuncFormatter(tick))
