"""Group advantages and the focal weight (F1 to F3)."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tailmiss.errors import DomainError
from tailmiss.numeric import domain
from tailmiss.numeric.weights import Method, check_method
from tailmiss.training import arrays
from tailmiss.training.arrays import Tensor, setting
from tailmiss.training.grouping import Labelled, LastAxis


class _Batch:
    """Checked rewards with their groups and verdicts. Nothing here reads a value back from a device."""

    def __init__(self, rewards: Any, groups: Any, threshold: float, correct: Any) -> None:
        self.given = given = arrays.as_floating(arrays.constant(arrays.as_tensor("rewards", rewards)))
        self.xp = xp = arrays.namespace(given)
        on_host = arrays.library(given) == "numpy"
        if given.ndim == 0:
            raise DomainError("rewards is a single number: need an array whose last axis is the group")
        if on_host:
            domain.require(~np.isinf(given), "rewards", given, "a finite reward, or NaN for an unscored rollout")
        self.groups: LastAxis | Labelled = LastAxis() if groups is None else Labelled(groups, given)
        self.rewards, self.scored = arrays.widened(given), ~xp.isnan(given)
        level = setting("threshold", threshold)
        if correct is None:
            correct = arrays.at_least(given, level)
        else:
            correct = arrays.as_tensor("correct", correct)
            arrays.check_shape("correct", correct, "rewards", given.shape)
            if arrays.library(correct) == "numpy":
                excused = ~self.scored if on_host else np.isnan(correct)
                domain.require(np.isin(correct, (0, 1)) | excused, "correct", correct, "true or false (1 or 0)")
            correct = arrays.as_tensor("correct", correct, like=given)
            self.scored, correct = self.scored & ~xp.isnan(correct), correct >= 0.5
        self.correct = xp.astype(correct & self.scored, self.rewards.dtype)
        self.size = self.groups.sum(xp.astype(self.scored, self.rewards.dtype))
        self.hits = self.groups.sum(self.correct)

    def ratio(self, top: Tensor, bottom: Tensor) -> Tensor:
        """top / bottom, for a top that is 0 wherever the bottom is not positive."""
        return top / self.xp.where(bottom > 0, bottom, self.xp.ones_like(bottom))

    def weight(self, gamma: float, smoothing: float) -> Tensor:
        gamma, alpha = setting("gamma", gamma, least=0), setting("smoothing", smoothing, least=0)
        wrong = self.ratio(self.size - self.hits + alpha, self.size + 2 * alpha)
        return self.xp.where(self.size > 0, wrong**gamma, self.xp.ones_like(wrong))

    def centred(self) -> tuple[Tensor, Tensor]:
        """The rewards less their group's mean, in units of the group's range; and that range.

        Measuring from the group's largest reward keeps a constant group exactly 0, and close rewards apart.
        """
        xp, zeros = self.xp, self.xp.zeros_like(self.rewards)
        top = self.groups.max(xp.where(self.scored, self.rewards, zeros - math.inf))
        below = xp.where(self.scored, top - self.rewards, zeros)
        span = self.groups.max(below)
        below = self.ratio(below, span)
        return xp.where(self.scored, self.ratio(self.groups.sum(below), self.size) - below, zeros), span

    def result(self, values: Tensor) -> Tensor:
        return self.xp.astype(values + self.xp.zeros_like(self.rewards), self.given.dtype)


def group_advantages(
    rewards: Any,
    *,
    groups: Any = None,
    gamma: float = 0.0,
    method: Method = "grpo",
    threshold: float = 0.5,
    correct: Any = None,
    ddof: int = 1,
    eps: float = 1e-6,
    smoothing: float = 0.0,
) -> Tensor:
    """Each rollout's advantage times its group's focal weight, in the rewards' array type, dtype and device.

    `grpo` is (R - mean)/(std + eps), `dr_grpo` is R - mean, and `rloo` is N/(N-1) times that. `maxrl` is defined on
    0/1 rewards, so it takes the verdicts c: (c - X/N)/(X/N + eps). Source: F-GRPO paper.

    The last axis is the group, unless `groups` has one label for each reward. A rollout is correct when its reward
    is at least `threshold`, unless `correct` says. A NaN reward is unscored: it is left out, and its advantage is 0.
    A constant group and a group of one get exactly 0. Half precision is computed in float32.

    >>> group_advantages([1.0, 1.0, 1.0, -1.0], gamma=0.5).round(4).tolist()
    [0.25, 0.25, 0.25, -0.75]
    """
    check_method(method)
    if ddof not in (0, 1):
        raise domain.invalid("ddof", ddof, "0 or 1")
    eps, batch = setting("eps", eps, least=0), _Batch(rewards, groups, threshold, correct)
    xp, weight = batch.xp, batch.weight(gamma, smoothing)
    if 0 in batch.given.shape:
        return batch.result(weight)
    if method == "maxrl":
        rate = batch.ratio(batch.hits, batch.size)
        plain = xp.where(batch.scored, batch.ratio(batch.correct - rate, rate + eps), xp.zeros_like(rate))
        return batch.result(weight * plain)
    centred, span = batch.centred()
    if method == "grpo":
        deviation = span * xp.sqrt(batch.ratio(batch.groups.sum(centred * centred), batch.size - ddof))
        span = batch.ratio(span, deviation + eps)
    elif method == "rloo":
        span = span * batch.ratio(batch.size, batch.size - 1)
    return batch.result(weight * (centred * span))


def focal_weight(
    rewards: Any,
    *,
    gamma: float,
    groups: Any = None,
    threshold: float = 0.5,
    correct: Any = None,
    smoothing: float = 0.0,
) -> Tensor:
    """For each rollout, its group's weight g = (1 - X/N)^gamma, to multiply advantages that you already have.

    X of the group's N scored rollouts are correct (F-GRPO paper). gamma = 0 gives 1, and so does a group with
    nothing scored. `smoothing` = alpha puts (X + alpha)/(N + 2 alpha) in place of X/N, which is not from the paper.
    The other arguments are those of `group_advantages`.

    >>> focal_weight([[1, 1, 1, 0], [0, 0, 0, 0]], gamma=0.5)[:, 0].tolist()
    [0.5, 1.0]
    """
    batch = _Batch(rewards, groups, threshold, correct)
    return batch.result(batch.weight(gamma, smoothing))
