"""A batch that TRL has scored, and the advantages that we make of it. Nothing here needs TRL or PyTorch."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailmiss.numeric.domain import Floats
from tailmiss.numeric.named_rules import Method, as_rule
from tailmiss.numeric.rules import RewardRule
from tailmiss.training import explanation, thresholds
from tailmiss.training.advantages import focal_weight, group_advantages


@dataclass(frozen=True)
class ScoredGroups:
    """The rollouts of all processes, since a group can span them. Each array has a row for each group."""

    advantages: Floats
    """TRL's own."""
    rewards: Floats
    """With a last axis for the reward functions."""
    reward_weights: Floats
    judge: int | None
    """The function that decides the verdicts; None for their weighted sum."""
    threshold: float
    counts_unscored: bool
    """Before release 1.6, TRL gives the reward 0 to a rollout that no function scored."""

    @property
    def size(self) -> int:
        return int(self.advantages.shape[1])

    @cached_property
    def totals(self) -> Floats:
        return explanation.weighted_sums(self.rewards, self.reward_weights)

    @property
    def _judged(self) -> Floats:
        return self.totals if self.judge is None else self.rewards[..., self.judge]

    @cached_property
    def verdicts(self) -> Floats:
        """1, 0, or NaN where there is none. TRL holds rewards in float32, where 0.7 has to meet a threshold of 0.7."""
        is_correct = self._judged.astype(np.float32) >= np.float32(self.threshold)
        return np.where(np.isnan(self._judged), np.nan, is_correct)

    @property
    def is_separated(self) -> bool:
        return bool((self.verdicts == 0).any() and (self.verdicts == 1).any())

    @property
    def has_unjudged_group(self) -> bool:
        """Whether a group has rewards and no verdict at all, as when the judge knows only one of two tasks."""
        return bool((np.isnan(self.verdicts).all(axis=1) & ~np.isnan(self.totals).all(axis=1)).any())

    def threshold_doubt(self) -> str | None:
        scored = ~np.isnan(self.verdicts)
        is_correct = self.verdicts[scored] == 1
        return thresholds.doubt(self._judged[scored], is_correct, self.threshold, "correctness_threshold")

    def weights(self, gamma: float, smoothing: float) -> Floats:
        """A rollout that is trained on without a reward is not a correct one."""
        verdicts = np.where(np.isnan(self.totals) & self.counts_unscored, 0, self.verdicts)
        return np.asarray(focal_weight(verdicts, gamma=gamma, smoothing=smoothing))

    def without_rounding(self, *, is_summed_first: bool) -> Floats:
        """TRL's advantages, with exactly 0 for a constant group."""
        totals = np.nan_to_num(self.totals) if self.counts_unscored else self.totals
        parts = totals[..., None] if is_summed_first else self.rewards
        varies = (np.fmax.reduce(parts, axis=1) > np.fmin.reduce(parts, axis=1)).any(axis=1, keepdims=True)
        return np.asarray(self.advantages * varies)

    def by_rule(self, method: Method, log_probs: Floats | None) -> Floats:
        """A rule on rewards needs no verdict. Any other leaves out the rollouts that have none."""
        if isinstance(as_rule(method), RewardRule):
            return np.asarray(group_advantages(self.totals, method=method))
        totals = np.where(np.isnan(self.verdicts), np.nan, self.totals)
        return np.asarray(group_advantages(totals, method=method, correct=self.verdicts, log_probs=log_probs))
