"""The harnesses for code: EvalPlus, human-eval and LiveCodeBench."""

from __future__ import annotations

import re

from tailmiss.logs.files.batch import Row
from tailmiss.logs.writers.writer import Writer


def _samples(document: Row) -> list[Row]:
    tasks = document.get("eval")
    lists = {task: rows for task, rows in tasks.items() if isinstance(rows, list)} if isinstance(tasks, dict) else {}
    samples = ((task, row) for task, rows in lists.items() for row in rows if isinstance(row, dict))
    return [row | {"task_id": task} for task, row in samples if "base_status" in row]


def _passes(row: Row) -> Row:
    statuses = [row["base_status"], *filter(None, [row.get("plus_status")])]
    return {"base and plus" if len(statuses) == 2 else "base only": all(status == "pass" for status in statuses)}


WRITERS = (
    Writer(
        "EvalPlus",
        {"task_id", "base_status"},
        {"id": ("task_id",), "verdict": ("base and plus", "base only")},
        derive=_passes,
        unpack=_samples,
    ),
    Writer("human-eval", {"task_id", "result", "passed"}, {"id": ("task_id",), "verdict": ("passed",)}),
    Writer(
        "LiveCodeBench",
        {"question_id", "graded_list"},
        {"id": ("question_id",), "verdict": ("graded_list",)},
        files=re.compile(r".*_eval_all\.json"),
    ),
)
