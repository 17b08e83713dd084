"""`tailmiss curve`."""

from __future__ import annotations

from pathlib import Path

from tailmiss._support.files import prepare_file
from tailmiss.cli import arguments, output
from tailmiss.cli.arguments import MAX_ROWS, Format, Venue
from tailmiss.cli.probabilities import probability_cells, setting_cells
from tailmiss.errors import LimitError
from tailmiss.numeric import exact
from tailmiss.numeric.curve import values

_MAX_CHARACTERS = 2 * 10**8


def curve(
    *,
    mu: str,
    tau: str | None = None,
    rho: str | None = None,
    n: str = "1..128",
    digits: int | None = None,
    plot: Path | None = None,
    venue: Venue = "icml",
    format: Format = "table",
) -> None:
    """The tail-miss probability at each group size.

    Numbers are read as exact decimals or ratios. At most 1,048,576 rows.

    ```
    tailmiss curve --mu 0.5 --tau 0.005 --n 2,4,8,16
    tailmiss curve --mu 0.3 --rho 0.05,0.1,0.2 --n 1..512 --plot curves.pdf
    tailmiss curve --mu 0.5 --tau 1e-100000 --n 1000000 --digits 40
    ```

    Parameters
    ----------
    mu
        The chance that a rollout is correct. One value or a list.
    tau
        The chance that it lies in the rare correct subset, from 0 to mu. One value or a list.
    rho
        tau as a share of mu, in place of --tau.
    n
        Group sizes, such as 2,4,8 or 1..512.
    digits
        Give this many correct digits, and not 12 or so.
    plot
        Also draw the curves to this .pdf, .svg or .png file.
    venue
        The page whose width and font sizes the plot takes.
    format
        How to print the rows.
    """
    settings, sizes = arguments.settings(mu, tau, rho), arguments.integers("n", n)
    digits, total = arguments.digits(digits), len(settings) * len(sizes)
    largest = exact.as_group_size(max(sizes))
    if total > MAX_ROWS:
        raise LimitError(f"these lists make {total:,} rows, and the limit is {MAX_ROWS:,}")
    cells = [setting_cells(setting, format) for setting in settings]
    if total * (2 * (digits or 0) + largest.bit_length() // 3 + max(len(str(c)) for c in cells)) > _MAX_CHARACTERS:
        raise LimitError(f"{total:,} rows of numbers this long would exceed {_MAX_CHARACTERS:,} characters, the limit")
    if plot is not None:
        prepare_file(plot)
        from tailmiss.plots import Curves

        rare = {name: arguments.items(name, text) for name, text in (("tau", tau), ("rho", rho)) if text is not None}
        Curves(arguments.items("mu", mu), n=sizes, **rare).save(plot, venue=venue, data=False)
    rows: list[output.Row] = []
    with output.progress_bar("curve") as progress:
        for setting, fixed in zip(settings, cells, strict=True):
            for size, pair in zip(sizes, values(sizes, setting.masses, digits), strict=True):
                rows.append({"n": size, **fixed, **probability_cells("p", *pair, digits, format)})
                progress(len(rows), total)
    output.emit(format, rows)
