"""F-GRPO in TRL: `FocalGRPOTrainer` in place of `GRPOTrainer`."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

from tailmiss._support.extras import install_command, require
from tailmiss.errors import MissingExtraError, TailmissWarning
from tailmiss.numeric import domain
from tailmiss.training.advantages import focal_weight
from tailmiss.training.arrays import Tensor, setting

__all__ = ["FocalGRPOTrainer"]

_trl = require("trl", "trl", "FocalGRPOTrainer")
_GRPOTrainer: Any = _trl.GRPOTrainer
_SUPPORTED = ("1.20",)
_HOOKS = ("_calculate_rewards", "_generate_and_score_completions")
_MARK = "focal_weights"


def _unsupported(reason: str) -> MissingExtraError:
    return MissingExtraError(
        f"FocalGRPOTrainer cannot weight the advantages in TRL {_trl.__version__}: {reason}. It supports "
        f"TRL {', '.join(f'{release}.x' for release in _SUPPORTED)}; run {install_command('trl')}"
    )


class FocalGRPOTrainer(_GRPOTrainer):  # type: ignore[misc]
    """`GRPOTrainer` with each group's advantages multiplied by (1 - X/N)^focal_gamma.

    A rollout is correct when the reward function `correctness_reward`, given by name or as itself, returns at least
    `correctness_threshold`. Without it the only reward function decides, or the weighted sum of several.
    All other arguments are TRL's.
    """

    def __init__(
        self,
        *args: Any,
        focal_gamma: float = 0.5,
        correctness_reward: str | Callable[..., Any] | None = None,
        correctness_threshold: float = 0.5,
        focal_smoothing: float = 0.0,
        **kwargs: Any,
    ) -> None:
        if ".".join(_trl.__version__.split(".")[:2]) not in _SUPPORTED:
            raise _unsupported("it rests on private methods, which were not tested in this release")
        if missing := [name for name in _HOOKS if not hasattr(_GRPOTrainer, name)]:
            raise _unsupported(f"GRPOTrainer has no {missing[0]}")
        self.focal_gamma = setting("focal_gamma", focal_gamma, least=0)
        self.focal_smoothing = setting("focal_smoothing", focal_smoothing, least=0)
        self.correctness_threshold = setting("correctness_threshold", correctness_threshold)
        self._focal_rewards: Tensor = None
        super().__init__(*args, **kwargs)
        self._judge = self._find_judge(correctness_reward)

    def _find_judge(self, wanted: object) -> int | None:
        """The column of the reward function that decides correctness; None for the weighted sum."""
        names = self.reward_func_names
        if wanted is None:
            if len(names) > 1:
                message = (
                    f"a rollout counts as correct when the weighted sum of {', '.join(names)} is at least "
                    f"{self.correctness_threshold:g}; pass correctness_reward to let one of them decide"
                )
                warnings.warn(message, TailmissWarning, stacklevel=3)
            return 0 if len(names) == 1 else None
        found = [place for place, pair in enumerate(zip(names, self.reward_funcs, strict=True)) if wanted in pair]
        if len(found) != 1:
            raise domain.invalid("correctness_reward", wanted, f"exactly one of {', '.join(names)}")
        return found[0]

    def _calculate_rewards(self, *args: Any, **kwargs: Any) -> Tensor:
        self._focal_rewards = super()._calculate_rewards(*args, **kwargs)
        return self._focal_rewards

    def _generate_and_score_completions(self, *args: Any, **kwargs: Any) -> Any:
        self._focal_rewards = None
        batch = super()._generate_and_score_completions(*args, **kwargs)
        # The rewards are those of all processes, since a group can span them. The advantages are this one's.
        rewards, own = self._focal_rewards, len(batch["advantages"])
        if rewards is None or rewards.shape != (own * self.accelerator.num_processes, len(self.reward_funcs)):
            raise _unsupported("the rewards did not pass through _calculate_rewards in the expected shape")
        mode = "train" if self.model.training else "eval"
        rewards = rewards.view(
            -1, self.num_generations if mode == "train" else self.num_generations_eval, rewards.shape[1]
        )
        totals = (
            (rewards * self.reward_weights.to(rewards.device))
            .nansum(2)
            .masked_fill(rewards.isnan().all(2), float("nan"))
        )
        judged = totals if self._judge is None else rewards[..., self._judge]
        weights = focal_weight(
            judged, gamma=self.focal_gamma, threshold=self.correctness_threshold, smoothing=self.focal_smoothing
        )
        self._log_groups(mode, judged, weights)
        # TRL's rounding leaves a constant group with a small advantage.
        parts = totals[..., None] if self.multi_objective_aggregation == "sum_then_normalize" else rewards
        constant = parts.nan_to_num(float("-inf")).amax(1) <= parts.nan_to_num(float("inf")).amin(1)
        weights = weights * ~constant.all(1, keepdim=True)
        logged = self._logs["advantages"]
        for back, weight in enumerate(weights.flatten().tolist()[::-1][: len(logged)], 1):
            logged[-back] *= weight
        batch[_MARK] = weights.view(-1, own)[self.accelerator.process_index]
        batch["advantages"] = batch["advantages"] * batch[_MARK]
        return batch

    def _log_groups(self, mode: str, judged: Tensor, weights: Tensor) -> None:
        """Means over the groups that have a verdict."""
        scored, hits = (~judged.isnan()).sum(1), (judged >= self.correctness_threshold).sum(1)
        shares = {"all_wrong": hits == 0, "mixed": (hits > 0) & (hits < scored), "all_right": hits == scored}
        for name, values in {"weight": weights[:, 0], **shares}.items():
            self._metrics[mode][f"focal/{name}"].append(values[scored > 0].float().mean().item())

    def compute_loss(self, model: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        if _MARK not in inputs:
            raise _unsupported("a batch reached the loss without passing through _generate_and_score_completions")
        return super().compute_loss(model, inputs, *args, **kwargs)
