"""CSV and TSV as spreadsheets and scripts write them."""

from __future__ import annotations

import csv
import io
import itertools
import json
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from tailmiss.logs import names
from tailmiss.logs.source import MAX_LINE, Source, decode
from tailmiss.logs.table import Row, Table
from tailmiss.logs.values import WORDS

_DELIMITERS = ",\t;|"
_HEADER_WITHIN = 50
_FOOTERS = {"total", "totals", "grand_total", "sum", "mean", "average", "avg", "overall"}


def _cell(text: str) -> Any:
    """A list that was written into a cell, as JSON or as Python or NumPy prints it, is a list again."""
    text = text.strip()
    if text[:1] == "[" and text[-1:] == "]":
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            if "{" not in text and "[" not in text[1:]:
                return [item.strip(" '\"") for item in (text[1:-1].split(",") if "," in text else text[1:-1].split())]
    return text or None


class Delimited(Table):
    def __init__(self, source: Source, flagged: Collection[str]) -> None:
        """`flagged` are the column names that the user gave, which help to find the header."""
        self.source, self._unfinished = source, False
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        head = list(itertools.islice(self._lines(), _HEADER_WITHIN))
        known, best = names.KNOWN | set(map(names.normal, flagged)), (0, 0, 0, ",")
        for place, line in enumerate(head):
            for delimiter in _DELIMITERS:
                cells = list(map(names.normal, next(csv.reader([line[:100_000].rstrip("\r\n")], delimiter=delimiter))))
                best = max(best, (len(known.intersection(cells)), len(list(filter(None, cells))), -place, delimiter))
            if best[0] > 1 and line.count('"') % 2:  # What follows is inside a cell.
                break
        self.delimiter, self.titles = best[3], -best[2]
        if not best[0]:  # No name is known, so the header is the first line with several cells.
            self.titles = next(
                (place for place, line in enumerate(head) if self.delimiter in line.strip(",;\t|\r\n")), 0
            )
        self.kind = "TSV" if self.delimiter == "\t" else "CSV"
        if any(line.strip(",;\t|\r\n ") for line in head[: self.titles]):
            source.warn(f"the header is line {self.titles + 1}, and the text above it was left out")

    def _lines(self) -> Iterator[str]:
        self._unfinished = False
        for chunk in self.source.chunks():
            for line in io.StringIO(decode(chunk), newline=""):
                self._unfinished = not line.endswith(("\n", "\r"))
                yield line

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        start, widths = self.titles + 1, Counter[int]()

        def lines() -> Iterator[str]:
            for number, line in itertools.islice(enumerate(self._lines(), 1), self.titles, None):
                if number > start:
                    widths[line.count(self.delimiter) + 1] += 1
                yield line

        reader = csv.reader(lines(), delimiter=self.delimiter, skipinitialspace=self.delimiter != "\t", strict=True)
        width = 0
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    width = width or len(cells)
                    yield start, cells
                start = self.titles + reader.line_num + 1
                widths.clear()
        except csv.Error as error:
            # A cell that never closes was cut off, unless the lines that it swallows look like rows.
            is_cut = 2 * widths[width] < widths.total() if widths else self._unfinished
            if not (is_cut and "end of data" in str(error)):
                raise self.source.error(f"not valid CSV: {error}", start) from None
            self.source.cut_off(start)

    def _without_footers(self, records: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
        """Rows at the end such as Total and Mean. A name that several rows have is a prompt's."""
        held, uses = list[tuple[int, list[str], str]](), Counter[str]()
        for line, cells in records:
            first = next(filter(str.strip, cells))
            name = names.normal(first) if len(first) < 20 else ""
            held.append((line, cells, name))
            if name in _FOOTERS:
                uses[name] += 1
            if uses[name] != 1:
                yield from (record[:2] for record in held)
                held.clear()
        for line, _, _ in held:
            self.source.warn(f"line {line} looks like a summary row and was left out")

    def rows(self) -> Iterator[tuple[str, Row]]:
        records = self._records()
        line, titles = next(records, (1, []))
        header = [title.strip() for title in titles]
        while header and not header[-1]:
            header.pop()
        folded = [names.normal(title) for title in header if title]
        if twice := [title for title in folded if title in names.KNOWN and folded.count(title) > 1]:
            raise self.source.error(f"two columns are named {twice[0]}", line)
        for (line, cells), following in itertools.pairwise(itertools.chain(self._without_footers(records), [(0, [])])):
            last, tail = not following[0], cells[-1].strip().lower()
            if last and self._unfinished and (len(cells) < len(header) or _is_half_a_word(tail, header[-1])):
                self.source.cut_off(line)
            elif len(cells) < len(header) or any(map(str.strip, cells[len(header) :])):
                raise self.source.error(f"{len(cells)} cells, where the header has {len(header)}", line)
            elif cells[0].lstrip("\ufeff") != titles[0] or cells[1:] != titles[1:]:  # Joined files repeat the header.
                yield f"line {line}", {key: _cell(cell) for key, cell in zip(header, cells, strict=False) if key}


def _is_half_a_word(cell: str, column: str) -> bool:
    is_verdict = names.normal(column) in names.VERDICTS + names.SCORES
    return is_verdict and cell.isalpha() and cell not in WORDS and any(word.startswith(cell) for word in WORDS)
