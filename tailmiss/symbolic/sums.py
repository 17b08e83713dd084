"""Rules for sums whose length is a symbol: linearity, and the binomial theorem."""

from __future__ import annotations

import sympy as sp

from tailmiss.symbolic.symbols import Expr, j


def linearise(expression: Expr) -> Expr:
    """Split each sum by term and pull out the constants, so that equal sums become equal objects."""
    if not expression.has(sp.Sum):
        return expression
    if not isinstance(expression, sp.Sum):
        return expression.func(*map(linearise, expression.args))
    *inner, (index, first, last) = expression.limits
    summand = linearise(sp.Sum(expression.function, *inner) if inner else expression.function)
    held = {part: sp.Dummy() for part in summand.atoms(sp.Sum) if index not in part.free_symbols}
    result = sp.S.Zero
    for term in sp.Add.make_args(sp.expand(summand.xreplace(held), power_base=False, power_exp=False)):
        constant, varying = term.as_independent(index, as_Add=False)
        name = index if varying.has(j) else j
        result += constant * sp.Sum(varying.xreplace({index: name}), (name, first, last))
    return result.xreplace({dummy: part for part, dummy in held.items()})


def binomial_sum(series: Expr) -> Expr:
    """The closed form of a sum of C(M, k) r^k times a polynomial in k; any other sum comes back unchanged.

    The full sum is (1 + r)^M, each factor k applies r d/dr to it, and missing end terms are subtracted.
    """
    if len(series.limits) != 1:
        return series
    index, first, last = series.limits[0]
    choices = [b for b in series.function.atoms(sp.binomial) if b.args[1] == index]
    if len(choices) != 1:
        return series
    size = choices[0].args[0]
    if size.has(index) or not (size.is_integer and size.is_nonnegative):
        return series
    # A range that is more than empty at the smallest size would not be the full sum less its ends.
    if not all(gap.is_Integer and gap >= 0 for gap in (first, size - last)):
        return series
    if not (last - first + 1).is_nonnegative:
        return series
    ratio = rest = sp.S.One
    for factor in sp.Mul.make_args(series.function / choices[0]):
        base, exponent = factor.as_base_exp()
        slope = exponent.diff(index)
        if slope.is_Integer and not base.has(index):
            ratio, rest = ratio * base**slope, rest * base ** exponent.subs(index, 0)
        else:
            rest *= factor
    rest = sp.cancel(rest) if not rest.is_polynomial(index) else rest
    if not rest.is_polynomial(index):
        return series
    r = sp.Dummy()
    moment, result = (1 + r) ** size, sp.S.Zero
    for degree in range(sp.degree(rest, index) + 1 if rest.has(index) else 1):
        result += rest.diff(index, degree).subs(index, 0) / sp.factorial(degree) * moment
        moment = r * moment.diff(r)
    ends = [*range(first), *(size - gap for gap in range(size - last))]
    return result.subs(r, ratio) - sum(series.function.subs(index, end) for end in ends)
