"""Ties of F7, on NumPy arrays. The test suite checks the gradients, with PyTorch and JAX."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from tailmiss.claims.checks import Agreement, Check
from tailmiss.claims.ties.calling import Code, unless_default
from tailmiss.symbolic.algebra import Point
from tailmiss.symbolic.symbols import Expr, i, j
from tailmiss.training import objectives

new, old, gain, kept = (sp.Function(name, real=True) for name in ("new", "old", "gain", "kept"))
low, high = sp.symbols("epsilon_low epsilon_high", nonnegative=True)
_PAPER_BOUNDS = {"grpo": (0.2, 0.2), "dapo": (0.2, 0.28), "cispo": (1.0, 5.0)}
_LOG_RATIOS = np.array(
    [[-3, -0.25, -0.2, 0, 0.19, 0.23, 0.3, 1.7, 2], [1.9, 0.3, 0.23, 0.1, 0, -0.125, -0.25, -2, 20.5]] * 2
)
_OLD = -25 - np.arange(_LOG_RATIOS.size).reshape(_LOG_RATIOS.shape) / 8
_BY_SEQUENCE = np.array([1.5, -0.5, -2.0, 0.75])
_BY_TOKEN = _BY_SEQUENCE[:, None] * np.resize([1, -0.5, 2, 0.25], _LOG_RATIOS.shape)
_MASKS = [np.arange(9) < np.array(lengths)[:, None] for lengths in ((9, 8, 3, 0), (1, 0, 0, 0), (0, 0, 0, 0))]
_LOSS_OPTIONS = sp.Symbol("options")
_MAX_LOG_RATIO = 20


def _entry(array: Any, row: Expr, column: Expr) -> float:
    return float(np.broadcast_to(array, _LOG_RATIOS.shape)[int(row) - 1, int(column) - 1])


def _batch(objective: str, gains: Any, mask: Any, bounds: tuple[float, float] | None) -> Point:
    entries = {
        new: _OLD + _LOG_RATIOS,
        old: _OLD,
        gain: gains.reshape(len(gains), -1),
        kept: 1 if mask is None else mask,
    }
    clips = dict(zip(("clip_low", "clip_high"), bounds or (), strict=False))
    return {
        **{name: partial(_entry, array) for name, array in entries.items()},
        **dict(zip((low, high), bounds or _PAPER_BOUNDS[objective], strict=True)),
        _LOSS_OPTIONS: partial(dict, advantages=gains, mask=mask, **clips),
    }


def _loss(objective: str, aggregation: str, options: Code, **more: Any) -> Any:
    """What the mask hides is NaN."""
    given = options() | unless_default(
        {"objective": "grpo", "aggregation": "token-mean"}, objective=objective, aggregation=aggregation
    )
    hidden = 0 if given["mask"] is None else np.where(given["mask"], 0, math.nan)
    if given["mask"] is None:
        del given["mask"]
    return objectives.policy_loss(_OLD + _LOG_RATIOS + hidden, _OLD + hidden, **given, **more)


def _at_least_one(count: Expr) -> Expr:
    return count + 1 - sp.sign(count)


def policy_loss(objective: str, of_token: Code) -> Iterator[Check]:
    """`of_token` gives the objective from a token's ratio, its advantage and its log-probability."""
    rows, columns = (i, 1, len(_LOG_RATIOS)), (j, 1, _LOG_RATIOS.shape[1])
    ratio = sp.exp(sp.Min(new(i, j) - old(i, j), _MAX_LOG_RATIO))
    total = -sp.Sum(kept(i, j) * of_token(ratio, gain(i, j), new(i, j)), columns)
    length = sp.Sum(kept(i, j), columns)
    means = {
        "token-mean": sp.Sum(total, rows) / _at_least_one(sp.Sum(length, rows)),
        "sequence-mean": sp.Sum(total / _at_least_one(length), rows) / _at_least_one(sp.Sum(sp.sign(length), rows)),
    }
    batches = [
        _batch(objective, _BY_SEQUENCE, None, None),
        _batch(objective, _BY_SEQUENCE[:, None], _MASKS[0], None),
        _batch(objective, _BY_TOKEN, _MASKS[0], (0.125, 0.0)),
        *(_batch(objective, _BY_TOKEN, mask, (0.0, 0.5)) for mask in _MASKS[1:]),
    ]
    for aggregation, formula in means.items():
        code = partial(_loss, objective, aggregation)
        yield Agreement(f"tailmiss.policy_loss: {objective}, {aggregation}", formula, code, (_LOSS_OPTIONS,), batches)
    part = partial(_loss, objective, "token-mean", total_tokens=37)
    name = f"tailmiss.policy_loss: {objective}, as a part of 37 tokens"
    yield Agreement(name, sp.Sum(total, rows) / 37, part, (_LOSS_OPTIONS,), batches[1:2])
