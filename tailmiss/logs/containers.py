"""Tell what kind of file a source is, from its content."""

from __future__ import annotations

import json
import sys
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from tailmiss._extras import require
from tailmiss.logs import documents, formats
from tailmiss.logs.delimited import Delimited
from tailmiss.logs.jsonl import JsonLines
from tailmiss.logs.options import Options
from tailmiss.logs.source import MAX_DOCUMENT, Source, decode
from tailmiss.logs.table import SAMPLE, Batch, Row, Table, listed

PICKLES = (".pt", ".pth", ".pkl", ".pickle")
_PICKLE = (
    "it is a pickle, and loading one can run code. If you trust it, load it yourself and save each rollout's prompt "
    "and reward as JSON Lines; in slime's files they are group_index and reward, under samples"
)
_PACKED = {b"BZh": "bzip2", b"\xfd7zXZ": "xz", b"\x28\xb5\x2f\xfd": "zstd"}


class _Parquet(Table):
    kind = "Parquet"

    def __init__(self, source: Source) -> None:
        self.source = source

    def _read(self, size: int, keys: Sequence[str] | None = None) -> Iterator[Any]:
        parquet = require("pyarrow.parquet", "parquet", f"reading {self.source.name}")
        try:
            with parquet.ParquetFile(self.source.path) as file:
                present = None if keys is None else [key for key in keys if key in file.schema_arrow.names]
                for batch in file.iter_batches(size, columns=present):
                    yield batch.num_rows, batch.to_pydict()
        except (sys.modules["pyarrow"].ArrowException, OSError, ValueError, OverflowError) as error:
            raise self.source.error(f"the Parquet file is damaged or unfinished ({error})") from None

    def rows(self) -> Iterator[tuple[str, Row]]:
        rows = (
            dict(zip(part, row, strict=True))
            for _, part in self._read(SAMPLE)
            for row in zip(*part.values(), strict=True)
        )
        return ((f"row {number}", row) for number, row in enumerate(rows, 1))

    def batches(self, keys: Sequence[str]) -> Iterator[Batch]:
        first = 1
        for count, part in self._read(4096, keys):
            places = [f"row {number}" for number in range(first, first + count)]
            yield Batch([part.get(key, [None] * count) for key in keys], places.__getitem__)
            first += count


def _inspect_archive(source: Source) -> Any:
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile
    try:
        with zipfile.ZipFile(source.path) as archive:
            members = archive.namelist()
            parts = [name for name in members if name == "summaries.json"]
            parts = parts or [name for name in members if name.startswith("samples/") and name.endswith(".json")]
            if any(name.endswith(".pkl") for name in members):
                raise source.error(_PICKLE)
            if not parts:
                raise source.error("it is an archive or a workbook, and no Inspect log: unpack it, or save it as CSV")
            if sum(archive.getinfo(name).file_size for name in parts) > MAX_DOCUMENT:
                raise source.error("its samples exceed the limit of 1 GiB")
            contents = [archive.read(name) for name in dict.fromkeys(parts)]
            header = archive.read("header.json") if "header.json" in members else b"{}"
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, RuntimeError) as error:
        raise source.error(f"the archive is damaged ({error})") from None
    try:
        head, *loaded = map(json.loads, [header, *contents])
    except (ValueError, RecursionError) as error:
        raise source.error(f"the archive holds invalid JSON ({error})") from None
    about = head.get("eval") if isinstance(head, dict) else None
    return {"eval": about or {}, "samples": loaded[0] if parts == ["summaries.json"] else loaded}


def _is_json_lines(source: Source, head: bytes) -> bool:
    first, _, rest = head.partition(b"\n" if b"\n" in head else b"\r")
    if first.strip() == b"{" or not first.startswith(b"{"):
        return False
    if {".jsonl", ".ndjson"} & {suffix.lower() for suffix in source.path.suffixes}:
        return True
    try:
        return bool(rest.strip()) and isinstance(json.loads(decode(first)), dict)
    except (ValueError, RecursionError):
        return rest.startswith(b"{")


def of_document(document: Any, kind: str, name: str, options: Options) -> Table:
    return listed(kind, formats.unpack(document) or documents.rows_of(document, name, options))


def open_table(source: Source, options: Options) -> Table:
    magic = source.magic()
    if source.path.suffix.lower() in PICKLES or (magic[:1] == b"\x80" and magic[1:2] in b"\2\3\4\5"):
        raise source.error(_PICKLE)
    if packed := [name for start, name in _PACKED.items() if magic.startswith(start)]:
        raise source.error(f"it is compressed with {packed[0]}, and only gzip is read: unpack it first")
    if magic.startswith(b"PAR1"):
        return _Parquet(source)
    if magic.startswith(b"PK\3\4"):
        return of_document(_inspect_archive(source), "zip", source.name, options)
    head = next(filter(None, map(bytes.lstrip, source.pieces())), b"")
    if _is_json_lines(source, head):
        return JsonLines(source)
    suffixes = {suffix.lower() for suffix in source.path.suffixes}
    if head and not suffixes & {".csv", ".tsv"} and (head[:1] in b"{[" or suffixes & {".json", ".jsonl", ".ndjson"}):
        return of_document(documents.load(source), "JSON", source.name, options)
    return Delimited(source, options.flagged)
