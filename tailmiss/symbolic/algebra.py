"""Deciding that an expression is identically zero, and evaluating one exactly at a point."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import sympy as sp

from tailmiss.symbolic.sums import binomial_sum, linearise
from tailmiss.symbolic.symbols import Expr, k

_QUADRATURE_DIGITS = 40

Point = Mapping[Expr, Any]
"""A number for each symbol, and a tuple of numbers or a function for each sequence."""


def evaluate(expression: Expr, point: Point) -> Expr:
    """The exact value. Sums are added up term by term, and the actions are numbered from 1."""
    if expression.is_Symbol:
        return sp.sympify(point.get(expression, expression))
    if expression.func in point:
        values, at = point[expression.func], [evaluate(argument, point) for argument in expression.args]
        return sp.sympify(values(*at) if callable(values) else values[at[0] - 1])
    if isinstance(expression, sp.Sum):
        *inner, (index, first, last) = expression.limits
        term = sp.Sum(expression.function, *inner) if inner else expression.function
        places = range(evaluate(first, point), evaluate(last, point) + 1)
        return sp.Add(*(evaluate(term, {**point, index: place}) for place in places))
    if isinstance(expression, sp.Derivative | sp.Limit):
        done = expression.doit()
        return expression if isinstance(done, sp.Derivative | sp.Limit) else evaluate(done, point)
    if isinstance(expression, sp.Integral):
        integral = expression.subs({symbol: point[symbol] for symbol in expression.free_symbols & set(point)})
        # By quadrature, and at once: SymPy would repeat it at every level of the expression around it.
        return integral if integral.free_symbols else integral.evalf(_QUADRATURE_DIGITS)
    return expression.func(*(evaluate(a, point) for a in expression.args)) if expression.args else expression


def _rational_zero(expression: Expr) -> bool:
    """Treat each irreducible base^symbol as an unknown, and see whether the rational function cancels."""
    unknowns: dict[Expr, Expr] = defaultdict(sp.Dummy)

    def power(base: Expr, exponent: Expr) -> Expr:
        if not exponent.is_integer:
            return unknowns[sp.factor(base), sp.expand(exponent)]
        offset, varying = sp.expand(exponent).as_coeff_Add()
        steps = [term.as_coeff_Mul() for term in sp.Add.make_args(varying)]
        if not all(number.is_Integer for number in (offset, *(count for count, _ in steps))):
            return unknowns[sp.factor(base), sp.expand(exponent)]
        result = base**offset
        for part, sign in zip(sp.fraction(sp.cancel(base)), (1, -1), strict=True):
            constant, factors = sp.factor_list(part)
            for factor, times in [*sp.factorrat(constant).items(), *factors]:
                for count, symbol in steps:
                    degree = sign * times * count
                    result *= unknowns[factor, symbol] ** (degree % 2 if factor == -1 else degree)
        return result

    flat = expression.xreplace({series: unknowns[series] for series in expression.atoms(sp.Sum)})
    flat = flat.replace(lambda e: e.is_Pow and not e.exp.is_Rational, lambda e: power(e.base, e.exp))
    numerator = sp.expand(sp.fraction(sp.together(flat))[0])
    for key, sign in list(unknowns.items()):
        if isinstance(key, tuple) and key[0] == -1 and key[1].is_integer:
            numerator = sp.rem(numerator, sign**2 - 1, sign) if numerator.has(sign) else numerator
    return bool(numerator == 0)


def _termwise_zero(expression: Expr) -> bool:
    """Whether it is a difference of sums of equal length whose terms cancel one by one."""
    by_length: dict[Expr, Expr] = defaultdict(int)
    place = sp.Dummy(**k.assumptions0)
    for term in sp.Add.make_args(expression):
        constant, series = term.as_independent(sp.Sum, as_Add=False)
        if not isinstance(series, sp.Sum) or len(series.limits) != 1:
            return False
        index, first, last = series.limits[0]
        by_length[last - first] += constant * series.function.subs(index, place + first)
    return all(_rational_zero(_with_common_binomial(summand)) for summand in by_length.values())


def _with_common_binomial(expression: Expr) -> Expr:
    """Express binomial coefficients through one of them, where their ratios are rational functions."""
    first, *others = sorted(expression.atoms(sp.binomial), key=sp.default_sort_key) or [None]
    return expression.xreplace({other: sp.combsimp(other / first) * first for other in others})


def _integrate(integral: Expr) -> Expr:
    """Euler's beta integral is recognised here, because SymPy's own search for it takes minutes."""
    if len(integral.limits) == 1 and integral.limits[0][1:] == (0, 1):
        x = integral.limits[0][0]
        constant, rest = integral.function.as_independent(x, as_Add=False)
        powers = rest.as_powers_dict()
        a, b = (sp.sympify(powers.pop(base, 0)) + 1 for base in (x, 1 - x))
        if not powers and a.is_positive and b.is_positive and not (a.has(x) or b.has(x)):
            return constant * sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b)
    return sp.hyperexpand(sp.powsimp(integral).doit())


def vanishes(expression: Expr) -> bool:
    """True if the rules show the expression to be 0 wherever it is defined. False means "not shown"."""
    for operation in (sp.Derivative, sp.Limit):
        expression = expression.replace(lambda e, kind=operation: isinstance(e, kind), lambda e: e.doit())
    expression = expression.replace(lambda e: isinstance(e, sp.Integral), _integrate)
    if expression.has(sp.Sum):
        if _termwise_zero(expression):
            return True
        expression = linearise(expression.replace(lambda e: isinstance(e, sp.Sum), binomial_sum))
    if expression.has(sp.log):
        expression = expression.replace(sp.log, lambda x: sp.expand_log(sp.log(sp.factor(x))))
    return _rational_zero(_with_common_binomial(expression)) or bool(sp.simplify(expression) == 0)
