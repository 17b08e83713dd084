"""From what the user typed to a list of files."""

from __future__ import annotations

import glob
import os
import re
import shutil
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from decimal import Decimal
from pathlib import Path

from tailmiss.errors import InputError
from tailmiss.logs.containers import PICKLES
from tailmiss.logs.source import Source

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".eval")
_SIDECAR = re.compile(r"(.*_)?(metadata|metrics|config|summary|args|trainer_state)\.json")
_NUMBER = r"s?[-_ =]?(\d{1,15}(?:\.\d{1,3}(?=[km](?![a-z])))?)([km](?![a-z]))?"
_STEPS = [re.compile(rf"(?<![a-z])(?:{words}){_NUMBER}") for words in ("step|checkpoint|ckpt|iter|iteration", "epoch")]
_BARE = re.compile(r"(?:^|(?<=[/\\]))(\d{1,15})()(?=[./\\])")
_SEED = re.compile(r"(?<![a-z])(seed|rs|s|rank|shard|part|chunk|sample|trial|attempt|rep|worker|gpu)s?[-_ =]?\d+")


def natural(text: str) -> list[tuple[int, str]]:
    """A sort key under which step 9 comes before step 10."""
    return [
        (len(part.lstrip("0")), part.lstrip("0")) if part.isdecimal() else (2**62, part)
        for part in re.split(r"(\d+)", text)
    ]


def _logs_in(folder: Path, notes: list[str]) -> list[Path]:
    files = [path for path in folder.rglob("*") if path.is_file()]
    files = [path for path in files if not any(part.startswith(".") for part in path.relative_to(folder).parts)]
    logs = [path for path in files if path.name.lower().removesuffix(".gz").endswith(_SUFFIXES)]
    # A TRL output folder also holds checkpoints, and human-eval's input lies beside its results.
    logs = [path for path in logs if re.fullmatch(r"completions_\d+\.parquet", path.name)] or logs
    logs = logs or [path for path in files if path.suffix.lower() in PICKLES][:1]
    if not logs:
        raise InputError(f"{folder}: the folder holds no file that ends in {', '.join(_SUFFIXES)}")
    kept = [path for path in logs if not _SIDECAR.fullmatch(path.name)] or logs
    if others := len(files) - len(kept):
        notes.append(f"{folder}: {others:,} other file{'s' * (others > 1)} in the folder, not logs by name, left out")
    return kept


def find_sources(given: Sequence[str], scratch: Path, notes: list[str]) -> list[Source]:
    """Each file once. Standard input and pipes are copied to `scratch`, since a file is read more than once."""
    sources: list[Source] = []
    for text in given:
        matches = [text] if text == "-" or os.path.exists(text) else glob.glob(os.path.expanduser(text), recursive=True)
        if not matches:
            raise InputError(f"{text}: there is no such file or folder")
        for match in sorted(matches, key=natural):
            if match != "-" and (path := Path(match)).is_dir():
                sources += [
                    Source(each, str(each), False)
                    for each in sorted(_logs_in(path, notes), key=lambda p: natural(str(p)))
                ]
            elif match != "-" and path.is_file():
                sources.append(Source(path, match))
            else:
                if match == "-" and (sys.stdin is None or sys.stdin.isatty()):
                    raise InputError("standard input: nothing is piped in")
                copy = scratch / f"stream-{len(sources)}"
                with (
                    open(match, "rb") if match != "-" else nullcontext(sys.stdin.buffer) as stream,
                    copy.open("wb") as target,
                ):
                    shutil.copyfileobj(stream, target)
                sources.append(Source(copy, "standard input" if match == "-" else match))
    unique = {source.path.resolve(): source for source in sources}
    if len(unique) < len(sources):
        notes.append("a file that was named more than once was read once")
    subsets = [
        path
        for path in unique
        if path.parent.name == "effective" and path.parent.with_name("all") / path.name in unique
    ]
    if subsets:
        notes.append("the files under effective/ repeat some of those under all/, and were left out")
    return [source for path, source in unique.items() if path not in subsets]


def are_seeds(one: str, other: str) -> bool:
    """Whether two paths differ only in a number that they call a seed, a rank or the like."""
    return _SEED.sub("", one.lower()) == _SEED.sub("", other.lower())


def steps_in_names(sources: Sequence[Source]) -> tuple[Sequence[int | None], bool]:
    """The step that each file's path gives, if the paths give different ones, and whether they are bare numbers."""
    for pattern in (*_STEPS, _BARE):
        found = [pattern.findall(source.name.lower()) for source in sources]
        for place in range(-1, -1 - max(map(len, found), default=0), -1):
            parts = [each[place] if len(each) >= -place else None for each in found]
            steps = [part and int(Decimal(part[0]) * {"": 1, "k": 10**3, "m": 10**6}[part[1]]) for part in parts]
            if len(set(steps)) > 1:
                return steps, pattern is _BARE
    return [None] * len(sources), False
