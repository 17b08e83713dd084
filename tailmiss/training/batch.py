"""The rewards of a training batch, checked and grouped."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tailmiss.errors import DomainError
from tailmiss.numeric import domain
from tailmiss.training import arrays, thresholds
from tailmiss.training.arrays import Tensor, setting
from tailmiss.training.grouping import Labelled, LastAxis


class Batch:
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

    def check_threshold(self, threshold: float) -> None:
        rewards, correct = arrays.peek(self.rewards), arrays.peek(self.correct)
        if rewards is not None and correct is not None:
            scored = ~np.isnan(rewards)
            thresholds.warn_once(rewards[scored], correct[scored] > 0, float(threshold))

    def ratio(self, top: Tensor, bottom: Tensor) -> Tensor:
        """top / bottom, for a top that is 0 wherever the bottom is not positive."""
        return top / self.xp.where(bottom > 0, bottom, self.xp.ones_like(bottom))

    def weight(self, gamma: float, smoothing: float) -> Tensor:
        gamma, alpha = setting("gamma", gamma, least=0), setting("smoothing", smoothing, least=0)
        wrong = self.ratio(self.size - self.hits + alpha, self.size + 2 * alpha)
        return self.xp.where(self.size > 0, wrong**gamma, self.xp.ones_like(wrong))

    def centred(self, rewards: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The rewards less their group's mean, over the group's range; and that range as a number and its unit.

        Measuring from the group's largest reward keeps a constant group exactly 0, and close rewards apart.
        The unit is 2 where the range itself might overflow, and otherwise 1.
        """
        xp, zeros = self.xp, self.xp.zeros_like(self.rewards)
        top = self.groups.max(xp.where(self.scored, rewards, zeros - math.inf))
        unit = 1 + xp.astype(top > 1, rewards.dtype)
        below = xp.where(self.scored, top / unit - rewards / unit, zeros)
        span = self.groups.max(below)
        below = self.ratio(below, span)
        return xp.where(self.scored, self.ratio(self.groups.sum(below), self.size) - below, zeros), span, unit

    def log_probs(self, given: Any, user: str) -> Tensor:
        """One log-probability for each rollout, and 0 for an unscored one."""
        if given is None:
            raise DomainError(f"{user} reads each rollout's log-probability: give log_probs=")
        given = arrays.constant(arrays.as_tensor("log_probs", given, like=self.rewards))
        arrays.check_shape("log_probs", given, "rewards", self.given.shape)
        found = self.xp.where(self.scored, self.xp.astype(given, self.rewards.dtype), self.xp.zeros_like(self.rewards))
        if arrays.library(found) == "numpy":
            domain.require(np.isfinite(found), "log_probs", found, "a finite log-probability")
        return found

    def result(self, values: Tensor) -> Tensor:
        return self.xp.astype(values + self.xp.zeros_like(self.rewards), self.given.dtype)
