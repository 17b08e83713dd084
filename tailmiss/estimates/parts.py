"""One answer for each value of a field, such as a benchmark or a model."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from tailmiss.estimates.groups import Analysis

Row = dict[str, Any]
MACRO = "macro"
_MACRO_SENTENCE = (
    "macro is the plain mean of the parts. Its interval is the mean of theirs, which errs on the wide side."
)


def _tagged(value: Any, rows: Sequence[Row]) -> list[Row]:
    return [{"by": value} | row for row in rows]


def macro(parts: Sequence[Analysis], averaged: Sequence[str]) -> list[Row]:
    """The mean of these columns, at each step and k that all parts have."""
    alike = defaultdict(list)
    for row in (row for part in parts for row in part.rows):
        alike[tuple((key, row[key]) for key in ("step", "k") if key in row)].append(row)
    return [
        dict(place)
        | {key: sum(row[key] for row in rows) / len(rows) for key in averaged}
        | {"prompts": sum(row["prompts"] for row in rows)}
        for place, rows in alike.items()
        if len(rows) == len(parts)
    ]


def together(parts: Mapping[Any, Analysis], read: dict[str, Any], means: Sequence[Row] = ()) -> Analysis:
    """The parts' rows and tables, with their value under the key `by`."""
    rows = [row for value, part in parts.items() for row in _tagged(value, part.rows)]
    first = next(iter(parts.values()))
    tables = {
        name: [row for value, part in parts.items() for row in _tagged(value, part.tables[name])]
        for name in first.tables
    }
    shared = [sentence for sentence in first.sentences if all(sentence in part.sentences for part in parts.values())]
    own = [
        f"{value}: {sentence}" for value, part in parts.items() for sentence in part.sentences if sentence not in shared
    ]
    return Analysis(rows + _tagged(MACRO, means), tables, own + shared + [_MACRO_SENTENCE] * bool(means), read)


def apart(analysis: Analysis) -> dict[Any, Analysis]:
    """The parts again, without the mean. An answer that has none is its own one part, under the value None."""

    def of(value: Any, rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if row.get("by") == value]

    values = dict.fromkeys(row.get("by") for row in (*analysis.tables.get("curve", ()), *analysis.rows))
    found = {
        value: Analysis(
            of(value, analysis.rows),
            {name: of(value, rows) for name, rows in analysis.tables.items()},
            [],
            analysis.read,
        )
        for value in values
    }
    return {value: part for value, part in found.items() if not analysis.tables or any(part.tables.values())}
