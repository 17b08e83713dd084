"""Two logs brought to one step each, and to the prompts that both have."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from tailmiss._support.wording import option
from tailmiss.errors import DomainError, InputError
from tailmiss.estimates.groups import Groups
from tailmiss.estimates.passk import Sizes, chosen_sizes, large_enough
from tailmiss.numeric import domain
from tailmiss.numeric.domain import Array
from tailmiss.report.doubts import warn

_BY_ROW = "row number"


@dataclass(frozen=True)
class Pair:
    """In both logs, prompts are numbered alike from 0 on, and every seed has every prompt."""

    base: Groups
    other: Groups
    sizes: list[int]
    read: dict[str, Any]

    @property
    def sides(self) -> tuple[Groups, Groups]:
        return self.base, self.other

    @property
    def prompts(self) -> int:
        return len(self.base.names)

    @property
    def least_size(self) -> int:
        return min(int(side.n.min()) for side in self.sides)


def at_step(groups: Groups, wanted: Any, name: str, key: str) -> tuple[Groups, Any]:
    """The groups of the step asked for, or of the last. `key` is the option that chooses it."""
    steps = [str(step) for step in groups.steps]
    if wanted is not None and str(wanted) not in steps:
        known = "it has no steps" if groups.steps == (None,) else f"its steps run from {steps[0]} to {steps[-1]}"
        raise DomainError(f"the {name} log has no step {domain.show(wanted)}: {known}")
    if wanted is None and not groups.has_ordered_steps:
        listed = ", ".join(map(domain.show, steps[:6]))
        raise DomainError(f"the steps of the {name} log ({listed}) have no order: choose one with {option(key)}")
    place = len(steps) - 1 if wanted is None else steps.index(str(wanted))
    chosen = groups.where(groups.step == place)
    if (absent := np.setdiff1d(groups.seed_codes, chosen.seed_codes)).size:
        listed = ", ".join(domain.show(groups.seeds[code]) for code in absent[:6])
        warn(f"at step {steps[place]} the {name} log lacks the seeds {listed}; {option(key)} chooses another step")
    return chosen, groups.steps[place]


def _alike(base: Groups, other: Groups) -> tuple[Groups, Groups]:
    """An id's data set and a text's answer count only if both logs have them, or they tell two prompts apart."""
    for key in ("ids", "texts"):
        whole = [getattr(side, key) for side in (base, other)]
        short = [tuple(name and name.partition("\t")[0] for name in names) for names in whole]
        pairs = list(zip(whole, short, strict=True))
        if any(one == two for one, two in pairs) and all(len(set(one)) == len(set(two)) for one, two in pairs):
            changes: list[dict[str, Any]] = [{key: names} for names in short]
            base, other = replace(base, **changes[0]), replace(other, **changes[1])
    return base, other


def _present(side: Groups, key: str) -> set[str]:
    names = getattr(side, key)
    return {names[prompt] for prompt in np.unique(side.prompt).tolist()} - {None}


def _pairing_key(base: Groups, other: Groups) -> str:
    """Ids pair the prompts, unless the texts say otherwise."""
    ids = _present(base, "ids") & _present(other, "ids")
    text_of = dict(zip(base.ids, base.texts, strict=True))
    shared = [(text_of[id], text) for id, text in zip(other.ids, other.texts, strict=True) if id in ids]
    clashes = [pair for pair in shared if None not in pair and pair[0] != pair[1]]
    if not clashes:
        return "id" if shared else "text"
    base_texts, other_texts = _present(base, "texts"), _present(other, "texts")
    by_text = any(first in other_texts or second in base_texts for first, second in clashes)
    outcome = "so prompts were paired by text"
    if not by_text:
        outcome = "and were paired all the same: check that they are the same problems"
    warn(f"{len(clashes):,} ids have different texts in the two logs, {outcome}")
    return "text" if by_text else "id"


def _renumbered(side: Groups, numbers: Array) -> Groups:
    """`numbers` has each prompt's new number, or -1 to leave it out."""
    old = np.zeros(numbers.max() + 1, dtype=np.int64)
    old[numbers[numbers >= 0]] = np.flatnonzero(numbers >= 0)
    kept = old.tolist()
    return replace(
        side,
        prompt=numbers[side.prompt],
        ids=tuple(side.ids[prompt] for prompt in kept),
        texts=tuple(side.texts[prompt] for prompt in kept),
        names=tuple(map(side.name_of, kept)),
    ).where(numbers[side.prompt] >= 0)


def _common(base: Groups, other: Groups, key: str) -> list[Groups]:
    shared = sorted(_present(base, f"{key}s") & _present(other, f"{key}s"))
    if not shared:
        raise InputError(
            f"the two logs have no prompt in common: check the steps, or name a shared field by {option('prompt_key')}"
        )
    number = {name: place for place, name in enumerate(shared)}
    return [
        _renumbered(side, np.array([number.get(name, -1) for name in getattr(side, f"{key}s")]))
        for side in (base, other)
    ]


def _complete(sides: list[Groups], k: int, drop_small: bool) -> list[Groups]:
    """Cut to the prompts on which every seed of both logs has enough rollouts."""
    sides = [large_enough(side, k, drop_small) for side in sides]
    kept = reduce(np.intersect1d, (own.prompt for side in sides for _, own in side.by_seed()))
    if not kept.size:
        seeds = " and in every seed" * any(side.seeds for side in sides)
        raise DomainError(f"no prompt has {k} rollouts in both logs{seeds}")
    numbers = np.full(len(sides[0].names), -1)
    numbers[kept] = np.arange(kept.size)
    return [_renumbered(side, numbers) for side in sides]


def paired(base: Groups, other: Groups, k: Sizes, *, base_step: Any, other_step: Any, drop_small: bool) -> Pair:
    is_one_log = base is other
    base, base_step = at_step(base, base_step, "base", "base_step")
    other, other_step = at_step(other, other_step, "other", "other_step")
    if is_one_log and base_step == other_step:
        warn("a log is compared with itself" + (f": see {option('base_step')}" if len(base.steps) > 1 else ""))
    base, other = _alike(base, other)
    key = _pairing_key(base, other)
    sides = _common(base, other, key)
    if base.reading.get("prompt_key") == _BY_ROW:
        key = _BY_ROW
        warn("no field names the prompt, so the logs were paired row by row")
    sizes = chosen_sizes("k", k, min(int(side.n.min()) for side in sides))
    sides = _complete(sides, max(sizes), drop_small)
    unpaired = [max(0, side.prompts - len(sides[0].names)) for side in (base, other)]
    if any(unpaired):
        seeds = ", or are missing from a seed," * bool(base.seeds or other.seeds)
        warn(
            f"{unpaired[0]:,} prompts of the base log and {unpaired[1]:,} of the other have no partner{seeds} and "
            "were left out"
        )
    read = {
        "base": base.reading | {"step": base_step, "unpaired": unpaired[0]},
        "other": other.reading | {"step": other_step, "unpaired": unpaired[1]},
        "paired_by": key,
    }
    return Pair(sides[0], sides[1], sizes, read)
