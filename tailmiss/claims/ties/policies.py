"""Ties of R1 to R7, H1 and H2, on small policies whose probabilities are exact in binary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from tailmiss.claims.checks import Agreement, Check
from tailmiss.claims.ties.calling import Code, unless_default
from tailmiss.numeric import exposure, mean_shift, shift
from tailmiss.symbolic import symbols as s
from tailmiss.symbolic.algebra import Point
from tailmiss.symbolic.symbols import Expr, N, correct, i, k, mu, p

GROUP = sp.Symbol("group")
_DEFAULTS = {"r_correct": 1, "r_wrong": -1, "lr": 1}
_UPDATE = (s.R_c, s.R_w, s.eta)
_OFF_BY_ROUNDING = 1 - 2**-20
_SLIVER = 2**-50


def one_group(
    masses: Sequence[float], flags: Sequence[int], group: Sequence[int], update: Sequence[float] = (1, -1, 1)
) -> Point:
    return {
        s.K: len(masses),
        p: tuple(masses),
        correct: tuple(flags),
        s.sampled: tuple(int(action in group) for action in range(len(masses))),
        GROUP: tuple(group),
        N: len(group),
        **dict(zip(_UPDATE, update, strict=True)),
    }


GROUPS = [
    one_group((1 / 2, 1 / 4, 1 / 4), (1, 1, 0), (0, 2)),
    one_group((1 / 8, 3 / 16, 1 / 16, 5 / 8), (1, 1, 0, 0), (3, 1, 3), (2, -0.5, 0.5)),
    one_group((5 / 16, 1 / 16, 3 / 8, 1 / 8, 1 / 8), (1, 1, 0, 1, 1), (4, 0, 0), (1, 0, 0.25)),
    one_group((1 / 4, 1 / 4, 1 / 4, 1 / 4), (1, 1, 0, 0), (2,), (0.5, -3, 3)),
    one_group((7 / 8, 3 / 32, 1 / 32), (0, 1, 1), (0, 1, 0, 0), (1, -1, 0.5)),
]
_EXTREME = [
    one_group((1 - 4 * _SLIVER, 3 * _SLIVER, _SLIVER), (1, 1, 0), (0, 0, 0), (1.1, -0.7, 0.3)),
    one_group((3 * _SLIVER, 1 - 4 * _SLIVER, _SLIVER), (1, 0, 1), (1, 2), (1.1, -0.7, 0.3)),
    one_group((1 / 8, 0.0, 1 / 8, 1 / 8, 5 / 8), (0, 1, 0, 0, 1), (0, 2), (3, -1, 1)),
]
_ONE_SIDED = [one_group((1.0,), (1,), (0, 0)), one_group((3 / 4, 1 / 4), (0, 0), (1, 1), (1, -2, 0))]
_ALL = [*GROUPS, *_EXTREME, *_ONE_SIDED]
_AT_MANY_SIZES = [
    *_ALL,
    *({**point, N: n} for point in (GROUPS[1], _EXTREME[2]) for n in (1, 60)),
    {**_EXTREME[1], N: 10**14},
]


def _update(r_correct: float, r_wrong: float, lr: float) -> dict[str, Any]:
    return unless_default(_DEFAULTS, r_correct=r_correct, r_wrong=r_wrong, lr=lr)


def _for_each_action(points: Sequence[Point]) -> list[Point]:
    return [{**point, i: action} for point in points for action in range(1, point[s.K] + 1)]


def _of_one_group(code: Code, masses: Any, flags: Any, group: Any, *update: float) -> Any:
    return code(masses, flags, group, **_update(*update))


def _among_groups(code: Code, masses: Any, flags: Any, group: Any, *update: float) -> Any:
    """The group is the last of several, and the probabilities add up to 1 only roughly."""
    groups = [[[0] * len(group), group[::-1]]]
    return code(np.multiply(masses, _OFF_BY_ROUNDING), flags, groups, **_update(*update))[0, -1]


def _field(function: Code, name: str, *arguments: Any, **options: Any) -> Any:
    return getattr(function(*arguments, **options), name)


def _of_action(way: Code, action: int, *arguments: Any) -> Any:
    return way(shift.logit_step, *arguments)[action - 1]


_WAYS: dict[str, Code] = {"": _of_one_group, ", on many groups": _among_groups}


def logit_step(formula: Expr) -> Iterator[Check]:
    arguments = (i, p, correct, GROUP, *_UPDATE)
    for suffix, way in _WAYS.items():
        yield Agreement(
            f"tailmiss.logit_step{suffix}", formula, partial(_of_action, way), arguments, _for_each_action(_ALL)
        )


def probability_shift(formula: Expr) -> Iterator[Check]:
    def code(masses: Any, steps: Any, action: int) -> Any:
        return shift.probability_shift(masses, steps)[action - 1]

    def on_many(masses: Any, steps: Any, action: int) -> Any:
        return shift.probability_shift(masses, [np.ones(len(steps)), steps])[-1, action - 1]

    steps = [(0.3, -1.1, 2.0, 0.05, 0.7), (1e9 + 1, 1e9, 1e9 - 3, 1e9 + 0.5, 1e9)]
    points = _for_each_action([{**point, s.dz: step[: point[s.K]]} for point in _ALL for step in steps])
    yield Agreement("tailmiss.probability_shift", formula, code, (p, s.dz, i), points)
    yield Agreement("tailmiss.probability_shift, on many steps", formula, on_many, (p, s.dz, i), points)


def mass_shift(field: str, formula: Expr) -> Iterator[Check]:
    for suffix, way in _WAYS.items():
        code = partial(way, partial(_field, shift.mass_shift, field))
        yield Agreement(f"tailmiss.mass_shift{suffix}: {field}", formula, code, (p, correct, GROUP, *_UPDATE), _ALL)


def _by_action(code: Code, masses: Any, flags: Any, n: int, **options: Any) -> Any:
    return code(masses, flags, n, **options)


def _by_class(code: Code, masses: Any, flags: Any, n: int, **options: Any) -> Any:
    """With `counts`, and with the size as the last of several."""
    classes = Counter(zip(masses, flags, strict=True))
    masses, flags = zip(*classes, strict=True)
    return code(masses, flags, [[n + 1], [n]], counts=list(classes.values()), **options)[-1, 0]


_FORMS: dict[str, Code] = {"": _by_action, ", with counts": _by_class}


def expected_unsampled_square_mass(formula: Expr) -> Iterator[Check]:
    def code(masses: Any, _: Any, n: Any, **options: Any) -> Any:
        return mean_shift.expected_unsampled_square_mass(masses, n, **options)

    rounded = {**one_group((3e-15, 1 - 3e-15), (1, 0), (0,)), N: 10**15}
    for suffix, form in _FORMS.items():
        name = f"tailmiss.expected_unsampled_square_mass{suffix}"
        yield Agreement(name, formula, partial(form, code), (p, correct, N), [*_AT_MANY_SIZES, rounded])


def expected_mass_shift(field: str, formula: Expr) -> Iterator[Check]:
    def code(form: Code, masses: Any, flags: Any, n: int, *update: float) -> Any:
        return form(partial(_field, mean_shift.expected_mass_shift, field), masses, flags, n, **_update(*update))

    repeated = [point for point in _AT_MANY_SIZES if len(set(point[p])) < point[s.K]]
    for (suffix, form), points in zip(_FORMS.items(), (_AT_MANY_SIZES, repeated), strict=True):
        name = f"tailmiss.expected_mass_shift{suffix}: {field}"
        yield Agreement(name, formula, partial(code, form), (p, correct, N, *_UPDATE), points, absolute=1e-60)


def many_classes(drift_of_uniform_policy: Expr) -> Check:
    """Hundreds of distinct probabilities are summed in blocks. These are so close that the policy is uniform."""

    def code(size: int, n: int) -> Any:
        masses = (1 + 1e-12 * np.linspace(-1, 1, size)) / size
        return mean_shift.expected_mass_shift(masses, np.ones(size), n).direct_drift

    point = {s.K: 700, N: 300, s.R_c: 1, s.eta: 1}
    return Agreement("tailmiss.expected_mass_shift, in blocks", drift_of_uniform_policy, code, (s.K, N), [point], 1e-9)


def given_counts(points: Sequence[Point]) -> list[Point]:
    """Each policy with its mu and with every number of correct rollouts."""
    masses = (sum(map(Fraction, np.compress(point[correct], point[p]).tolist())) for point in points)
    return [
        {**point, k: count, mu: mass}
        for point, mass in zip(points, masses, strict=True)
        for count in range(point[N] + 1)
    ]


_GIVEN_COUNTS = given_counts([*GROUPS, *_EXTREME])


def expected_sampled_mass(field: str, formula: Expr) -> Iterator[Check]:
    def code(form: Code, masses: Any, flags: Any, n: int, count: int) -> Any:
        return form(partial(_field, exposure.expected_sampled_mass, field), masses, flags, n, k=count)

    for suffix, form in _FORMS.items():
        name = f"tailmiss.expected_sampled_mass{suffix}: {field}"
        yield Agreement(name, formula, partial(code, form), (p, correct, N, k), _GIVEN_COUNTS)


def expected_baseline(formula: Expr) -> Iterator[Check]:
    def code(form: Code, masses: Any, flags: Any, n: int, count: int, r_correct: float, r_wrong: float) -> Any:
        return form(exposure.expected_baseline, masses, flags, n, k=count, **_update(r_correct, r_wrong, 1))

    for suffix, form in _FORMS.items():
        name, arguments = f"tailmiss.expected_baseline{suffix}", (p, correct, N, k, s.R_c, s.R_w)
        yield Agreement(name, formula, partial(code, form), arguments, _GIVEN_COUNTS, absolute=1e-16)
