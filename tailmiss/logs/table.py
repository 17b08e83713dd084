"""What every kind of file is reduced to: rows with named fields, read in batches of columns."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

Row = dict[str, Any]
SAMPLE = 200
BATCH = 4096


class Batch(NamedTuple):
    columns: list[Sequence[Any]]
    place: Callable[[int], str]
    """Where a row of the batch is, such as `line 7`."""


class Table(ABC):
    kind: str

    @abstractmethod
    def rows(self) -> Iterator[tuple[str, Row]]:
        """Each row's place and all its fields."""

    def sample(self) -> list[Row]:
        return [row for _, row in itertools.islice(self.rows(), SAMPLE)]

    def batches(self, keys: Sequence[str]) -> Iterator[Batch]:
        """Those fields of every row; None where a row lacks one."""
        rows = ((place, *map(row.get, keys)) for place, row in self.rows())
        while part := list(itertools.islice(rows, BATCH)):
            places, *columns = zip(*part, strict=True)
            yield Batch(list(columns), places.__getitem__)


class Derived(Table):
    """Rows that a function makes afresh each time."""

    def __init__(self, kind: str, make: Callable[[], Iterable[tuple[str, Row]]]) -> None:
        self.kind, self._make = kind, make

    def rows(self) -> Iterator[tuple[str, Row]]:
        return iter(self._make())


def listed(kind: str, rows: Sequence[Row]) -> Table:
    return Derived(kind, lambda: ((f"record {number}", row) for number, row in enumerate(rows, 1)))
