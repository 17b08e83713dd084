"""The tuned engine, with the reference engine's interface."""

from __future__ import annotations

import numpy as np

from tailmiss.numeric.domain import Array, Floats
from tailmiss.simulation.fast import update
from tailmiss.simulation.fast.layout import BLOCK, CORRECT, FIELDS, MOVED, START, State
from tailmiss.simulation.settings import Settings

_WORK_PER_CALL = 2 * 10**8
"""Slots and draws between returns to Python, where Ctrl-C is noticed."""


def _capacity(settings: Settings) -> int:
    """The most slots that a run can use."""
    policy = settings.policy
    return policy.counts.size + min(policy.actions, settings.n * settings.steps) + 2 * BLOCK


class FastEngine:
    def __init__(self, settings: Settings, rng: np.random.Generator) -> None:
        policy, self.rng, self.step = settings.policy, rng, 0
        pools, singles = np.flatnonzero(policy.counts > 1), np.flatnonzero(policy.counts == 1)
        self.first_single = -(-pools.size // BLOCK) * BLOCK
        blocks = _capacity(settings) // BLOCK + 1
        # The pages of np.zeros cost nothing until they are written to.
        self.state = State(
            slots=np.zeros(blocks * FIELDS * BLOCK, np.float32),
            origin=np.zeros(blocks * BLOCK, np.int32),
            used=np.array([self.first_single + singles.size]),
            pooled=policy.counts[pools],
            mass=np.zeros(pools.size + blocks),
            drawn=np.zeros(blocks, bool),
            shift=np.zeros(1),
        )
        classes, slots, top = np.concatenate([pools, singles]), self.live_slots(), float(policy.logits.max())
        self.state.origin[slots] = classes
        self.state.slots[self.places(slots, START)] = policy.logits[classes] - top
        self.state.slots[self.places(slots, CORRECT)] = policy.correct[classes]
        update.reweigh(self.state)
        kinds = settings.objective == "logprob", settings.objective == "distinct", settings.std
        adam = settings.optimizer != "sgd"
        self.rule = update.Rule(settings.n, settings.gamma, *kinds, adam, settings.lr, settings.decay, top)

    @staticmethod
    def memory(settings: Settings) -> int:
        return 140 * _capacity(settings)

    def live_slots(self) -> Array:
        return np.concatenate([np.arange(self.state.pooled.size), np.arange(self.first_single, self.state.used[0])])

    @staticmethod
    def places(slots: Array, field: np.uint64) -> Array:
        result: Array = slots // BLOCK * (BLOCK * FIELDS) + slots % BLOCK + int(field)
        return result

    def advance(self, steps: int) -> tuple[int, bool]:
        count, active, last = 0, False, self.step + steps
        while self.step < last:
            stride = min(last - self.step, 250, 1 + _WORK_PER_CALL // (int(self.state.used[0]) + self.rule.n))
            more, active = update.advance(self.state, self.rule, self.step, stride, self.rng)
            count, self.step = count + more, self.step + stride
        return count, active

    def snapshot(self) -> tuple[Array, Floats, Floats]:
        slots = self.live_slots()
        counts = np.ones(slots.size)
        counts[: self.state.pooled.size] = self.state.pooled
        slots, counts = slots[counts > 0], counts[counts > 0]
        return self.state.origin[slots], counts, self.state.slots[self.places(slots, MOVED)].astype(np.float64)
