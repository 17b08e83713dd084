"""Ties of D1 to D3."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from tailmiss.claims.checks import Agreement, Check
from tailmiss.claims.ties.calling import table
from tailmiss.numeric.ascent import ascent_path
from tailmiss.simulation import Policy, Settings
from tailmiss.simulation.reference import ReferenceEngine
from tailmiss.symbolic.symbols import Expr, N, eta, mu

q_i, q_j = sp.symbols("q_i q_j", positive=True)
p_0, u, v = sp.symbols("p_0 u v", positive=True)
_CLASSES = ((sp.Rational(1, 8), 1), (sp.Rational(1, 32), 8), (sp.Rational(1, 64), 40))
"""A probability and a count. The first two are on one side, and the third is on the other."""


def one_step(power: int, formula: Expr) -> Iterator[Check]:
    """The reference engine's step under RLOO, on every group."""

    def code(n: int, mu: float, first: float, second: float, eta: float) -> Any:
        p = np.array([mu * first, mu * second, mu * (1 - first - second), 1 - mu])
        policy = Policy(np.ones(4, np.int64), np.log(p), np.arange(4) < 3)
        settings = Settings(n=n, method="rloo", optimizer="sgd", lr=eta, policy=policy)
        total = 0.0
        for group in map(np.array, itertools.product(range(4), repeat=n)):
            engine = ReferenceEngine(settings, np.random.default_rng(0))
            engine.ascend(engine.gradient(p, group))
            total += p[group].prod() * (engine.moved[0] - engine.moved[1]) ** power
        return total

    arguments = (N, mu, q_i, q_j, eta)
    points = table(arguments, [(2, 0.5, 0.5, 0.25, 1), (3, 0.75, 0.125, 0.5, 0.5), (4, 0.25, 0.625, 0.125, 2)])
    yield Agreement(f"the simulation's step, moment {power}", formula, code, arguments, points)


def _on_path(is_correct: bool, correct_mass: Expr, place: int, progress: float) -> Any:
    p, counts = np.array(_CLASSES, dtype=np.float64).T
    level = float(correct_mass.subs({u: progress, v: progress}))
    return ascent_path(p, [is_correct, is_correct, not is_correct], level, counts=counts)[place]


def path(of_correct: Expr, of_wrong: Expr) -> Iterator[Check]:
    """From the stated logits. With one class on the other side, its logit follows from the constant sum."""
    for is_correct, logit, parameter, values in (
        (True, of_correct, u, (0.25, 4, 7.75)),
        (False, of_wrong, v, (1, 500)),
    ):
        *own, (other, others) = _CLASSES
        weights = [sp.exp(logit.subs(p_0, p)) for p, _ in own]
        grown = sp.prod((weight / p) ** count for weight, (p, count) in zip(weights, own, strict=True))
        weights.append(other * grown ** sp.Rational(-1, others))
        total = sum(weight * count for weight, (_, count) in zip(weights, _CLASSES, strict=True))
        last = others * weights[-1] / total
        for place, weight in enumerate(weights):
            code = partial(_on_path, is_correct, 1 - last if is_correct else last, place)
            name = f"tailmiss.ascent_path: class {place}, along {parameter}"
            yield Agreement(name, weight / total, code, (parameter,), table([parameter], zip(values)), 1e-9)


def diversity(slope: Expr, s_2: Expr, s_3: Expr, t_2: Expr) -> Iterator[Check]:
    """The slope of the diversity along `ascent_path`, by a short step from the start."""

    def code(mu: float, share: float) -> Any:
        step = 1e-7
        p = [mu * share, mu * (1 - share), (1 - mu) / 4, 3 * (1 - mu) / 4]
        later = ascent_path(p, [1, 1, 0, 0], 1 / (1 + (1 - mu) / mu * np.exp(-step)))[:2]
        return (share**2 + (1 - share) ** 2 - np.sum((later / later.sum()) ** 2)) / step

    sums = {s_2: q_i**2 + (1 - q_i) ** 2, s_3: q_i**3 + (1 - q_i) ** 3, t_2: sp.Rational(5, 8)}
    points = table((mu, q_i), [(0.25, 0.75), (0.875, 0.125)])
    yield Agreement("tailmiss.ascent_path: its diversity", slope.xreplace(sums), code, (mu, q_i), points, 1e-5)
