"""F-GRPO in verl: the advantage estimator `f_grpo`. verl loads this module through its plugin entry point."""

from __future__ import annotations

import pkgutil
import re
import traceback
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from tailmiss._support.extras import require
from tailmiss.errors import DomainError, TailmissWarning
from tailmiss.numeric.named_rules import Method, as_verdict_rule
from tailmiss.training.advantages import group_advantages
from tailmiss.training.arrays import Tensor, check_shape, setting

__all__ = ["FocalAlgoConfig", "compute_focal_advantage"]

_core = require("verl.trainer.ppo.core_algos", "verl", "the estimator f_grpo")
_AlgoConfig: Any = _core.AlgoConfig
_V1 = "verl.trainer.ppo.v1"
_PADDING = re.compile(r"pad[0-9a-f]{32}_")
_KEYS = ("focal_gamma", "focal_threshold", "focal_smoothing", "focal_method")


@dataclass
class FocalAlgoConfig(_AlgoConfig):  # type: ignore[misc]
    """verl's `AlgoConfig` with the estimator's settings, for code that builds the dataclass and not a Hydra node."""

    adv_estimator: str = "f_grpo"
    focal_gamma: float = 0.5
    focal_threshold: float = 0.5
    focal_smoothing: float = 0.0
    focal_method: str | None = None


def _setting(config: Any, key: str) -> Any:
    return getattr(FocalAlgoConfig, key) if config.get(key) is None else config.get(key)


def _method(config: Any) -> Method:
    """A rule's name, or the dotted path of the user's own."""
    if (method := config.get("focal_method")) is None:
        return "grpo" if config.get("norm_adv_by_std_in_grpo", True) else "dr_grpo"
    if isinstance(method, str) and "." in method.partition(":")[0]:
        try:
            method = pkgutil.resolve_name(method)
        except (ImportError, AttributeError, ValueError) as error:
            raise DomainError(f"algorithm.focal_method = {method!r} cannot be imported: {error}") from error
    return as_verdict_rule(method, "verl's estimator")


def _check(config: Any) -> None:
    if unknown := [key for key in config if key.startswith("focal") and key not in _KEYS]:
        raise DomainError(f"algorithm.{unknown[0]} is not a setting of f_grpo: it takes {', '.join(_KEYS)}")
    if config.get("focal_gamma") is None:
        message = "algorithm.focal_gamma is not set, so f_grpo uses 0.5; algorithm.gamma is the discount factor"
        warnings.warn(message, TailmissWarning, stacklevel=1)
    if config.get("use_kl_in_reward", False):
        message = "with use_kl_in_reward, the KL penalty is part of the reward that focal_threshold judges"
        warnings.warn(message, TailmissWarning, stacklevel=1)


def _row_keys(rows: int) -> Sequence[str] | None:
    """Each row's <prompt>_<rollout>_<output> under verl's V1 trainer.

    That trainer merges a rollout's outputs only for its own grpo, and passes other estimators no keys. They are an
    argument of its function further up the stack.
    """
    callers = (frame for frame, _ in traceback.walk_stack(None))
    if (caller := next((each for each in callers if each.f_globals.get("__name__", "").startswith(_V1)), None)) is None:
        return None
    if len(keys := caller.f_locals.get("batch_keys", ())) == rows:
        return list(keys)
    message = "f_grpo cannot tell which outputs belong to one rollout in this verl, so unlike grpo it counts each"
    warnings.warn(message, TailmissWarning, stacklevel=1)
    return None


def _by_last_output(keys: Sequence[str], rewards: Tensor, index: Any, estimate: Callable[..., Tensor]) -> Tensor:
    """A rollout counts once, with its last output's reward, and all its outputs share the advantage."""
    parts = {row: key.rpartition("_") for row, key in enumerate(keys) if not _PADDING.match(key)}
    last = {rollout: row for row, (rollout, _, _) in sorted(parts.items(), key=lambda entry: int(entry[1][2]))}
    finals = list(last.values())
    scores = rewards.new_zeros(len(keys))
    scores[finals] = estimate(rewards[finals], groups=[index[row] for row in finals])
    return scores[[last[parts[row][0]] if row in parts else row for row in range(len(keys))]]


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
    _check(config)
    estimate = partial(
        group_advantages,
        gamma=setting("algorithm.focal_gamma", _setting(config, "focal_gamma"), least=0),
        method=_method(config),
        threshold=setting("algorithm.focal_threshold", _setting(config, "focal_threshold")),
        smoothing=setting("algorithm.focal_smoothing", _setting(config, "focal_smoothing"), least=0),
    )
    rewards = token_level_rewards.sum(dim=-1)
    keys = _row_keys(len(rewards))
    scores = estimate(rewards, groups=index) if keys is None else _by_last_output(keys, rewards, index, estimate)
    advantages = scores.unsqueeze(-1) * response_mask
    return advantages, advantages


_core.register_adv_est("f_grpo")(compute_focal_advantage)
