"""CSV and TSV as spreadsheets and scripts write them."""

from __future__ import annotations

import csv
import io
import itertools
import json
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
        for delimiter in _DELIMITERS:
            for place, line in enumerate(head):
                cells = [
                    names.normal(cell)
                    for cell in next(csv.reader([line[:100_000].rstrip("\r\n")], delimiter=delimiter))
                ]
                best = max(best, (len(known.intersection(cells)), len(list(filter(None, cells))), -place, delimiter))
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
        lines = itertools.islice(self._lines(), self.titles, None)
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self.delimiter != "\t", strict=True)
        start = self.titles + 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield start, cells
                start = self.titles + reader.line_num + 1
        except csv.Error as error:
            # A quotation mark that opens on the last line was cut off. One that swallows later lines is an error.
            if not (self._unfinished and "end of data" in str(error) and self.titles + reader.line_num == start):
                raise self.source.error(f"not valid CSV: {error}", start) from None
            self.source.cut_off(start)

    def rows(self) -> Iterator[tuple[str, Row]]:
        records = self._records()
        line, titles = next(records, (1, []))
        header = [title.strip() for title in titles]
        while header and not header[-1]:
            header.pop()
        folded = [names.normal(title) for title in header if title]
        if twice := [title for title in folded if title in names.KNOWN and folded.count(title) > 1]:
            raise self.source.error(f"two columns are named {twice[0]}", line)
        for (line, cells), following in itertools.pairwise(itertools.chain(records, [(0, [])])):
            last, tail = not following[0], cells[-1].strip().lower()
            if last and names.normal(next(filter(str.strip, cells))) in _FOOTERS:
                self.source.warn(f"line {line} looks like a summary row and was left out")
            elif last and self._unfinished and (len(cells) < len(header) or _is_half_a_word(tail, header[-1])):
                self.source.cut_off(line)
            elif len(cells) < len(header) or any(map(str.strip, cells[len(header) :])):
                raise self.source.error(f"{len(cells)} cells, where the header has {len(header)}", line)
            elif cells[0].lstrip("\ufeff") != titles[0] or cells[1:] != titles[1:]:  # Joined files repeat the header.
                yield f"line {line}", {key: _cell(cell) for key, cell in zip(header, cells, strict=False) if key}


def _is_half_a_word(cell: str, column: str) -> bool:
    is_verdict = names.normal(column) in names.VERDICTS + names.SCORES
    return is_verdict and cell.isalpha() and cell not in WORDS and any(word.startswith(cell) for word in WORDS)
