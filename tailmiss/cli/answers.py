"""What passk, diagnose and compare share: their flags, and how an answer is printed and reported."""

from __future__ import annotations

import base64
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from tailmiss._support.files import prepare_file, prepare_folder, write_atomically
from tailmiss._support.text import printable
from tailmiss.cli import output
from tailmiss.cli.arguments import Format, Venue
from tailmiss.errors import DomainError, TailmissWarning
from tailmiss.estimates import Analysis, Groups
from tailmiss.logs.options import Options
from tailmiss.logs.schema import Schema


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    """The options of `read_log`.

    Parameters
    ----------
    schema
        Read by the schema that `tailmiss describe --save` wrote, with no inference. Other flags override its parts.
    """

    schema: Path | None = None


LogPath = Annotated[str, Parameter(allow_leading_hyphen=True)]
ReadingFlags = Annotated[Reading | None, Parameter(name="*", group="Reading")]
_HEADINGS = {
    "histogram": "Groups by their number of correct rollouts",
    "shares": "Kinds of group",
    "tail_miss": "Tail-miss risk, at assumed values of rho",
    "gamma": (
        "Mean focal weight of active groups, and the update's share by success rate (hard: up to 1/3; easy: from 2/3)"
    ),
    "revisits": "Prompts solved earlier and not at their last visit (lost), and the reverse",
    "crossings": "Where the curves cross",
    "changes": "Prompts solved in one run only",
}
_SHOWN_ROWS = 24
_UNROUNDED = ("by", "gamma", "assumed_rho", "step", "lost_by_chance", "gained_by_chance")


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    """Where an answer goes.

    Parameters
    ----------
    format
        How to print the rows. JSON also has all further tables.
    report
        Write one self-contained HTML page with the plots.
    figures
        Write the plots to this folder as PDF, SVG and PNG, with their data.
    venue
        The page whose widths those plots take.
    """

    format: Format = "table"
    report: Path | None = None
    figures: Path | None = None
    venue: Venue = "icml"


def read_with_schema(paths: Sequence[str], flags: Reading | None, jobs: int | None) -> tuple[Groups, Schema]:
    from tailmiss.logs import reader

    if not paths:
        raise DomainError("give a log: a file, a folder, a glob, or - for standard input")
    if unknown := [path for path in paths if path.startswith("-") and path != "-" and not Path(path).exists()]:
        raise DomainError(f"there is no option {unknown[0]}")
    with output.progress_bar("reading") as progress:
        return reader.read(list(paths), jobs=jobs, progress=progress, **asdict(flags or Reading()))


def read(paths: Sequence[str], flags: Reading | None, jobs: int | None) -> Groups:
    return read_with_schema(paths, flags, jobs)[0]


def _account(reading: dict[str, Any]) -> Iterator[str]:
    if "paired_by" in reading:
        for side in ("base", "other"):
            yield from (f"{side}: {line}" for line in _account(reading[side]))
            if reading[side]["step"] is not None:
                yield f"{side}: compared at step {reading[side]['step']}"
        yield f"prompts paired by {reading['paired_by']}"
        return
    sizes = [f"{count:,} of size {size}" for size, count in reading["group_sizes"].items()]
    steps = f"steps: {reading['steps']:,} (from {reading['step_key']})" if reading["steps"] else "no steps"
    yield f"format: {reading['format']}; files: {reading['files']:,}; rows: {reading['rows']:,}"
    yield f"prompt key: {reading['prompt_key']}; correct: {reading['correctness']}"
    yield (
        f"{steps}; prompts: {reading['prompts']:,}; groups: "
        f"{', '.join(sizes if len(sizes) < 7 else [*sizes[:2], '...', *sizes[-2:]])}"
    )
    yield "left out: " + (", ".join(f"{why}: {count:,}" for why, count in reading["left_out"].items()) or "nothing")
    yield from reading["notes"]


def _rounded(rows: Sequence[output.Row]) -> list[output.Row]:
    return [
        {key: f"{v:.4f}" if isinstance(v, float) and key not in _UNROUNDED else v for key, v in row.items()}
        for row in rows
    ]


def _write_report(path: Path, title: str, analysis: Analysis, doubts: list[str]) -> None:
    import jinja2

    from tailmiss.plots import figures_of

    figures = [
        {"svg": base64.b64encode(plot.render("svg")).decode(), "caption": plot.caption, "narrow": plot.panels == 1}
        for plot in figures_of(analysis).values()
    ]
    tables = {"Results": analysis.rows} | {
        _HEADINGS[k]: rows for k, rows in analysis.tables.items() if rows and k in _HEADINGS
    }
    template = jinja2.Environment(autoescape=True).from_string(
        Path(__file__).with_name("report.html").read_text("utf-8")
    )
    page = template.render(
        title=printable(title),
        warnings=list(map(printable, doubts)),
        sentences=analysis.sentences,
        figures=figures,
        tables=[(heading, output.cells(_rounded(rows))) for heading, rows in tables.items()],
        read=list(map(printable, _account(analysis.read))),
    )
    write_atomically(path, page)


def _print(analysis: Analysis) -> None:
    print(*map(printable, _account(analysis.read)), "", output.table(_rounded(analysis.rows)), sep="\n")
    for key, rows in analysis.tables.items():
        if rows and key in _HEADINGS:
            stride = -(-len(rows) // _SHOWN_ROWS)
            cut = f" (one row in {stride}; --format json has all {len(rows):,})" * (stride > 1)
            print(f"\n{_HEADINGS[key]}{cut}", output.table(_rounded(rows[::-stride][::-1])), sep="\n")
    print("", *analysis.sentences, sep="\n")


def answer(title: str, analyse: Callable[[], Analysis], where: Output | None) -> None:
    """Check the output paths, compute, and deliver."""
    where = where or Output()
    if where.figures:
        prepare_folder(where.figures)
    if where.report:
        prepare_file(where.report)
        if where.report.exists() and where.report.suffix.lower() not in (".html", ".htm"):
            raise DomainError(
                f"--report would replace {str(where.report)!r}, which is no .html file: give another name"
            )
    caught: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", TailmissWarning)
            analysis = analyse()
    finally:  # A warning often explains the refusal that follows it.
        for doubt in (doubts := list(dict.fromkeys(str(each.message) for each in caught))):
            output.note(f"warning: {doubt}")
    if where.report:
        _write_report(where.report, title, analysis, doubts)
    if where.figures:
        from tailmiss.plots import figures_of

        for name, plot in figures_of(analysis).items():
            for kind in ("pdf", "svg", "png"):
                plot.save(where.figures / f"{name}.{kind}", venue=where.venue)
    if where.format == "table":
        _print(analysis)
        return
    for line in _account(analysis.read):
        output.note(line)
    extra = {**analysis.tables, "summary": analysis.sentences, "read": analysis.read, "warnings": doubts}
    output.emit(where.format, analysis.rows, extra)
