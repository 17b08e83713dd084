"""The judge: a statement evaluated on a grid, in mpmath. It shares no code with the prover."""

from __future__ import annotations

import itertools
import operator
import random
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

import mpmath
import sympy as sp

from tailmiss.symbolic.symbols import Expr

mp = mpmath.MPContext()
mp.dps = 150
_EQUAL = mp.mpf(10) ** -120
_NEARLY = mp.mpf(10) ** -11
"""For limits and integrals, which are only approximated. Derivatives come much closer."""
_FAR = 10**40
_REALS = [Fraction(top, 64) for top in (-192, -64, -32, -1, 0, 1, 16, 32, 48, 63, 64, 96, 128, 320)]
_INTEGERS = [*range(-3, 7), 9]
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
Point = Mapping[Expr, Any]


class NoValue(Exception):
    pass


class Unclear(Exception):
    """Brute force cannot tell."""


def _snapped(number: Any) -> Any:
    """A number that is an integer but for rounding is that integer."""
    return mp.nint(number) if number and abs(number - mp.nint(number)) < _EQUAL else number


def _power(base: Any, exponent: Any) -> Any:
    if (base == 0 and exponent < 0) or (base < 0 and exponent != mp.nint(exponent)):
        raise NoValue
    if abs(exponent) > _FAR**2:
        raise Unclear
    return base ** int(exponent) if exponent == mp.nint(exponent) else base**exponent


def _log(number: Any) -> Any:
    if number <= 0:
        raise NoValue
    return mp.log(number)


def _factorial(number: Any) -> Any:
    if number < 0:
        raise NoValue
    return mp.factorial(number)


def _binomial(top: Any, bottom: Any) -> Any:
    return mp.fprod((top - step) / (step + 1) for step in range(int(bottom))) if bottom >= 0 else mp.zero


def _add(*numbers: Any) -> Any:
    total = mp.fsum(numbers)
    return mp.zero if abs(total) < _EQUAL * max(map(abs, numbers), default=0) else total


_FUNCTIONS = {
    sp.Add: _add,
    sp.Mul: lambda *numbers: mp.fprod(numbers),
    sp.Pow: _power,
    sp.exp: lambda number: _power(mp.e, number),
    sp.log: _log,
    sp.Abs: abs,
    sp.floor: lambda number: mp.floor(_snapped(number)),
    sp.ceiling: lambda number: mp.ceil(_snapped(number)),
    sp.Max: max,
    sp.Min: min,
    sp.factorial: _factorial,
    sp.binomial: _binomial,
    sp.KroneckerDelta: lambda i, j: mp.mpf(i == j),
    sp.E.func: lambda: +mp.e,
}


def _limit(term: Expr, variable: Expr, point: Point) -> Any:
    first, *others = (value(term, {**point, variable: far}) for far in (_FAR, _FAR + 1, 7 * _FAR))
    if any(abs(other - first) > _NEARLY * (1 + abs(first)) for other in others):
        raise NoValue
    return first


def _integral(term: Expr, variable: Expr, first: Any, last: Any, point: Point) -> Any:
    def integrand(place: Any) -> Any:
        return value(term, {**point, variable: place})

    for pole in (-2, -1, 0, 1):
        if min(first, last) < pole < max(first, last):
            integrand(mp.mpf(pole))
    with mp.workdps(40):
        found, error = mp.quad(integrand, [first, last], error=True, maxdegree=5)
    if error > _NEARLY / 100:
        raise NoValue if abs(found) > 70 and error > 1e-3 else Unclear
    return found


def value(term: Expr, point: Point) -> Any:
    if term.is_Symbol or term.is_Rational:
        number = point[term] if term.is_Symbol else term
        return mp.mpf(number.numerator) / number.denominator if hasattr(number, "numerator") else mp.mpf(number)
    if isinstance(term, sp.Limit):
        return _limit(*term.args[:2], point)
    if isinstance(term, sp.Derivative):
        here, step = value(term.variables[0], point), mp.mpf(10) ** -50
        before, _, after = (value(term.expr, {**point, term.variables[0]: here + side * step}) for side in (-1, 0, 1))
        return (after - before) / (2 * step)
    if isinstance(term, sp.Sum | sp.Product | sp.Integral):
        ((variable, *bounds),) = term.limits
        first, last = (value(bound, point) for bound in bounds)
        if isinstance(term, sp.Integral):
            return _integral(term.function, variable, first, last, point)
        terms = [value(term.function, {**point, variable: place}) for place in range(int(first), int(last) + 1)]
        return _add(*terms) if isinstance(term, sp.Sum) else mp.fprod(terms)
    if term.func not in _FUNCTIONS:
        raise Unclear
    return _FUNCTIONS[term.func](*(value(argument, point) for argument in term.args))


def is_true(relation: Expr, point: Point) -> bool:
    left, right = (value(side, point) for side in relation.args)
    tolerance = _NEARLY if relation.has(sp.Limit, sp.Integral) else _NEARLY**5 if relation.has(sp.Derivative) else 0
    if abs(left - right) < tolerance * (1 + abs(right)):
        return _COMPARISONS[relation.rel_op](0, 0)
    return bool(_COMPARISONS[relation.rel_op](_add(left, -right), 0))


def grid(goal: Expr, given: list[Expr]) -> Iterator[Point]:
    """The points that meet the hypotheses, or a seeded sample of them."""
    symbols = sorted(goal.free_symbols, key=str)
    choices = []
    for symbol in symbols:
        own = [hypothesis for hypothesis in given if hypothesis.free_symbols == {symbol}]
        values = _INTEGERS if symbol.is_integer else _REALS
        choices.append([each for each in values if all(is_true(hypothesis, {symbol: each}) for hypothesis in own)])
    rows = list(itertools.product(*choices))
    for row in random.Random(0).sample(rows, min(len(rows), 25 if goal.has(sp.Integral) else 400)):
        point = dict(zip(symbols, row, strict=True))
        if all(is_true(hypothesis, point) for hypothesis in given):
            yield point
