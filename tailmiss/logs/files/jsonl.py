"""JSON Lines. A typed decoder takes the blocks that it accepts, and `json` takes the rest line by line."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any

import msgspec

from tailmiss.logs.files.batch import Batch, Row
from tailmiss.logs.files.source import Source

TOO_DEEP = "the nesting is deeper than the parser's limit of about 1,000 levels"
_MOST_TYPED_FIELDS = 200


def problem_of(error: ValueError) -> str:
    """The parser's words, without those that lead up to a position."""
    return "not valid JSON: " + str(getattr(error, "msg", error)).removesuffix(" at").removesuffix(" starting")


def _lines(block: bytes) -> Iterator[tuple[int, bytes]]:
    """Only a line feed ends a line: U+2028 and its kind may stand raw inside a string."""
    lines = (line.removeprefix(b"\xef\xbb\xbf").strip() for line in block.split(b"\n"))
    return ((index, line) for index, line in enumerate(lines) if line)


def _place(source: Source, offset: int, row: int) -> str:
    blocks = source.blocks(offset) if source.is_plain else source.blocks()
    block = next(block for at, block in blocks if at == offset)
    return f"line {source.first_line(offset) + list(_lines(block))[row][0]}"


def _value(line: bytes) -> Any:
    """Python's `json` also takes NaN, which trainers write."""
    with suppress(ValueError, msgspec.DecodeError):
        return msgspec.json.decode(line)
    return json.loads(line.decode(errors="surrogateescape"))


def _rows(source: Source, offset: int, block: bytes) -> Iterator[Row]:
    for index, line in _lines(block):
        try:
            if isinstance(row := _value(line), dict):
                yield row
                continue
            problem = "the line is not a JSON object"
        except RecursionError:
            problem = TOO_DEEP
        except ValueError as error:
            if index == block.count(b"\n"):
                source.cut_off(source.first_line(offset) + index)
                return
            problem = problem_of(error)
        raise source.error(problem, f"line {source.first_line(offset) + index}")


@lru_cache(maxsize=16)
def _decoder(keys: tuple[str, ...]) -> Callable[[bytes], dict[str, Sequence[Any]]]:
    """For blocks whose rows have no other keys."""
    renamed = {f"field{place}": key for place, key in enumerate(keys)}
    fields = [(name, Any, None) for name in renamed]
    record = msgspec.defstruct("Record", fields, rename=renamed, forbid_unknown_fields=True, gc=False)
    decode = msgspec.json.Decoder(record).decode_lines

    def columns(block: bytes) -> dict[str, Sequence[Any]]:
        records = decode(block)
        return {key: list(map(attrgetter(name), records)) for name, key in renamed.items()}

    return columns


def batches(source: Source, start: int = 0, stop: float = float("inf")) -> Iterator[Batch]:
    keys: tuple[str, ...] = ()
    for offset, block in source.blocks(start, stop):
        place = partial(_place, source, offset)
        try:
            keys = keys or tuple(dict(_value(block[: block.find(b"\n")])))
            columns = _decoder(keys[:_MOST_TYPED_FIELDS])(block)
            batch = Batch(columns, len(columns[keys[0]]), place)
        except (ValueError, TypeError, IndexError, RecursionError, msgspec.DecodeError):
            batch = Batch.of(list(_rows(source, offset, block)), place)
            keys = tuple(dict.fromkeys([*keys, *batch.columns]))
        if batch.size:
            yield batch
