"""Several runs on several benchmarks, as in a paper's main table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tailmiss.errors import DomainError
from tailmiss.estimates.groups import Groups
from tailmiss.estimates.pairing import at_step
from tailmiss.estimates.passk import Sizes, chosen_sizes, passk
from tailmiss.numeric import domain
from tailmiss.report import sentences
from tailmiss.report.analysis import MACRO, Analysis
from tailmiss.report.doubts import keeping_doubts, warn


def _at_one_step(groups: Groups, step: Any, name: str) -> Groups:
    """A log without steps, such as a base model's, is taken as it is."""
    chosen, found = at_step(groups, None if groups.steps == (None,) else step, domain.show(name), "step")
    reading = groups.reading | {"step": found}
    return replace(chosen, step=np.zeros_like(chosen.step), steps=(None,), reading=reading)


def _check_prompts(runs: Mapping[str, Groups]) -> None:
    """Numbers in one column are comparable only if they are of the same prompts."""
    sets = defaultdict(set)
    for groups in runs.values():
        for value, own in (groups.by_part() or {None: groups}).items():
            sets[value].add(frozenset(own.ids[at] or own.texts[at] for at in np.unique(own.prompt).tolist()))
    if uneven := [value for value, kinds in sets.items() if len(kinds) > 1]:
        where = "" if uneven == [None] else f" in {', '.join(map(domain.show, uneven[:6]))}"
        warn(f"the runs do not have the same prompts{where}; compare pairs two runs on those that both have")


@keeping_doubts
def results_table(
    runs: Mapping[str, Groups], k: Sizes = None, *, step: Any = None, drop_small: bool = False
) -> Analysis:
    """`tailmiss.results_table` for logs that have been read."""
    if not runs:
        raise DomainError("there are no runs: give at least one log")
    runs = {str(name): _at_one_step(groups, step, name) for name, groups in runs.items()}
    _check_prompts(runs)
    least = min(int(groups.n.min()) for groups in runs.values())
    sizes = sorted({1, *chosen_sizes("k", least if k is None else k, least)})
    rows = [
        {"run": name} | row for name, groups in runs.items() for row in passk(groups, sizes, drop_small=drop_small).rows
    ]
    columns = [{row.get("by") for row in rows if row["run"] == name} for name in runs]
    if partial := {name for name, own in zip(runs, columns, strict=True) if own != set().union(*columns)}:
        warn(f"{', '.join(map(domain.show, sorted(partial)))} lack a benchmark, and so have no macro average")
        rows = [row for row in rows if not (row["run"] in partial and row.get("by") == MACRO)]
    said = sentences.pass_rates(has_seeds=any(groups.seeds for groups in runs.values()))
    return Analysis(rows, {}, said, {"runs": {name: groups.reading for name, groups in runs.items()}})
