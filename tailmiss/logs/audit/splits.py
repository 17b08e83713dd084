"""Does a field that was not used split the groups into different problems or policies?

A field that was set before the rollouts were drawn cuts groups into parts of regular sizes. One that follows from a
rollout, such as its length or its answer, does not, however well it predicts the verdict. Only the first is tested.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailmiss._support.wording import option
from tailmiss.logs import names, paths
from tailmiss.logs.audit import seeds
from tailmiss.logs.audit.case import Case
from tailmiss.logs.frame import FILE, combined, first_rows
from tailmiss.numeric.domain import Array

_REGULAR_SHARE = 0.9
_BEYOND_CHANCE = 3.5
"""Standard deviations, for a chance of 2e-4."""
_BEYOND_CHANCE_IF_NESTED = 2.3
"""A field whose values each belong to one prompt is likelier to name a problem, so a chance of 1% is enough."""
_SUGGESTIVE = re.compile(
    r"(^|_)(model|policy|checkpoint|ckpt|source|dataset|benchmark|subset|image|question|problem)(_|$)"
)
_SETTINGS = (
    "steps",
    "method",
    "algorithm",
    "algo",
    "experiment",
    "condition",
    "variant",
    "temperature",
    "run",
    "run_id",
)
_EVALUATION = re.compile(r"(^|_)(e?val(id(ation)?|uation)?|test)$")


def _deviations(statistic: float, freedom: float) -> float:
    """A chi-squared value as standard deviations of a normal one (Wilson and Hilferty)."""
    spread = 2 / (9 * max(freedom, 1))
    return float(((statistic / max(freedom, 1)) ** (1 / 3) - 1 + spread) / spread**0.5)


@dataclass(frozen=True)
class _Cells:
    """The parts into which a field cuts the groups."""

    group: Array
    level: Array
    rollouts: Array
    n: Array
    c: Array

    @classmethod
    def of(cls, case: Case, name: str) -> _Cells:
        levels = case.frame.key(name)
        key = combined([case.groups, levels], case.frame.size)
        rows = first_rows(key)
        sums = [np.bincount(key[0], each, key[1]) for each in (np.maximum(case.n, 1), case.n, case.c)]
        return cls(case.groups[0][rows], levels[0][rows], sums[0].astype(np.int64), sums[1], sums[2])

    @cached_property
    def is_split(self) -> Array:
        result: Array = np.bincount(self.group)[self.group] > 1
        return result

    @cached_property
    def is_regular(self) -> bool:
        """Whether each value's parts have one size. Single rollouts with a few coincidences do not count."""
        if np.median(self.rollouts) == 1 < self.rollouts.max():
            return False
        pairs = combined(
            [(self.level, int(self.level.max()) + 1), (self.rollouts, int(self.rollouts.max()) + 1)], self.level.size
        )
        like_it = np.bincount(pairs[0])[pairs[0]]
        is_usual = 2 * like_it > np.bincount(self.level)[self.level]
        is_lone = np.bincount(self.level)[self.level] == 1
        is_usual &= ~is_lone | (2 * np.bincount(self.rollouts)[self.rollouts] > self.level.size)
        return bool(min(is_usual.mean(), is_usual[self.is_split].mean()) >= _REGULAR_SHARE)

    def evidence(self) -> float:
        """How far the parts' pass rates differ: in each group for itself, or the same way in all."""
        total, hits = (np.bincount(self.group, each)[self.group] for each in (self.n, self.c))
        used = self.is_split & (hits > 0) & (hits < total) & (self.n > 0) & (self.n < total)
        if not used.any():
            return 0
        n, total, rate, level = self.n[used], total[used], (hits / np.maximum(total, 1))[used], self.level[used]
        excess, spread = self.c[used] - n * rate, n * rate * (1 - rate) * total / (total - 1)
        groups, levels = np.unique(self.group[used]).size, np.unique(level)
        apart = _deviations(float(np.sum(excess**2 / spread)), n.size - groups)
        if n.size < _REGULAR_SHARE * groups * levels.size:
            return apart
        statistic = np.bincount(level, excess)[levels] ** 2 / np.bincount(level, spread)[levels]
        return max(apart, _deviations(float(statistic.sum()), levels.size - 1))


def _numbers_samples(case: Case, name: str, cells: _Cells) -> bool:
    """0, 1, 2 and so on, with one rollout each. Logs that are sorted by verdict would make it look telling."""
    levels = case.frame[name].levels
    return bool(cells.rollouts.max() == 1 and levels.size > 1 and levels[0] <= 1 and (np.diff(levels) == 1).all())


def _advice(case: Case, name: str, is_nested: bool) -> str:
    as_problems = option("prompt_key", ",".join([name, *case.schema.prompt]))
    if is_nested:
        return f"if it names the problem, pass {as_problems}"
    if seeds.may_name_seeds(case, name):
        return seeds.advice(name) + f"; if they are different problems, {as_problems}" * name.startswith("@")
    as_policies = option("by", ",".join([*case.schema.by, name])) + (
        "" if case.schema.step else f" or {option('step_key', name)}"
    )
    as_seeds = option("seed_key", name)
    return (
        f"if its values are different policies, pass {as_policies}; if training seeds, {as_seeds}; "
        f"if different problems, {as_problems}"
    )


def _finding(case: Case, name: str) -> str | None:
    cells = _Cells.of(case, name)
    if case.leaf(name) in names.OF_ONE_ROLLOUT or not cells.is_regular or _numbers_samples(case, name, cells):
        return None
    is_nested = case.frame.determines([name], *case.schema.prompt) and cells.rollouts.max() > 1
    if cells.evidence() > (_BEYOND_CHANCE_IF_NESTED if is_nested else _BEYOND_CHANCE):
        problem = "their pass rates differ beyond chance"
    elif _SUGGESTIVE.search(case.leaf(name)) and (cells.rollouts.max() > 1 or case.frame.distinct(name) <= 8):
        problem = "its name suggests that they do not belong together"
    else:
        return None
    return (
        f"rollouts that differ in {name} ({case.examples(name)}) were merged, and {problem}; "
        f"{_advice(case, name, is_nested)}"
    )


def _name_of_files(case: Case) -> str:
    """The simplest part of the path that tells the merged files apart."""
    return next(name for name in ("@file", "@folder", FILE) if case.frame.determines([*case.merged_by, name], FILE))


def unused_fields(whole: Case) -> Iterator[str]:
    case = whole.sample
    if case.options.step_key == "none":
        return
    for name in case.unused:
        if seeds.is_settled(case, name):
            continue
        if case.leaf(name) in _SETTINGS and not case.frame.determines(case.schema.policy, name):
            if case.frame.distinct(name) <= 8 or case.leaf(name) != "steps":
                yield f"rows that differ in {name} were taken as one policy's; {_advice(case, name, is_nested=False)}"
        elif not names.may_hold_verdicts(case.leaf(name)) and case.varies_in_groups(name):
            yield from filter(None, [_finding(case, name)])


def files(whole: Case) -> Iterator[str]:
    case, sources = whole.sample, whole.frame.sources
    if len(sources) == 1 or case.options.step_key == "none" or not case.varies_in_groups(FILE):
        return
    name = _name_of_files(case)
    if seeds.is_settled(case, "@seed") and case.frame.determines([*case.merged_by, "@seed"], FILE):
        return
    merged = (
        case.groups[0]
        == case.groups[0][np.argmax(case.frame[FILE].codes != case.frame[FILE].codes[case.first_of_group])]
    )
    shown = [str(case.frame[FILE].value(code)) for code in np.unique(case.frame[FILE].codes[merged]).tolist()]
    if not paths.are_seeds(shown):
        both = " and ".join(sorted(shown)[:2])
        yield (
            f"{both} share prompts, whose rollouts were merged as one policy's; {_advice(case, name, is_nested=False)}"
        )
    else:
        yield from filter(None, [_finding(case, name)])


def training_and_evaluation(case: Case) -> Iterator[str]:
    """They are different prompts at other settings, so their mean describes neither."""
    frame, at = case.frame, case.schema.policy
    for name in (name for name in sorted(frame.columns) if frame[name].count <= 5 and case.schema.step):
        words = {names.normal(str(value)) for value in frame[name].distinct()[1:]}
        is_flag = words in ({"true", "false"}, {"0", "1"}) and (
            _EVALUATION.search(case.leaf(name)) or case.leaf(name) == "is_train"
        )
        is_phase = any(word.startswith("train") for word in words) and any(map(_EVALUATION.search, words))
        if (is_flag or is_phase) and not frame.determines(at, name):
            yield (
                f"{name} marks rows of training and of evaluation, which were averaged; "
                f"{option('by', name)} keeps them apart"
            )
