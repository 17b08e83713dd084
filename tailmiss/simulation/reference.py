"""The plain engine: one float64 logit for each action. It defines what the tuned engine has to compute."""

from __future__ import annotations

import numpy as np

from tailmiss.numeric.domain import Array, Floats
from tailmiss.simulation.settings import ADAM_EPS, BETAS, STD_EPS, Settings


class ReferenceEngine:
    def __init__(self, settings: Settings, rng: np.random.Generator) -> None:
        self.settings, self.rng, policy = settings, rng, settings.policy
        self.origin = np.repeat(np.arange(policy.counts.size), policy.counts)
        self.start, self.correct = policy.logits[self.origin], policy.correct[self.origin]
        self.moved, self.mean, self.square = np.zeros((3, self.origin.size))
        self.step = 0

    @staticmethod
    def memory(settings: Settings) -> int:
        return 160 * settings.policy.actions + 64 * settings.n

    def probabilities(self) -> Floats:
        logits = self.start + self.moved
        weights: Floats = np.exp(logits - logits.max())
        return weights / float(weights.sum())

    def gradient(self, p: Floats, draws: Array) -> Floats:
        """The gradient of the objective with respect to the logits."""
        settings, n = self.settings, draws.size
        focal = (1 - self.correct[draws].mean()) ** settings.gamma
        if settings.objective == "distinct":
            draws = np.unique(draws)
        rewards = np.where(self.correct[draws], 1.0, -1.0)
        if settings.objective != "distinct":
            rewards -= rewards.mean()
        if settings.std and n > 1:
            rewards /= rewards.std(ddof=1) + STD_EPS
        pull: Floats = np.bincount(draws, rewards, minlength=p.size) * (focal / n)
        # Centred rewards sum to 0, so under logprob the normaliser adds nothing.
        return pull if settings.objective == "logprob" else p * (pull - np.sum(pull * p))

    def ascend(self, gradient: Floats) -> None:
        self.step += 1
        if self.settings.optimizer != "sgd":
            first, second = BETAS
            self.mean += (1 - first) * (gradient - self.mean)
            self.square += (1 - second) * (gradient**2 - self.square)
            gradient = self.mean / (1 - first**self.step) / (np.sqrt(self.square / (1 - second**self.step)) + ADAM_EPS)
        self.moved += self.settings.lr * gradient - self.settings.decay * (self.start + self.moved)

    @np.errstate(under="ignore")
    def advance(self, steps: int) -> tuple[int, bool]:
        """Take steps. Returns how many of their groups were active, and whether the last was."""
        count, active = 0, False
        for _ in range(steps):
            p = self.probabilities()
            draws = self.rng.choice(p.size, self.settings.n, p=p)
            self.ascend(self.gradient(p, draws))
            count += (active := bool(0 < self.correct[draws].sum() < draws.size))
        return count, active

    def snapshot(self) -> tuple[Array, Floats, Floats]:
        """The arguments of `metrics.measure`."""
        return self.origin, np.ones(self.origin.size), self.moved
