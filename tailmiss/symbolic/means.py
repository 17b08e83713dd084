"""The mean, over all groups, of an expression in the flags that say which actions were sampled."""

from __future__ import annotations

import sympy as sp

from tailmiss.symbolic.groups import Group
from tailmiss.symbolic.symbols import Expr, j, p, sampled


def chance_of_missing(*actions: Expr) -> Expr:
    """The chance that a group holds none of these actions, of which some may be the same."""
    masses = {}
    for place, action in enumerate(actions):
        is_new = sp.Mul(*(1 - sp.KroneckerDelta(action, earlier) for earlier in actions[:place]))
        masses[sp.Dummy()] = is_new * p(action)
    return Group(masses, rest=sp.Dummy()).none_of(*masses)


def _has_random_sum(expression: Expr) -> bool:
    return any(series.has(sampled) for series in expression.atoms(sp.Sum))


def _of_flags(expression: Expr) -> Expr:
    """Write each flag as 1 less the flag of being missed. A product of those says that all are missed."""
    flags = sorted(expression.atoms(sampled), key=sp.default_sort_key)
    missed = [sp.Dummy() for _ in flags]
    held = {series: sp.Dummy() for series in expression.atoms(sp.Sum)}
    swapped = expression.xreplace(held).xreplace({flag: 1 - name for flag, name in zip(flags, missed, strict=True)})
    mean = sp.S.Zero
    for degrees, coefficient in sp.Poly(swapped, *missed).terms():
        actions = [flag.args[0] for flag, degree in zip(flags, degrees, strict=True) if degree]
        mean += coefficient * chance_of_missing(*actions)
    return mean.xreplace({name: series for series, name in held.items()})


def _of_sum(series: Expr, factor: Expr) -> Expr:
    """The mean of a factor times a sum is the sum of the means."""
    *inner, (index, first, last) = series.limits
    term = sp.Sum(series.function, *inner) if inner else series.function
    name = sp.Dummy("l", **j.assumptions0) if index in factor.free_symbols else index
    return sp.Sum(expectation(factor * term.subs(index, name)), (name, first, last))


def expectation(expression: Expr) -> Expr:
    """The mean of a polynomial in flags and in sums of such polynomials, by linearity."""
    if not expression.has(sampled):
        return expression
    factors = [factor for factor in sp.Mul.make_args(expression) if factor.has(sampled)]
    constant = sp.Mul(*(factor for factor in sp.Mul.make_args(expression) if not factor.has(sampled)))
    chosen = next(filter(_has_random_sum, factors), None)
    if chosen is None:
        return constant * _of_flags(sp.Mul(*factors))
    others = sp.Mul(*(factor for factor in factors if factor is not chosen))
    if chosen.is_Add:
        return constant * sp.Add(*(expectation(others * term) for term in chosen.args))
    if not isinstance(chosen, sp.Sum):
        raise ValueError(f"{chosen} is not linear in its sums")
    return constant * _of_sum(chosen, others)
