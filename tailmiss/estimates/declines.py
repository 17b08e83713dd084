"""Prompts whose accuracy fell, and solutions that went, at a false discovery rate of 5%.

A prompt's history is cut in two at every step, and Fisher's one-sided test compares the halves. The least p-value is
multiplied by the number of cuts, which pays for the search. Benjamini and Hochberg's rule then picks the list.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np

from tailmiss.estimates.groups import Groups
from tailmiss.numeric.domain import Array, Floats
from tailmiss.report.analysis import Row

_FALSE_DISCOVERY_RATE = 0.05
_LEAST_SIGHTINGS = 4
"""What was seen less often could hardly show a decline, and would only make the others harder to find."""
_GONE = 0.25
"""A solution counts as lost if it kept at most this share of its rate."""


def _starts(owners: Array) -> Array:
    """For sorted owners, where each one's entries start."""
    return np.flatnonzero(np.diff(owners, prepend=-1))


def _running_sums(values: Array, starts: Array) -> tuple[Array, Array]:
    """For each entry, the sum of its owner's values up to it, and the sum of all of them."""
    lengths = np.diff(starts, append=values.size)
    sums = np.cumsum(values)
    return sums - np.repeat((sums - values)[starts], lengths), np.repeat(np.add.reduceat(values, starts), lengths)


def visit_numbers(groups: Groups) -> Array:
    """For each group, how many groups of its prompt and seed came before it."""
    track = groups.seed_codes * len(groups.ids) + groups.prompt
    order = np.lexsort((groups.step, track))
    numbers = np.empty(order.size, dtype=np.int64)
    numbers[order] = np.arange(order.size) - np.searchsorted(track[order], track[order])
    return numbers


@dataclass(frozen=True)
class _History:
    """A moment is one prompt of one seed at one step. Moments are in order of their track, and then of time."""

    groups: Groups
    time: Array
    """For each group."""
    moment: Array
    """For each group."""
    example: Array
    """A group of each moment."""
    track: Array
    rollouts_so_far: Array
    rollouts: Array
    cuts: Array

    @classmethod
    def of(cls, groups: Groups) -> _History:
        time = visit_numbers(groups) if groups.steps == (None,) else groups.step
        track = np.unique(groups.seed_codes * len(groups.ids) + groups.prompt, return_inverse=True)[1]
        _, example, moment = np.unique(track * (int(time.max()) + 1) + time, return_index=True, return_inverse=True)
        track = track[example]
        so_far, in_all = _running_sums(np.bincount(moment, groups.n), _starts(track))
        return cls(groups, time, moment, example, track, so_far, in_all, np.bincount(track)[track] - 1)

    def row(self, moment: int) -> Row:
        group = self.example[moment]
        seed = {"seed": self.groups.seeds[self.groups.seed_codes[group]]} if self.groups.seeds else {}
        return seed | {"prompt": self.groups.name_of(int(self.groups.prompt[group]))}

    def step_after(self, moment: int) -> object:
        time = int(self.time[self.example[moment + 1]])
        return time + 1 if self.groups.steps == (None,) else self.groups.steps[time]


@np.errstate(divide="ignore", invalid="ignore")
def log_fisher_bound(hits_before: Floats, before: Floats, hits: Floats, total: Floats) -> Floats:
    """At least the log of Fisher's one-sided p-value, and close to it where that is small.

    The hypergeometric terms fall ever faster, so their sum is at most that of a geometric series.
    """
    from scipy.special import gammaln

    table = [hits_before, before - hits_before, hits - hits_before, total - before - hits + hits_before]
    margins = [before, total - before, hits, total - hits]
    log_chance = sum(gammaln(each + 1) for each in margins) - sum(gammaln(each + 1) for each in [*table, total])
    ratio = table[1] * table[2] / ((table[0] + 1) * (table[3] + 1))
    return np.minimum(np.where(ratio < 1, log_chance - np.log1p(-ratio), 0), 0)


def _discoveries(p_values: Floats) -> Array:
    order = np.argsort(p_values, kind="stable")
    passes = p_values[order] * order.size <= _FALSE_DISCOVERY_RATE * np.arange(1, order.size + 1)
    return order[: np.max(np.flatnonzero(passes), initial=-1) + 1]


@np.errstate(under="ignore")
def _declines(history: _History, unit: Array, moment: Array, hits: Array, kept: float) -> list[tuple[int, Row]]:
    """The sightings are in order of their unit, and then of time. Each finding comes with one of its sightings.

    The best cut for a decline lies right after a sighting, so the work follows the number of those.
    """
    if not unit.size:
        return []
    starts = _starts(unit)
    hits_so_far, hits_in_all = _running_sums(hits.astype(np.float64), starts)
    so_far, in_all = history.rollouts_so_far[moment], history.rollouts[moment]
    logs = log_fisher_bound(hits_so_far, so_far, hits_in_all, in_all)
    best = np.lexsort((logs, unit))[starts]
    best = best[(hits_in_all[best] >= _LEAST_SIGHTINGS) & (history.cuts[moment[best]] > 0)]
    before = hits_so_far[best] / so_far[best]
    after = (hits_in_all - hits_so_far)[best] / np.maximum(in_all - so_far, 1)[best]
    is_decline = (after <= kept * before) & (so_far[best] < in_all[best])
    p_values = np.where(is_decline, np.minimum(np.exp(logs[best]) * history.cuts[moment[best]], 1), 1)
    return [
        (
            int(best[place]),
            {
                "before": float(before[place]),
                "after": float(after[place]),
                "step": history.step_after(moment[best[place]]),
                "p_value": float(p_values[place]),
            },
        )
        for place in _discoveries(p_values)
    ]


def can_be_followed(groups: Groups) -> bool:
    """Whether a prompt comes up at several times whose order is known."""
    return groups.has_ordered_steps and bool(_History.of(groups).cuts.any())


def fallen_prompts(groups: Groups) -> list[Row]:
    """`before` and `after` are the prompt's accuracies, and `step` is the first of the later ones."""
    if not groups.has_ordered_steps:
        return []
    history = _History.of(groups)
    hits = np.bincount(history.moment, groups.c)
    moments = np.flatnonzero(hits)
    found = _declines(history, history.track[moments], moments, hits[moments], kept=1)
    return [history.row(moments[sighting]) | row for sighting, row in found]


def lost_solutions(groups: Groups) -> list[Row]:
    """`before` and `after` are the solution's shares of the prompt's rollouts."""
    if not groups.has_ordered_steps or groups.mode_labels is None:
        return []
    history = _History.of(groups)
    owners, counts = groups.solution_counts()
    labels = list(itertools.chain.from_iterable(groups.mode_labels))
    code_of = {label: code for code, label in enumerate(dict.fromkeys(labels))}
    codes = np.fromiter(map(code_of.__getitem__, labels), np.int64, len(labels))
    moments = history.moment[owners]
    units = np.unique(history.track[moments] * len(code_of) + codes, return_inverse=True)[1]
    _, firsts, sighting = np.unique(units * history.track.size + moments, return_index=True, return_inverse=True)
    found = _declines(history, units[firsts], moments[firsts], np.bincount(sighting, counts), _GONE)
    return [history.row(moments[firsts[at]]) | {"solution": labels[firsts[at]]} | row for at, row in found]
