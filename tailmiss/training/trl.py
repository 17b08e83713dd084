"""F-GRPO in TRL: `FocalGRPOTrainer` in place of `GRPOTrainer`.

It rests on two private methods of TRL. No version is asked for: each batch shows whether they still do what we rely on.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from os import PathLike
from typing import Any

import numpy as np

from tailmiss._support.extras import require
from tailmiss.errors import DomainError, MissingExtraError, TailmissWarning
from tailmiss.numeric import domain
from tailmiss.numeric.domain import Floats
from tailmiss.numeric.named_rules import Method, as_rule
from tailmiss.numeric.rules import LikelihoodRule, RewardRule, Rule
from tailmiss.training import explanation, watching
from tailmiss.training.arrays import Tensor, setting
from tailmiss.training.rollout_log import RolloutLog, as_label, prompt_id
from tailmiss.training.scored_groups import ScoredGroups

__all__ = ["FocalGRPOTrainer"]

_trl = require("trl", "trl", "FocalGRPOTrainer")
_torch = require("torch", "trl", "FocalGRPOTrainer")
_gather_object = require("accelerate.utils", "trl", "FocalGRPOTrainer").gather_object
_TrainerCallback: Any = require("transformers", "trl", "FocalGRPOTrainer").TrainerCallback
_GRPOTrainer: Any = _trl.GRPOTrainer
_HOOKS = ("_calculate_rewards", "_generate_and_score_completions")
_MARK = "focal_weights"


def _unsupported(reason: str) -> MissingExtraError:
    return MissingExtraError(
        f"FocalGRPOTrainer cannot weight the advantages in TRL {version('trl')}: {reason}. If no subclass or patch "
        "of yours does this, install one of the TRL releases that docs/training.md lists"
    )


def _on_host(tensor: Tensor) -> Floats:
    return np.asarray(tensor.detach().cpu().double().numpy())


@dataclass(frozen=True)
class _Scoring:
    """One call of TRL's `_calculate_rewards`. The rewards are of all processes, and the rest is this one's."""

    examples: Sequence[Any]
    completions: Sequence[Any]
    rewards: Tensor


class _StartLog(_TrainerCallback):  # type: ignore[misc]
    def __init__(self, log: RolloutLog) -> None:
        self._log = log

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._log.start(state.global_step)


class FocalGRPOTrainer(_GRPOTrainer):  # type: ignore[misc]
    """`GRPOTrainer` with each group's advantages multiplied by (1 - X/N)^focal_gamma.

    Parameters
    ----------
    *args, **kwargs
        Those of `GRPOTrainer`.
    focal_gamma
        The focal exponent, at least 0. At 0, training is TRL's own to the bit.
    correctness_reward
        The reward function that decides a rollout's verdict, by name or as itself. Without it the only one decides, or
        the weighted sum of several.
    correctness_threshold
        The least such reward of a correct rollout.
    focal_smoothing
        With alpha >= 0, (X + alpha)/(N + 2 alpha) takes the place of X/N.
    advantage_method
        A `Rule`, or the name of one in docs/rules.md, to use in place of TRL's own advantages.
    rollout_log
        A folder that gets the step, prompt id, verdict and reward of every training rollout.
    solution_fn
        A function from a correct completion, as reward functions get it, to the label of its solution.

    References
    ----------
    F-GRPO paper; claim F1.
    """

    def __init__(
        self,
        *args: Any,
        focal_gamma: float = 0.5,
        correctness_reward: str | Callable[..., Any] | None = None,
        correctness_threshold: float = 0.5,
        focal_smoothing: float = 0.0,
        advantage_method: Method | None = None,
        rollout_log: str | PathLike[str] | None = None,
        solution_fn: Callable[[Any], object] | None = None,
        **kwargs: Any,
    ) -> None:
        if missing := [name for name in _HOOKS if not hasattr(_GRPOTrainer, name)]:
            raise _unsupported(f"GRPOTrainer has no {missing[0]}")
        if solution_fn is not None and not callable(solution_fn):
            raise domain.invalid("solution_fn", solution_fn, "a function from a completion to a label")
        self.focal_gamma = setting("focal_gamma", focal_gamma, least=0)
        self.focal_smoothing = setting("focal_smoothing", focal_smoothing, least=0)
        self.correctness_threshold = setting("correctness_threshold", correctness_threshold)
        self.advantage_method = advantage_method
        self.solution_fn = solution_fn
        self._rule = None if advantage_method is None else as_rule(advantage_method)
        self._log = None if rollout_log is None else RolloutLog(rollout_log)
        self._scoring: _Scoring | None = None
        self._is_threshold_settled = False
        self._has_told_of_unjudged = False
        super().__init__(*args, **kwargs)
        self._judge = self._find_judge(correctness_reward)
        if isinstance(self._rule, Rule):
            self._rule.check_size(self.num_generations)
        if self._log and self.accelerator.is_main_process:
            self.add_callback(_StartLog(self._log))
            if self.args.remove_unused_columns:
                message = "remove_unused_columns hides a column prompt_id, so rollout_log names prompts by a digest"
                warnings.warn(message, TailmissWarning, stacklevel=2)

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

    def _calculate_rewards(self, inputs: Any, prompts: Any, completions: Any, *args: Any, **kwargs: Any) -> Tensor:
        rewards = super()._calculate_rewards(inputs, prompts, completions, *args, **kwargs)
        self._scoring = _Scoring(inputs, completions, rewards)
        return rewards

    def _generate_and_score_completions(self, *args: Any, **kwargs: Any) -> Any:
        self._scoring = None
        batch = super()._generate_and_score_completions(*args, **kwargs)
        scoring, self._scoring = self._scoring, None
        if scoring is None:
            raise _unsupported("the rewards did not pass through _calculate_rewards")
        groups = self._groups(batch, scoring)
        self._check_threshold(groups)
        self._check_judged(groups)
        weights = groups.weights(self.focal_gamma, self.focal_smoothing)
        self._watch(groups, weights, scoring)
        batch[_MARK] = batch["advantages"].new_tensor(self._own(weights))
        if self.focal_gamma > 0 or self._rule is not None:
            self._replace_advantages(batch, weights * self._unweighted(groups, batch))
        return batch

    def compute_loss(self, model: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        if _MARK not in inputs:
            raise _unsupported("a batch reached the loss without passing through _generate_and_score_completions")
        return super().compute_loss(model, inputs, *args, **kwargs)

    def _own(self, values: Floats) -> Floats:
        """This process's rollouts."""
        return np.asarray(values.reshape(self.accelerator.num_processes, -1)[self.accelerator.process_index])

    def _groups(self, batch: Any, scoring: _Scoring) -> ScoredGroups:
        size = (not self.model.training and getattr(self, "num_generations_eval", None)) or self.num_generations
        if "advantages" not in batch:
            raise _unsupported("its batch has no advantages")
        advantages, rewards = _on_host(self.accelerator.gather(batch["advantages"])), _on_host(scoring.rewards)
        count = len(scoring.completions) * self.accelerator.num_processes
        if (advantages.shape, rewards.shape, count % size) != ((count,), (count, len(self.reward_funcs)), 0):
            raise _unsupported(
                f"{count} rollouts in groups of {size} have advantages of shape {advantages.shape} and rewards of "
                f"shape {rewards.shape}"
            )
        advantages, rewards = advantages.reshape(-1, size), rewards.reshape(-1, size, rewards.shape[1])
        shares = _on_host(self.reward_weights)
        with np.errstate(invalid="ignore", over="ignore"):
            if (unscored := explanation.unscored_reward(advantages, rewards, shares)) is None:
                raise _unsupported(explanation.what_changed(advantages, rewards, shares))
        counts_unscored = unscored == 0 and self._rule is None
        return ScoredGroups(advantages, rewards, shares, self._judge, self.correctness_threshold, counts_unscored)

    def _check_threshold(self, groups: ScoredGroups) -> None:
        """Until it has separated two rewards, or has been reported."""
        if self._is_threshold_settled:
            return
        doubt = groups.threshold_doubt()
        self._is_threshold_settled = bool(doubt) or groups.is_separated
        if doubt and self.accelerator.is_main_process:
            warnings.warn(doubt, TailmissWarning, stacklevel=1)

    def _check_judged(self, groups: ScoredGroups) -> None:
        needs_verdicts = not isinstance(self._rule, RewardRule | None)
        if self._has_told_of_unjudged or not (self.focal_gamma > 0 or needs_verdicts) or not groups.has_unjudged_group:
            return
        self._has_told_of_unjudged = True
        if self.accelerator.is_main_process:
            result = "are not trained on under this advantage_method" if needs_verdicts else "get no focal weight"
            message = (
                f"correctness_reward returns None for whole groups that other functions score, and those {result}; "
                "name a function that judges every task"
            )
            warnings.warn(message, TailmissWarning, stacklevel=1)

    def _unweighted(self, groups: ScoredGroups, batch: Any) -> Floats:
        if self.advantage_method is None:
            order = getattr(self, "multi_objective_aggregation", None)
            return groups.without_rounding(is_summed_first=order != "normalize_then_sum")
        if groups.size < getattr(self._rule, "least_size", 1):  # Only an evaluation's groups can be too small.
            return np.zeros(groups.advantages.shape)
        log_probs = self._log_probs(batch).reshape(-1, groups.size) if isinstance(self._rule, LikelihoodRule) else None
        return groups.by_rule(self.advantage_method, log_probs)

    def _log_probs(self, batch: Any) -> Floats:
        """Each rollout's mean log-probability per token."""
        mask = batch["completion_mask"] * batch.get("tool_mask", 1)
        of_tokens = batch.get("old_per_token_logps")
        if of_tokens is None:
            if "pixel_values" in batch:
                raise DomainError(f"advantage_method = {self.advantage_method!r} cannot score rollouts with images")
            ids, attended = (
                _torch.cat([batch[f"prompt_{key}"], batch[f"completion_{key}"]], 1) for key in ("ids", "mask")
            )
            rows = self.args.per_device_train_batch_size
            with _torch.no_grad():
                of_tokens = self._get_per_token_logps_and_entropies(self.model, ids, attended, mask.shape[1], rows)[0]
        means = of_tokens.float().masked_fill(mask == 0, 0).sum(1) / mask.sum(1).clamp(min=1)
        return _on_host(self.accelerator.gather(means))

    def _replace_advantages(self, batch: Any, advantages: Floats) -> None:
        batch["advantages"] = batch["advantages"].new_tensor(self._own(advantages))
        logged = getattr(self, "_logs", {}).get("advantages", ())
        for back, advantage in enumerate(advantages.ravel().tolist()[::-1][: len(logged)], 1):
            logged[-back] = advantage

    def _labels(self, groups: ScoredGroups, scoring: _Scoring) -> list[watching.Label] | None:
        if self.solution_fn is None:
            return None
        pairs = zip(scoring.completions, self._own(groups.verdicts), strict=True)
        own = [as_label(self.solution_fn(completion)) if verdict == 1 else None for completion, verdict in pairs]
        return list(_gather_object(own))

    def _watch(self, groups: ScoredGroups, weights: Floats, scoring: _Scoring) -> None:
        labels = self._labels(groups, scoring)
        metrics = dict(watching.outcomes(groups.verdicts))
        if metrics:
            metrics["weight"] = float(weights[~np.isnan(groups.verdicts).all(axis=1)].mean())
        if labels is not None:
            metrics.update(watching.solutions(groups.verdicts, labels))
        for name, value in metrics.items():
            self._metrics["train" if self.model.training else "eval"][f"focal/{name}"].append(value)
        if self._log and self.model.training:
            prompts = _gather_object(self._prompt_ids(scoring.examples, groups.size))
            if self.accelerator.is_main_process:
                self._log.write(self.state.global_step + 1, prompts, groups.verdicts, groups.totals, labels)

    def _prompt_ids(self, examples: Sequence[Any], size: int) -> list[watching.Label]:
        """Only a group's first rollout gets one."""
        start = self.accelerator.process_index * len(examples)
        return [None if place % size else prompt_id(example) for place, example in enumerate(examples, start)]
