"""Find products of premises that add up to a polynomial inequality (a Handelman certificate).

The search uses floating point and only proposes. Each product follows from the premises, and the solver
checks in exact linear arithmetic that they give the goal. This runs in the prover's process.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import sympy as sp

from tailmiss.symbolic.symbols import Expr

_MAX_PRODUCTS = 4000
_Fact = tuple[Any, bool]
"""A polynomial, and whether it is positive and not merely non-negative."""


def _margin(formula: Expr) -> Expr | None:
    """The greater side less the smaller, for an inequality between polynomials."""
    if not isinstance(formula, sp.Gt | sp.Ge | sp.Lt | sp.Le):
        return None
    margin = formula.gts - formula.lts
    return margin if margin.is_polynomial() and not margin.has(sp.Float, sp.Function) else None


def _degree(polynomial: Any) -> int:
    return int(max(map(sum, polynomial.monoms()), default=0))


def _products(facts: Sequence[_Fact], degree: int) -> Iterator[_Fact]:
    """Each fact times any number of linear ones, up to the degree."""
    linear = [fact for fact in facts if _degree(fact[0]) == 1]
    firsts = [(facts[0][0] ** 0, True), *(fact for fact in facts if _degree(fact[0]) > 1)]
    for count in range(degree + 1):
        for chosen in itertools.combinations_with_replacement(linear, count):
            factor, strict = math.prod(p for p, _ in chosen), all(s for _, s in chosen)
            yield from ((p * factor, s and strict) for p, s in firsts if _degree(p) + count <= degree)


def supporting_products(premises: Sequence[Expr], goal: Expr) -> list[Expr]:
    """Inequalities that follow from the premises by multiplication; empty if no certificate is found."""
    from scipy.optimize import linprog

    margins = {
        m: isinstance(premise, sp.Gt | sp.Lt) for premise in premises if (m := _margin(premise)) is not None and m != 0
    }
    if not margins or (wanted := _margin(goal)) is None or wanted.is_number:
        return []
    ring, (target, *polynomials) = sp.sring([wanted, *margins], domain=sp.QQ)
    facts = list(zip(polynomials, margins.values(), strict=True))
    products = list(itertools.islice(_products(facts, _degree(target)), _MAX_PRODUCTS))
    rows = {monomial: row for row, monomial in enumerate({*target, *(m for p, _ in products for m in p)})}
    matrix = np.zeros((len(rows), len(products)))
    for column, (product, _) in enumerate(products):
        for monomial, coefficient in product.items():
            matrix[rows[monomial], column] = float(coefficient)
    totals = [float(target.get(monomial, ring.domain.zero)) for monomial in rows]
    found = linprog([1.0] * len(products), A_eq=matrix, b_eq=totals)
    if not found.success or found.x is None:
        return []
    used = (fact for fact, weight in zip(products, found.x, strict=True) if weight > 1e-9)
    return [(sp.Gt if strict else sp.Ge)(product.as_expr(), 0, evaluate=False) for product, strict in used]
