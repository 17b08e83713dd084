"""pass@k and pass^k of a log."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from tailmiss._support.wording import option
from tailmiss.errors import DomainError, TailmissWarning
from tailmiss.estimates import parts
from tailmiss.estimates.draws import pass_all_k, pass_at_k
from tailmiss.estimates.groups import Analysis, Groups
from tailmiss.estimates.intervals import mean_over_prompts
from tailmiss.numeric import domain

Sizes = int | Iterable[int] | None
_ESTIMATES = ("pass_at_k", "low", "high", "pass_all_k", "all_low", "all_high")
_MAX_SIZE = 10**7


def chosen_sizes(name: str, given: Sizes, largest: int, first: int = 1) -> list[int]:
    """The user's sizes, or else the powers of two up to `largest`, and that."""
    if given is None:
        return sorted({largest, *(2**power for power in range(first - 1, largest.bit_length()))})
    sizes = [
        domain.as_integer(name, size, least=1, most=_MAX_SIZE)
        for size in (
            np.ravel(given).tolist()
            if isinstance(given, np.ndarray | str) or not isinstance(given, Iterable)
            else given
        )
    ]
    if not sizes:
        raise DomainError(f"{name} is empty: need at least one value")
    return sizes


def large_enough(groups: Groups, k: int, drop_small: bool) -> Groups:
    """The groups with at least k rollouts. Leaving others out can bias the answer, so the user has to ask."""
    if not (small := int((groups.n < k).sum())):
        return groups
    if small == groups.n.size or not drop_small:
        way_out = f"; {option('drop_small')} leaves out the {small:,} of {groups.n.size:,} groups that are too small"
        raise DomainError(
            f"k = {k} is above n = {groups.n.min()}, the scored rollouts of the smallest group, and no unbiased "
            f"estimate exists there{way_out if small < groups.n.size else ''}"
        )
    warnings.warn(
        f"{small:,} of {groups.n.size:,} groups have under {k} rollouts and were left out",
        TailmissWarning,
        stacklevel=3,
    )
    return groups.where(groups.n >= k)


def passk(groups: Groups, k: Sizes = None, *, drop_small: bool = False) -> Analysis:
    """Unbiased pass@k and pass^k for each step and k, averaged over groups, with 95% intervals over prompts.

    By default k runs over the powers of two up to the smallest group. With `drop_small`, groups too small for the
    largest k are left out of every row, so that the rows stay comparable.
    """
    sizes = chosen_sizes("k", k, int(groups.n.min()))
    rows = []
    if groups.parts:
        each = {value: passk(own, sizes, drop_small=drop_small) for value, own in groups.by_part().items()}
        return parts.together(each, groups.reading, parts.macro(list(each.values()), _ESTIMATES))
    for step, part in large_enough(groups, max(sizes), drop_small).by_step():
        n, c, cell = part.cells()
        for size in sizes:
            row: dict[str, Any] = {"k": size} if step is None else {"step": step, "k": size}
            for function, keys in (
                (pass_at_k, ("pass_at_k", "low", "high")),
                (pass_all_k, ("pass_all_k", "all_low", "all_high")),
            ):
                row |= zip(keys, mean_over_prompts(np.asarray(function(n, c, size))[cell], part.prompt), strict=True)
            rows.append(row | {"prompts": part.prompts})
    sentences = ["Intervals are 95%, over prompts. pass_all_k is pass^k, the chance that all k rollouts are correct."]
    return Analysis(rows, {}, sentences, groups.reading)
