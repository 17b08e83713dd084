"""F-GRPO in verl: the advantage estimator `f_grpo`. verl loads this module through its plugin entry point."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

from tailmiss._support.extras import require
from tailmiss.errors import DomainError, TailmissWarning
from tailmiss.training.advantages import group_advantages
from tailmiss.training.arrays import Tensor, check_shape, setting

__all__ = ["FocalAlgoConfig", "compute_focal_advantage"]

_core = require("verl.trainer.ppo.core_algos", "verl", "the estimator f_grpo")
_AlgoConfig: Any = _core.AlgoConfig
_KEYS = ("focal_gamma", "focal_threshold", "focal_smoothing")


@dataclass
class FocalAlgoConfig(_AlgoConfig):  # type: ignore[misc]
    """verl's `AlgoConfig` with the estimator's settings, for code that builds the dataclass and not a Hydra node."""

    adv_estimator: str = "f_grpo"
    focal_gamma: float = 0.5
    focal_threshold: float = 0.5
    focal_smoothing: float = 0.0


def compute_focal_advantage(
    token_level_rewards: Tensor, response_mask: Tensor, index: Any = None, config: Any = None, **_: Any
) -> tuple[Tensor, Tensor]:
    """GRPO's outcome advantage times (1 - X/N)^focal_gamma, and the same again as the returns.

    `config` is verl's `algorithm` node. A rollout is correct when its summed reward is at least `focal_threshold`.
    """
    config = {} if config is None else config
    if index is None:
        raise DomainError("f_grpo needs the batch's uid column, to know the groups")
    check_shape("response_mask", response_mask, "token_level_rewards", token_level_rewards.shape)
    if unknown := [key for key in config if key.startswith("focal") and key not in _KEYS]:
        raise DomainError(f"algorithm.{unknown[0]} is not a setting of f_grpo: it takes {', '.join(_KEYS)}")
    if config.get("focal_gamma") is None:
        message = "algorithm.focal_gamma is not set, so f_grpo uses 0.5; algorithm.gamma is the discount factor"
        warnings.warn(message, TailmissWarning, stacklevel=1)
    gamma, threshold, smoothing = (
        getattr(FocalAlgoConfig, k) if config.get(k) is None else config.get(k) for k in _KEYS
    )
    if config.get("use_kl_in_reward", False):
        message = "with use_kl_in_reward, the KL penalty is part of the reward that focal_threshold judges"
        warnings.warn(message, TailmissWarning, stacklevel=1)
    scores = group_advantages(
        token_level_rewards.sum(dim=-1),
        groups=index,
        gamma=setting("algorithm.focal_gamma", gamma, least=0),
        method="grpo" if config.get("norm_adv_by_std_in_grpo", True) else "dr_grpo",
        threshold=setting("algorithm.focal_threshold", threshold),
        smoothing=setting("algorithm.focal_smoothing", smoothing, least=0),
    )
    advantages = scores.unsqueeze(-1) * response_mask
    return advantages, advantages


_core.register_adv_est("f_grpo")(compute_focal_advantage)
