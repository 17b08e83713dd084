"""A threshold that lies outside the rewards gives every rollout the same verdict, which training does not show."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from tailmiss.errors import TailmissWarning
from tailmiss.numeric.domain import Array

_reported: set[float] = set()
_is_watched = ContextVar("is_watched", default=True)


@contextmanager
def unwatched() -> Iterator[None]:
    """For calls that use such rewards on purpose. They neither warn nor use up the one warning."""
    token = _is_watched.set(False)
    try:
        yield
    finally:
        _is_watched.reset(token)


def doubt(rewards: Array, is_correct: Array, threshold: float, name: str) -> str | None:
    """What is wrong, if the scored rewards vary and all have one verdict."""
    if not rewards.size or is_correct.any() != is_correct.all() or rewards.min() == rewards.max():
        return None
    outcome = (
        "correct, and with gamma > 0 every advantage is 0"
        if is_correct.all()
        else "wrong, and the focal weight does nothing"
    )
    return (
        f"the rewards run from {np.min(rewards):g} to {np.max(rewards):g}, and {name} = {threshold:g} does not "
        f"separate them: every rollout counts as {outcome}. Unless that is true of this batch, set it between the "
        "rewards of a wrong and a correct answer"
    )


def warn_once(rewards: Array, is_correct: Array, threshold: float, name: str = "threshold") -> None:
    """Once in a process for each threshold, since a training loop comes here at every step."""
    if _is_watched.get() and threshold not in _reported and (message := doubt(rewards, is_correct, threshold, name)):
        _reported.add(threshold)
        warnings.warn(message, TailmissWarning, stacklevel=4)
