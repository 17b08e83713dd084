"""The fields of a sample of rows, nested ones included, and how to pick one without guessing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tailmiss.errors import InputError
from tailmiss.logs import names, values
from tailmiss.logs.table import Row
from tailmiss.numeric.domain import show

Key = tuple[str, ...]
_DEPTH = 5
_WIDEST = 200


def dig(value: Any, path: Key) -> Any:
    """The value under a path. A list on the way gives a list."""
    for place, name in enumerate(path):
        if isinstance(value, list):
            return [dig(item, path[place:]) if isinstance(item, dict) else None for item in value]
        value = value.get(name) if isinstance(value, dict) else None
    return value


def spell(key: Key) -> str:
    return ".".join(key)


def listing(keys: Iterable[Key]) -> str:
    shown = [show(spell(key)) for key in keys]
    return ", ".join(shown[:20]) + ", ..." * (len(shown) > 20) if shown else "none"


class Fields:
    def __init__(self, sample: Sequence[Row], name: str) -> None:
        self.sample, self.name = sample, name
        self.seen: dict[Key, list[Any]] = defaultdict(list)
        self.in_list: set[Key] = set()
        for row in sample:
            self._walk(row, (), False)
        self.leaves = {key: names.leaf(key[-1]) for key in self.seen}

    def _walk(self, row: Row, above: Key, in_list: bool) -> None:
        for name, value in row.items() if len(row) <= _WIDEST or not above else ():
            key = (*above, name)
            self.seen[key].append(value)
            if in_list:
                self.in_list.add(key)
            if len(key) < _DEPTH and isinstance(value, dict | list):
                for item in value[:16] if isinstance(value, list) else [value]:
                    if isinstance(item, dict):
                        self._walk(item, key, in_list or isinstance(value, list))

    def is_list(self, key: Key) -> bool:
        return key in self.in_list or any(isinstance(value, list) for value in self.seen[key])

    def cells(self, key: Key) -> list[Any]:
        """The sampled values, with lists opened."""
        return [item for value in self.seen[key] for item in (value[:64] if isinstance(value, list) else [value])]

    def column(self, key: Key) -> list[Any]:
        """One value for each sampled row."""
        return [dig(row, key) for row in self.sample]

    def distinct(self, keys: Sequence[Key]) -> int:
        return len({tuple(values.label(dig(row, key)) for key in keys) for row in self.sample})

    def repeats(self, keys: Sequence[Key]) -> bool:
        """Whether two sampled rows agree in all these fields."""
        return self.distinct(keys) < len(self.sample)

    def first_of(self, paths: Iterable[str]) -> Key | None:
        keys = (tuple(path.split(".")) for path in paths)
        return next((key for key in keys if any(value is not None for value in self.seen.get(key, ()))), None)

    def scores(self, key: Key) -> list[float]:
        """Those that read as scores; none unless most do."""
        found, bad = [], 0
        for cell in self.cells(key):
            try:
                found.append(values.score(cell, ""))
            except values.BadValue:
                bad += 1
        numbers = [number for number in found if number is not None]
        return numbers if len(numbers) >= bad else []

    def is_label(self, key: Key) -> bool:
        return not self.is_list(key) and any(v is not None and not isinstance(v, dict) for v in self.seen[key])

    def named(self, wanted: Iterable[str]) -> list[Key]:
        """The fields with one of these names, in the names' order."""
        return [key for name in wanted for key, leaf in self.leaves.items() if leaf == name]

    def flagged(self, flag: str, text: str) -> Key:
        """The field that the user means, by its full path or its last name."""
        spellings: list[Callable[[Key], str]]
        spellings = [spell, lambda key: names.normal(spell(key)), lambda key: names.normal(key[-1])]
        for spelling, wanted in zip(spellings, (text, names.normal(text), names.normal(text)), strict=True):
            if found := self.only([key for key in self.seen if spelling(key) == wanted], f"be {show(text)}", flag):
                return found
        raise InputError(f"{self.name}: {flag} {show(text)} is not a field; the fields are {listing(self.seen)}")

    def only(self, keys: Sequence[Key], what: str, flag: str) -> Key | None:
        """The least nested of the keys, if that is one."""
        nearest = [key for key in keys if len(key) == min(map(len, keys))]
        if len(nearest) > 1:
            raise self.ambiguous(nearest, what, flag)
        return nearest[0] if nearest else None

    def ambiguous(self, keys: Sequence[Key], what: str, flag: str) -> InputError:
        return InputError(f"{self.name}: several fields could {what}: {listing(keys)}; choose one with {flag}")
