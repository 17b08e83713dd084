"""Two runs or checkpoints, paired by prompt."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tailmiss._support.wording import option
from tailmiss.errors import DomainError, InputError, TailmissWarning
from tailmiss.estimates import parts
from tailmiss.estimates.draws import log_avoid, pass_at_k
from tailmiss.estimates.groups import Analysis, Groups
from tailmiss.estimates.intervals import mean_over_prompts
from tailmiss.estimates.passk import Sizes, chosen_sizes, large_enough
from tailmiss.estimates.resampling import subset_interval
from tailmiss.numeric import domain
from tailmiss.numeric.domain import Array, Floats

Row = dict[str, Any]
_CURVE_POINTS = 256


def _at_step(groups: Groups, wanted: Any, name: str) -> tuple[Groups, Any]:
    """One policy's groups: those of the step asked for, or of the last."""
    steps = [str(step) for step in groups.steps]
    if wanted is not None and str(wanted) not in steps:
        known = "it has no steps" if groups.steps == (None,) else f"its steps run from {steps[0]} to {steps[-1]}"
        raise DomainError(f"the {name} log has no step {domain.show(wanted)}: {known}")
    if wanted is None and len(steps) > 1 and not all(any(map(str.isdecimal, step)) for step in steps):
        listed = ", ".join(map(domain.show, steps[:6]))
        raise DomainError(
            f"the steps of the {name} log ({listed}) have no order: choose one with {option(f'{name}_step')}"
        )
    place = len(steps) - 1 if wanted is None else steps.index(str(wanted))
    return groups.where(groups.step == place), groups.steps[place]


def _alike(base: Groups, other: Groups) -> tuple[Groups, Groups]:
    """An id's data set and a text's answer count only if both logs have them, or they tell two prompts apart."""
    for key in ("ids", "texts"):
        whole = [getattr(side, key) for side in (base, other)]
        short = [tuple(name and name.partition("\t")[0] for name in names) for names in whole]
        pairs = list(zip(whole, short, strict=True))
        if any(one == two for one, two in pairs) and all(len(set(one)) == len(set(two)) for one, two in pairs):
            base, other = (replace(side, **{key: names}) for side, names in zip((base, other), short, strict=True))  # type: ignore[arg-type]
    return base, other


def _paired(base: Groups, other: Groups) -> tuple[Groups, Groups, str]:
    """Both logs cut to their common prompts, numbered alike. Ids pair them, unless the texts say otherwise."""
    ids, texts = (
        [{getattr(side, key)[p] for p in set(side.prompt.tolist())} - {None} for side in (base, other)]
        for key in ("ids", "texts")
    )
    text_of = dict(zip(base.ids, base.texts, strict=True))
    shared = [
        (text_of[id], text) for id, text in zip(other.ids, other.texts, strict=True) if id in ids[0] and id in ids[1]
    ]
    clashes = [pair for pair in shared if None not in pair and pair[0] != pair[1]]
    by_text = not shared or any(first in texts[1] or second in texts[0] for first, second in clashes)
    if clashes:
        what = (
            "so prompts were paired by text"
            if by_text
            else "and were paired all the same: check that they are the same problems"
        )
        warnings.warn(
            f"{len(clashes):,} ids have different texts in the two logs, {what}", TailmissWarning, stacklevel=3
        )
    common = {name: place for place, name in enumerate(sorted(set.intersection(*(texts if by_text else ids))))}
    if not common:
        raise InputError(
            f"the two logs have no prompt in common: check the steps, or name a shared field by {option('prompt_key')}"
        )
    sides = []
    for side in (base, other):
        codes = np.array([common.get(name, -1) for name in (side.texts if by_text else side.ids)])[side.prompt]
        sides.append(replace(side, prompt=codes).where(codes >= 0))
    return sides[0], sides[1], "text" if by_text else "id"


def _by_prompt(groups: Groups, values: Array) -> Floats:
    return np.bincount(groups.prompt, values).astype(np.float64)


def _verdict(low: float, high: float) -> str:
    return "higher" if low > 0 else "lower" if high < 0 else "cannot tell"


def _curve(sides: Sequence[Groups], sizes: Sequence[int]) -> list[Row]:
    cells, visits, rows = [side.cells() for side in sides], [np.bincount(side.prompt) for side in sides], []
    for k in sizes:
        base, other = (
            _by_prompt(side, pass_at_k(n, c, k)[cell]) / count
            for side, (n, c, cell), count in zip(sides, cells, visits, strict=True)
        )
        difference, low, high = mean_over_prompts(other - base, np.arange(base.size), difference=True)
        row = {"k": k, "base": float(base.mean()), "other": float(other.mean()), "difference": difference}
        rows.append(row | {"low": low, "high": high, "verdict": _verdict(low, high)})
    return rows


def _paper_test(sides: Sequence[Groups], k: int) -> Row:
    """The paper takes a quarter of the rollouts. Taking all of them leaves nothing to vary, and so no test."""
    least = min(int(side.n.min()) for side in sides)
    if (subset := max(k, least // 4)) == least:
        return dict.fromkeys(("paper_low", "paper_high", "paper_subset"))
    terms: list[tuple[int, int, float]] = []
    for sign, side in zip((-1, 1), sides, strict=True):
        visits = np.bincount(side.prompt)
        terms += zip(side.n.tolist(), side.c.tolist(), (sign / visits[side.prompt] / visits.size).tolist(), strict=True)
    low, high = subset_interval(terms, subset, k)
    return {"paper_low": low, "paper_high": high, "paper_subset": subset}


def _crossings(curve: Sequence[Row]) -> list[Row]:
    """Where the measured difference changes sign. It is `clear` if intervals on both sides exclude 0."""
    signed = [row for row in curve if abs(row["difference"]) > 1e-12]
    found = []
    for place, row in enumerate(signed[1:], 1):
        if (row["difference"] > 0) != (signed[place - 1]["difference"] > 0):
            before, after = ("lower", "higher") if row["difference"] > 0 else ("higher", "lower")
            clear = before in {r["verdict"] for r in signed[:place]} and after in {r["verdict"] for r in signed[place:]}
            found.append({"k": row["k"], "other_becomes": after, "clear": clear})
    return found


def _changes(sides: Sequence[Groups]) -> Row:
    """By chance alone, a prompt's correct rollouts fall on either log at random; all on one is a loss or a gain."""
    (n0, c0), (n1, c1) = ((_by_prompt(side, side.n), _by_prompt(side, side.c)) for side in sides)
    solved = c0 + c1 > 0
    with np.errstate(under="ignore"):
        lost, gained = (float(np.exp(log_avoid(n0 + n1, c0 + c1, n))[solved].sum()) for n in (n1, n0))
    counts = {"prompts": n0.size, "lost": int((solved & (c1 == 0)).sum()), "gained": int((solved & (c0 == 0)).sum())}
    return counts | {"lost_by_chance": lost, "gained_by_chance": gained}


def _sentences(rows: Sequence[Row], crossings: Sequence[Row], changes: Row) -> list[str]:
    said = []
    for verdict, words in (
        ("higher", "The other run is higher"),
        ("lower", "The other run is lower"),
        ("cannot tell", "Cannot tell the runs apart"),
    ):
        if sizes := [str(row["k"]) for row in rows if row["verdict"] == verdict]:
            said.append(f"{words} at k = {', '.join(sizes if len(sizes) < 12 else [*sizes[:3], '...', sizes[-1]])}.")
    for crossing in crossings:
        said.append(
            f"The curves cross at k = {crossing['k']}, {'beyond' if crossing['clear'] else 'but within'} noise."
        )
    return [
        *said,
        f"Prompts lost: {changes['lost']:,} of {changes['prompts']:,}; gained: {changes['gained']:,}. "
        f"Two samples of one policy would lose about {changes['lost_by_chance']:.1f} "
        f"and gain {changes['gained_by_chance']:.1f}.",
        "low and high are 95% over prompts. The paper's test keeps the prompts fixed, so it says nothing "
        "of other prompts. Neither covers the spread between training seeds.",
    ]


def _part_by_part(base: Groups, other: Groups, k: Sizes, **options: Any) -> Analysis:
    firsts, seconds = base.by_part(), other.by_part()
    if not (shared := [value for value in firsts if value in seconds]):
        raise InputError(f"the two logs have no value of {option('by')} in common")
    if lone := [domain.show(value) for value in firsts | seconds if value not in shared]:
        warnings.warn(f"only one log has {', '.join(lone)}, which was left out", TailmissWarning, stacklevel=3)
    each = {value: compare(firsts[value], seconds[value], k, **options) for value in shared}
    means = parts.macro(list(each.values()), ("base", "other", "difference", "low", "high"))
    judged = [row | {"verdict": _verdict(row["low"], row["high"])} for row in means]
    return parts.together(each, each[shared[0]].read, judged)


def compare(
    base: Groups,
    other: Groups,
    k: Sizes = None,
    *,
    base_step: Any = None,
    other_step: Any = None,
    drop_small: bool = False,
) -> Analysis:
    """pass@k of `other` less that of `base`, on the prompts that both have, with a 95% interval over prompts.

    A log with steps is taken at its last, or at the one given. The tables are `curve`, `crossings` and `changes`.
    """
    if base.parts or other.parts:
        return _part_by_part(base, other, k, base_step=base_step, other_step=other_step, drop_small=drop_small)
    is_one_log = base is other
    (base, base_step), (other, other_step) = _at_step(base, base_step, "base"), _at_step(other, other_step, "other")
    if is_one_log and base_step == other_step:
        message = "a log is compared with itself" + (f": see {option('base_step')}" if len(base.steps) > 1 else "")
        warnings.warn(message, TailmissWarning, stacklevel=2)
    first, second, key = _paired(*_alike(base, other))
    if base.reading.get("prompt_key") == (by_row := "row number"):
        key = by_row
        warnings.warn("no field names the prompt, so the logs were paired row by row", TailmissWarning, stacklevel=2)
    sizes = chosen_sizes("k", k, int(min(first.n.min(), second.n.min())))
    sides = [large_enough(side, max(sizes), drop_small) for side in (first, second)]
    if not (kept := np.intersect1d(sides[0].prompt, sides[1].prompt)).size:
        raise DomainError(f"no prompt has {max(sizes)} rollouts in both logs")
    sides = [
        replace(side, prompt=np.searchsorted(kept, side.prompt)).where(np.isin(side.prompt, kept)) for side in sides
    ]
    unpaired = [max(0, side.prompts - kept.size) for side in (base, other)]
    if any(unpaired):
        message = (
            f"{unpaired[0]:,} prompts of the base log and {unpaired[1]:,} of the other have no partner and "
            "were left out"
        )
        warnings.warn(message, TailmissWarning, stacklevel=2)
    least = min(int(side.n.min()) for side in sides)
    grid = (
        range(1, least + 1)
        if least <= 4 * _CURVE_POINTS
        else np.unique(np.geomspace(1, least, _CURVE_POINTS).round()).astype(int).tolist()
    )
    curve, changes = _curve(sides, grid), _changes(sides)
    rows = [row | _paper_test(sides, row["k"]) | {"prompts": changes["prompts"]} for row in _curve(sides, sizes)]
    tables = {"curve": curve, "crossings": _crossings(curve), "changes": [changes]}
    read = {
        "base": base.reading | {"step": base_step, "unpaired": unpaired[0]},
        "other": other.reading | {"step": other_step, "unpaired": unpaired[1]},
        "paired_by": key,
    }
    return Analysis(rows, tables, _sentences(rows, tables["crossings"], changes), read)
