"""The trainer's own log: a folder with one JSON Lines file for each batch of rollouts.

A file appears whole or not at all, so a killed run leaves a log that can be read.
"""

from __future__ import annotations

import hashlib
import itertools
import json
import math
import numbers
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from tailmiss._support.files import prepare_folder, write_atomically
from tailmiss.errors import TailmissWarning
from tailmiss.numeric.domain import Floats
from tailmiss.training.watching import Label

FORMAT = "tailmiss-rollouts"
VERSION = 1
FILE_NAME = re.compile(r"rollouts-(\d+)-\d+\.jsonl")


def as_label(value: object) -> str | int:
    """What JSON can hold, and is the same in every process."""
    if isinstance(value, numbers.Integral):
        return int(value)
    if value is None or not str(value).strip():
        return "unlabelled"
    return str(sorted(map(str, value)) if isinstance(value, set | frozenset) else value)


def _lasting(value: object) -> str:
    """For a column that JSON cannot hold, such as an image."""
    return hashlib.sha256(value.tobytes()).hexdigest() if hasattr(value, "tobytes") else type(value).__name__


def prompt_id(example: Mapping[str, Any]) -> str | int:
    """The data set's own `prompt_id`, or else a digest of the whole row."""
    if example.get("prompt_id") is not None:
        return as_label(example["prompt_id"])
    return hashlib.sha256(json.dumps(dict(example), sort_keys=True, default=_lasting).encode()).hexdigest()[:16]


class RolloutLog:
    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder = Path(folder)
        prepare_folder(self._folder)
        self._step = 0
        self._batches = 0
        """How many have been written at that step."""

    def start(self, finished_steps: int) -> None:
        """Rollouts of later steps come from updates that were thrown away. They move to a folder that readers skip."""
        self._step = self._batches = 0
        steps = {path: int(found[1]) for path in self._folder.iterdir() if (found := FILE_NAME.fullmatch(path.name))}
        if not (stale := [path for path, step in steps.items() if step > finished_steps]):
            return
        names = (self._folder / f".superseded-{number}" for number in itertools.count(1))
        aside = next(name for name in names if not name.exists())
        aside.mkdir()
        for path in stale:
            path.rename(aside / path.name)
        if not finished_steps:
            warnings.warn(f"rollout_log held an earlier run, which is now in {aside}", TailmissWarning, stacklevel=1)

    def write(
        self, step: int, prompts: Sequence[Label], verdicts: Floats, rewards: Floats, labels: Sequence[Label] | None
    ) -> None:
        """The arrays have a row for each group, and the lists an entry for each rollout."""
        self._batches = self._batches + 1 if step == self._step else 1
        self._step = step
        rows = list(self._rows(prompts, verdicts, rewards))
        if labels is not None:
            rows = [row | {"solution": label} for row, label in zip(rows, labels, strict=True)]
        path = self._folder / f"rollouts-{step:06}-{self._batches}.jsonl"
        write_atomically(path, "".join(json.dumps(row) + "\n" for row in rows))

    def _rows(self, prompts: Sequence[Label], verdicts: Floats, rewards: Floats) -> Iterator[dict[str, Any]]:
        groups, size = verdicts.shape
        for place, (verdict, reward) in enumerate(
            zip(verdicts.ravel().tolist(), rewards.ravel().tolist(), strict=True)
        ):
            yield {
                "format": FORMAT,
                "version": VERSION,
                "step": self._step,
                "group": (self._batches - 1) * groups + place // size,
                "prompt_id": prompts[place - place % size],
                "correct": None if math.isnan(verdict) else bool(verdict),
                "reward": reward if math.isfinite(reward) else None,
            }
