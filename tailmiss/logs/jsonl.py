"""JSON Lines. Whole chunks go through msgspec, which builds only the wanted fields; what it refuses goes to json."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

import msgspec

from tailmiss.logs.source import Source, decode
from tailmiss.logs.table import Batch, Row, Table

TOO_DEEP = "the nesting is deeper than the parser's limit of about 1,000 levels"


def problem_of(error: ValueError) -> str:
    """The parser's words, without those that lead up to a position."""
    return str(getattr(error, "msg", error)).removesuffix(" at").removesuffix(" starting")


class JsonLines(Table):
    kind = "JSON Lines"

    def __init__(self, source: Source) -> None:
        self.source = source

    def _parse(self, chunk: bytes, first: int) -> Iterator[tuple[str, Row]]:
        # Only "\n" ends a line: U+2028 and its kind may stand raw inside a string.
        lines = chunk.split(b"\n")
        for number, line in enumerate(lines, first):
            if not (text := decode(line).lstrip("\ufeff").strip()):
                continue
            try:
                row = json.loads(text)
            except RecursionError:
                raise self.source.error(TOO_DEEP, number) from None
            except ValueError as error:
                if number == first + len(lines) - 1:
                    self.source.cut_off(number)
                    return
                raise self.source.error(f"not valid JSON: {problem_of(error)}", number) from None
            if not isinstance(row, dict):
                raise self.source.error("the line is not a JSON object", number)
            yield f"line {number}", row

    def rows(self) -> Iterator[tuple[str, Row]]:
        first = 1
        for chunk in self.source.chunks():
            yield from self._parse(chunk, first)
            first += chunk.count(b"\n")

    def _first_line(self, chunks_before: int) -> int:
        """Counted only for a message, since counting costs a pass over the bytes."""
        return 1 + sum(chunk.count(b"\n") for _, chunk in zip(range(chunks_before), self.source.chunks(), strict=False))

    def _place(self, chunk: bytes, chunks_before: int, index: int) -> str:
        return list(self._parse(chunk, self._first_line(chunks_before)))[index][0]

    def batches(self, keys: Sequence[str]) -> Iterator[Batch]:
        names = {f"field{place}": key for place, key in enumerate(keys)}
        try:
            record = msgspec.defstruct("Record", [(name, Any, None) for name in names], rename=names, gc=False)
        except ValueError:  # A key that msgspec cannot match, such as one with a quotation mark.
            yield from super().batches(keys)
            return
        decoder, wanted = msgspec.json.Decoder(record), list(map(attrgetter, names))
        for before, chunk in enumerate(self.source.chunks()):
            try:
                records = decoder.decode_lines(chunk)
            except (ValueError, RecursionError, msgspec.DecodeError):
                records = self._line_by_line(decoder, record, keys, chunk, before)
            yield Batch([list(map(field, records)) for field in wanted], partial(self._place, chunk, before))

    def _line_by_line(self, decoder: Any, record: Any, keys: Sequence[str], chunk: bytes, before: int) -> list[Any]:
        records = []
        for line in filter(bytes.strip, chunk.split(b"\n")):
            try:
                records.append(decoder.decode(line))
            except (ValueError, RecursionError, msgspec.DecodeError):
                try:
                    records.append(record(*map(json.loads(decode(line)).get, keys)))
                except (ValueError, RecursionError, AttributeError):
                    return [record(*map(row.get, keys)) for _, row in self._parse(chunk, self._first_line(before))]
        return records
