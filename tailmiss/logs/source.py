"""One input as UTF-8 text in whole lines, whatever its compression and encoding."""

from __future__ import annotations

import codecs
import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tailmiss.errors import InputError

MAX_LINE = 64 * 2**20
MAX_DOCUMENT = 2**30
_CHUNK = 2**20
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes) -> str:
    """UTF-8, or else what Windows calls ANSI."""
    for encoding in ("utf-8", "cp1252"):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return data.decode("latin-1")


def _wide_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if len(head) >= 4 and not head.startswith(codecs.BOM_UTF8):
        for zeros, letters, encoding in ((head[1:4:2], head[0], "utf-16-le"), (head[0:4:2], head[1], "utf-16-be")):
            if zeros == b"\0\0" and letters:
                return encoding
    return None


@dataclass
class Source:
    path: Path
    name: str
    """What messages call it."""
    named: bool = True
    """Whether the user gave this file itself, and not a folder that holds it."""
    fingerprint: str | None = None
    """Set for formats that log one batch in several files."""
    warnings: dict[str, None] = field(default_factory=dict)

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {problem}")

    def warn(self, message: str) -> None:
        self.warnings[f"{self.name}: {message}"] = None

    def cut_off(self, line: int) -> None:
        self.warn(f"line {line}, the last, is cut off and was left out; the run may still be going")

    def magic(self) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(8)

    def _bytes(self) -> Iterator[bytes]:
        if self.magic()[:2] != b"\x1f\x8b":
            with self.path.open("rb") as stream:
                yield from iter(lambda: stream.read(_CHUNK), b"")
            return
        parts: list[bytes] = []
        try:
            with gzip.open(self.path) as packed:
                while part := packed.read1(_CHUNK):
                    parts.append(part)
                    if len(parts) == 32:
                        yield b"".join(parts)
                        parts.clear()
        except EOFError:
            self.warn("the gzip stream is cut off, and was read as far as it goes")
        except (gzip.BadGzipFile, zlib.error) as error:
            raise self.error(f"the gzip stream is damaged ({error})") from None
        yield b"".join(parts)

    def pieces(self) -> Iterator[bytes]:
        """The content without a byte-order mark, in pieces that end anywhere."""
        pieces = self._bytes()
        first = next(pieces, b"")
        if (encoding := _wide_encoding(first)) is None:
            if first[:512].count(b"\0") > 32:
                raise self.error("it is a binary file, not JSON, CSV or Parquet")
            yield first.removeprefix(codecs.BOM_UTF8)
            yield from pieces
            return
        decoder = codecs.getincrementaldecoder(encoding)()
        try:
            yield decoder.decode(first).encode()
            yield from (decoder.decode(piece).encode() for piece in pieces)
        except UnicodeError as error:
            raise self.error(f"it starts as {encoding} but does not go on so ({error})") from None

    def chunks(self) -> Iterator[bytes]:
        """Whole lines. Only the last chunk can lack its line end."""
        held: list[bytes] = []
        old_mac = None
        for piece in self.pieces():
            if old_mac is None:
                old_mac = b"\n" not in piece and b"\r" in piece[:-1]
            piece = piece.replace(b"\r", b"\n") if old_mac else piece
            end = piece.rfind(b"\n") + 1
            if sum(map(len, held)) + (piece.find(b"\n") if end else len(piece)) > MAX_LINE:
                line = 1 + sum(part.count(b"\n") for part in self._before_long_line())
                raise self.error(f"the line is longer than the limit of {MAX_LINE // 2**20} MiB", line)
            if end:
                yield b"".join([*held, memoryview(piece)[:end]])
                held.clear()
            held.append(piece[end:])
        if any(held):
            yield b"".join(held)

    def _before_long_line(self) -> Iterator[bytes]:
        """The pieces before the first overlong line ends, read again since only an error needs their lines counted."""
        length = 0
        for piece in self.pieces():
            if length + (piece.find(b"\n") if b"\n" in piece else len(piece)) > MAX_LINE:
                return
            length = len(piece) - piece.rfind(b"\n") - 1 + length * (b"\n" not in piece)
            yield piece

    def text(self) -> str:
        data = bytearray()
        for piece in self.pieces():
            data += piece
            if len(data) > MAX_DOCUMENT:
                raise self.error("one JSON document is read whole, and the limit is 1 GiB: save it as JSON Lines")
        return decode(bytes(data))
