"""Exact evaluation of formulas at points, and the search for a point where an identity fails."""

from __future__ import annotations

import functools
import random
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import sympy as sp

from tailmiss.claims.prover import Undecided
from tailmiss.symbolic.algebra import Point, evaluate
from tailmiss.symbolic.symbols import Expr, Flag, PerAction

_DIGITS = 60
_POINTS = 12
_DRAWS = 600


def exactly(value: Any) -> Any:
    """Floats become the rationals that they are, also within a point or a tuple."""
    if isinstance(value, dict):
        return {key: exactly(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return tuple(map(exactly, value))
    return sp.Rational(Fraction(value)) if isinstance(value, float | Fraction | int) else value


def describe(point: Point) -> str:
    def text(value: Any) -> str:
        return f"({', '.join(map(str, value))})" if isinstance(value, tuple) else str(value)

    return ", ".join(f"{key} = {text(value)}" for key, value in point.items() if not callable(value))


def is_true(formula: Expr, point: Point) -> bool:
    """The truth of a formula at an exact point."""
    value = evaluate(formula, point)
    if value not in (sp.true, sp.false):
        raise Undecided(f"{formula} has no truth value at {describe(point)}")
    return bool(value)


def _draw(kind: Expr, rng: random.Random) -> Expr:
    """A small value that respects the assumptions of a symbol or of a sequence's entry."""
    if isinstance(kind, Flag):
        return sp.Integer(rng.randint(0, 1))
    for _ in range(100):
        value = sp.Integer(rng.randint(0, 6))
        if not kind.is_integer:
            value = sp.Rational(rng.randint(1, 22), rng.choice((23, 23, 23, 5)))
        value *= rng.choice((1, 1, 1, -1))
        if all(getattr(value, f"is_{fact}") == holds for fact, holds in kind.assumptions0.items()):
            return abs(value) if kind.is_positive else value
    raise Undecided(f"no small value fits the assumptions of {kind}")


def _random_point(formulas: Sequence[Expr], rng: random.Random) -> Point:
    symbols = sorted({symbol for formula in formulas for symbol in formula.free_symbols}, key=str)
    point = {symbol: _draw(symbol, rng) for symbol in symbols}
    entries = {entry for f in formulas for entry in f.atoms(PerAction, sp.core.function.AppliedUndef)}
    for entry in entries:
        point[entry.func] = functools.cache(lambda *place, entry=entry: _draw(entry, rng))
    return point


def find_difference(left: Expr, right: Expr, given: Sequence[Expr]) -> str | None:
    """A point that meets the hypotheses and at which the two sides differ, if a seeded search finds one."""
    rng, tried = random.Random(0), 0
    for _ in range(_DRAWS):
        point = _random_point([left, right, *given], rng)
        try:
            if not all(evaluate(hypothesis, point) == sp.true for hypothesis in given):
                continue
        except TypeError:  # A comparison with a value that is undefined here.
            continue
        sides = [evaluate(side, point).evalf(_DIGITS) for side in (left, right)]
        defined = all(side.is_Number and side.is_finite for side in sides)
        if defined and abs(sides[0] - sides[1]) > (1 + abs(sides[0])) * sp.Float(10) ** (-_DIGITS // 2):
            return f"at {describe(point)} the sides are {sides[0].evalf(8)} and {sides[1].evalf(8)}"
        if (tried := tried + 1) == _POINTS:
            break
    return None
