"""Linearity of sums over the actions, for the derivations."""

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
        name = j if index.assumptions0 == j.assumptions0 and not varying.has(j) else index
        result += constant * sp.Sum(varying.xreplace({index: name}), (name, first, last))
    return result.xreplace({dummy: part for part, dummy in held.items()})
