"""Group advantages and the focal weight (F1 to F3)."""

from __future__ import annotations

import math
from typing import Any

from tailmiss.numeric import domain
from tailmiss.numeric.named_rules import Method, as_rule
from tailmiss.numeric.rules import LikelihoodRule, PortableRule, RewardRule, Rule, Unlikeliness
from tailmiss.training import arrays
from tailmiss.training.arrays import Tensor, setting
from tailmiss.training.batch import Batch


def _on_rewards(rule: RewardRule, batch: Batch, rewards: Tensor) -> Tensor:
    xp = batch.xp
    centred, span, unit = batch.centred(rewards)
    if not rule.is_standardised:
        return batch.ratio(centred * span, rule.divisor(batch.size, lambda: span)) * unit
    # A larger range changes nothing but could overflow.
    huge = math.sqrt(xp.finfo(span.dtype).max)
    span = xp.where(span > huge, xp.full_like(span, huge), span) * unit
    divisor = rule.divisor(batch.size, lambda: span * xp.sqrt(batch.groups.sum(centred * centred)))
    return centred * batch.ratio(span, divisor)


def _on_verdicts(rule: Rule, batch: Batch) -> Tensor:
    xp, hits, size = batch.xp, batch.hits, batch.size
    if isinstance(rule, PortableRule):
        if rule.least_size > 1 and (smallest := batch.groups.smallest(batch.rewards)) is not None:
            rule.check_size(smallest)
        correct, wrong = rule.correct(hits, size), rule.wrong(hits, size)
    else:
        correct = arrays.on_host(lambda x, n: rule.sides(x, n)[0], hits, size)
        wrong = arrays.on_host(lambda x, n: rule.sides(x, n)[1], hits, size)
    return xp.where(batch.scored, xp.where(batch.correct > 0, correct, wrong), xp.zeros_like(batch.rewards))


def _on_likelihoods(rule: LikelihoodRule, batch: Batch, log_probs: Tensor) -> Tensor:
    if not isinstance(rule, Unlikeliness):
        return _on_rewards(rule.base, batch, batch.rewards) - rule.strength * (2 * batch.correct - 1) * log_probs
    rank = batch.groups.rank(batch.xp.where(batch.scored, log_probs, log_probs - math.inf))
    # 0 times a log-probability that is not finite is NaN, so a device does not rank it in silence.
    shaped = batch.rewards * (1 - rule.strength * batch.ratio(batch.size - rank, batch.size)) + 0 * log_probs
    return _on_rewards(rule.base, batch, shaped) * ((batch.hits > 0) & (batch.hits < batch.size))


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
    log_probs: Any = None,
) -> Tensor:
    """Each rollout's advantage times its group's focal weight, in the rewards' array type, dtype and device.

    `method` is a `Rule`, or the name of one in docs/rules.md. `grpo` is (R - mean)/(std + eps), `dr_grpo` is
    R - mean, and `rloo` is N/(N-1) times that. `unlikeliness` and `differential_smoothing` change `grpo` by
    `log_probs`, one for each rollout. All other rules read the verdicts alone.

    The last axis is the group, unless `groups` has one label for each reward. A rollout is correct when its reward
    is at least `threshold`, unless `correct` says. A NaN reward is unscored: it is left out, and its advantage is 0.
    Under a centred rule, a constant group gets exactly 0. Half precision is computed in float32.

    >>> group_advantages([1.0, 1.0, 1.0, -1.0], gamma=0.5).round(4).tolist()
    [0.25, 0.25, 0.25, -0.75]
    """
    if ddof not in (0, 1):
        raise domain.invalid("ddof", ddof, "0 or 1")
    rule = as_rule(method, ddof=ddof, eps=setting("eps", eps, least=0))
    batch = Batch(rewards, groups, threshold, correct)
    weight = batch.weight(gamma, smoothing)
    if 0 in batch.given.shape:
        return batch.result(weight)
    if correct is None and (gamma > 0 or not isinstance(rule, RewardRule)):
        batch.check_threshold(threshold)
    if isinstance(rule, RewardRule):
        return batch.result(weight * _on_rewards(rule, batch, batch.rewards))
    if isinstance(rule, Rule):
        return batch.result(weight * _on_verdicts(rule, batch))
    return batch.result(weight * _on_likelihoods(rule, batch, batch.log_probs(log_probs, rule.name)))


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
    batch = Batch(rewards, groups, threshold, correct)
    weight = batch.weight(gamma, smoothing)
    if correct is None and gamma > 0:
        batch.check_threshold(threshold)
    return batch.result(weight)
