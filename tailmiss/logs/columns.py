"""Whole columns as labels and digests, with the work for a repeated value done once."""

from __future__ import annotations

import hashlib
import unicodedata
from collections.abc import Sequence
from typing import Any

from tailmiss.logs import values


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]


def labels(column: Sequence[Any], convert: Any = values.label) -> list[Any]:
    """Each distinct value is converted once."""
    try:
        return list(map({value: convert(value) for value in set(column)}.__getitem__, column))
    except TypeError:
        return list(map(convert, column))


def is_plain(column: Sequence[Any]) -> bool:
    try:
        return set(column) <= {0, 1, -1, None}
    except TypeError:
        return False


class Digests(dict[tuple[Any, Any], str | None]):
    """The digests of recent pairs of a prompt's text and its answer. Texts are kept up to 16 million characters."""

    held = 0

    def __missing__(self, pair: tuple[Any, Any]) -> str | None:
        if self.held > 2**24:
            self.clear()
            self.held = 0
        self.held += 200 + sum(len(part) for part in pair if isinstance(part, str))
        return self.setdefault(pair, self._compute(pair))

    @staticmethod
    def _compute(pair: tuple[Any, Any]) -> str | None:
        text = values.label(pair[0])
        if text and ("\r" in text or not text.isascii()):  # Editors change line ends, spaces and accents unseen.
            text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\xa0", " ")
        answer = values.label(pair[1])
        return text and digest(text) + (f"\t{digest(answer)[:12]}" if answer else "")

    def of(self, pairs: Sequence[tuple[Any, Any]]) -> list[str | None]:
        try:
            return list(map(self.__getitem__, pairs))
        except TypeError:  # A chat prompt is a list, which no dict can hold.
            return list(map(self._compute, pairs))
