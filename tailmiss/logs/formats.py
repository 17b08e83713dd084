"""The trainers and harnesses that are recognised, each as a small declaration on top of the generic reader."""

from __future__ import annotations

import hashlib
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tailmiss.errors import InputError
from tailmiss.logs import values
from tailmiss.logs.options import Options
from tailmiss.logs.source import Source
from tailmiss.logs.table import Derived, Row, Table, listed

_INSPECT_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_TRL_COLUMNS = {"step", "prompt", "completion", "advantage"}


@dataclass(frozen=True)
class Format:
    """A format is recognised by the fields in `needs`. `keys` gives, for a role, the fields to try in order.

    A role with no entry is found as in any file, and one with an empty entry is not used.
    """

    name: str
    needs: set[str]
    keys: dict[str, tuple[str, ...]] = field(default_factory=dict)
    prepare: Callable[[Table, Source, Options], Table] | None = None
    check: Callable[[Row], bool] = lambda row: True
    threshold: float | None = None


def unpack(document: Any) -> list[Row] | None:
    """The rows of the formats that are one nested document."""
    if not isinstance(document, dict) or not isinstance(document.get("eval"), dict):
        return None
    if isinstance(samples := document.get("samples"), list):
        about = {key: document["eval"].get(key) for key in ("model", "task")}
        return [sample | about for sample in samples if isinstance(sample, dict)]
    tasks = [(task, rows) for task, rows in document["eval"].items() if isinstance(rows, list)]
    return [
        row | {"task_id": task}
        for task, rows in tasks
        for row in rows
        if isinstance(row, dict) and "base_status" in row
    ]


def _each(change: Callable[[Row], Row]) -> Callable[[Table, Source, Options], Table]:
    def prepare(table: Table, source: Source, options: Options) -> Table:
        def rows() -> Iterator[tuple[str, Row]]:
            for place, row in table.rows():
                try:
                    yield place, row | change(row)
                except (values.BadValue, AttributeError, KeyError, TypeError) as error:
                    raise InputError(
                        f"{source.name}, {place}: the record does not follow its format ({error})"
                    ) from None

        return Derived(table.kind, rows)

    return prepare


def _evalplus(row: Row) -> Row:
    statuses = [row["base_status"], *filter(None, [row.get("plus_status")])]
    return {"base and plus" if len(statuses) == 2 else "base only": all(status == "pass" for status in statuses)}


def _inspect(row: Row) -> Row:
    def grade(value: Any) -> Any:
        return _INSPECT_GRADES.get(value, value) if isinstance(value, str) else value

    found = {name: score.get("value") for name, score in (row.get("scores") or {}).items()}
    scores = {
        name: {k: grade(v) for k, v in value.items()} if isinstance(value, dict) else grade(value)
        for name, value in found.items()
    }
    return {"scores": scores}


def _episode(row: Row) -> Row:
    traces = [trace for trace in row.get("traces") or () if (trace.get("agent") or {}).get("trainable", True)]
    if len(traces) > 1:
        raise values.BadValue("several agents are scored in one episode, so it has no single verdict")
    parts = (traces[0].get("rewards") or {}) if traces else {}
    total = sum(part["score"] * part.get("weight", 1) for part in parts.values()) if parts else None
    return {"reward": total, "rewards": {name: part["score"] for name, part in parts.items()}}


def _lm_eval(row: Row) -> Row:
    if any(len(repeats) > 1 for repeats in row["resps"]):
        raise values.BadValue(
            "lm-eval reduces repeats to one number, so the file has no per-rollout verdicts: "
            "run it once for each seed with repeats: 1, and pass all the files"
        )
    return {"scores": {name: row.get(name) for name in row.get("metrics") or ()}}


def _trl(table: Table, source: Source, options: Options) -> Table:
    """TRL stores no group size. Groups are runs of one prompt, cut to the size that the runs share."""
    rows = [row for _, row in table.rows()]
    runs = [len(list(run)) for _, run in itertools.groupby(rows, key=lambda row: row.get("prompt"))]

    def balanced(sizes: list[int]) -> bool:
        gains = (row.get("advantage") for row in rows)
        sums = (sum(gain for gain in itertools.islice(gains, size) if isinstance(gain, float)) for size in sizes)
        return all(abs(total) < 0.05 for total in list(sums))

    size = options.group_size or math.gcd(*runs)
    if options.group_size and any(run % size for run in runs):
        raise source.error(
            f"--group-size {size} does not fit: one prompt fills {next(r for r in runs if r % size)} rows in a row"
        )
    sizes = [size] * (len(rows) // size)
    if not options.group_size and (size == 1 or not balanced(sizes)):
        sizes = runs
        if len(set(runs)) > 1:
            source.warn("its groups differ in size, so evaluation rows may be mixed in")
    if not balanced(sizes):
        source.warn("the advantages of a group do not sum to 0, so the groups may be wrong: check --group-size")
    content = repr([{key: value for key, value in row.items() if key != "step"} for row in rows])
    source.fingerprint = hashlib.sha256(content.encode()).hexdigest()
    for row, block in zip(rows, (block for block, size in enumerate(sizes) for _ in range(size)), strict=True):
        row["position"] = f"{source.fingerprint[:12]}:{block}"
    return listed(table.kind, rows)


def _has_verl_uid(row: Row) -> bool:
    parts = str(row["uid"]).rsplit("_", 2)
    return len(parts) == 3 and parts[1].isdecimal() and parts[2].isdecimal()


_VERL = {"input", "output", "score", "step"}
_VERL_KEYS = {"text": ("input",), "value": ("acc", "score"), "rollout": (), "size": ()}
FORMATS = (
    Format("verl V1", _VERL | {"uid"}, _VERL_KEYS | {"id": (), "piece": ("uid",)}, check=_has_verl_uid),
    Format("verl", _VERL, _VERL_KEYS),
    Format("TRL", _TRL_COLUMNS, {"group": ("position",), "value": ("*",), "size": ()}, _trl),
    Format(
        "EvalPlus",
        {"task_id", "base_status"},
        {"id": ("task_id",), "value": ("base and plus", "base only")},
        _each(_evalplus),
    ),
    Format("human-eval", {"task_id", "result", "passed"}, {"id": ("task_id",), "value": ("passed",)}),
    Format(
        "Inspect",
        {"id", "epoch", "scores"},
        {"id": ("id",), "text": (), "step": (), "value": ("scores.*",), "size": (), "set": ("task",)}
        | {"policy": ("model",), "aside": ()},
        _each(_inspect),
        threshold=1.0,  # As in its own pass_at: partial credit is no pass.
    ),
    Format(
        "verifiers",
        {"task", "group", "ok"},
        {
            "id": ("task.key", "task.hash", "task.data.id", "task.data.idx"),
            "text": ("task.data.prompt",),
            "group": ("group.id",),
            "set": ("env.id",),
            "step": ("run.work.step",),
            "policy": ("run.work.type",),
            "value": ("reward",),
            "rollout": (),
        },
        _each(_episode),
    ),
    Format(
        "verifiers",
        {"prompt", "completion", "reward", "task", "answer"},
        {"id": ("example_id", "id"), "text": ("prompt",), "answer": ("answer",), "value": ("reward",)},
    ),
    # Its data sets repeat a question under new indices, so the question is the key.
    Format(
        "Qwen2.5-Math",
        {"idx", "question", "gt", "code", "pred", "score"},
        {"id": (), "text": ("question",), "value": ("score",)},
    ),
    Format("LiveCodeBench", {"question_id", "graded_list"}, {"id": ("question_id",), "value": ("graded_list",)}),
    Format(
        "lm-eval",
        {"doc_id", "resps", "filtered_resps"},
        {"id": ("doc_hash", "doc_id"), "text": (), "value": ("scores.*",)},
        _each(_lm_eval),
    ),
)
GENERIC = Format("generic", set())


def recognise(sample: list[Row]) -> Format:
    return next((f for f in FORMATS if any(f.needs <= row.keys() and f.check(row) for row in sample[:20])), GENERIC)
