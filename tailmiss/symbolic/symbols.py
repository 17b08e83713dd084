"""The symbols that the derivations are written in. docs/theory.md says what each stands for."""

from __future__ import annotations

from typing import Any

import sympy as sp

Expr = Any
"""A SymPy object. SymPy ships no type information."""

N = sp.Symbol("N", integer=True, positive=True)
mu, tau, rho = sp.symbols("mu tau rho", real=True)
gamma = sp.Symbol("gamma", nonnegative=True)
k = sp.Symbol("k", integer=True, nonnegative=True)

K, i, j = sp.symbols("K i j", integer=True, positive=True)
eta, p_i = sp.symbols("eta p_i", positive=True)
R_i, R_c, R_w, S_R = sp.symbols("R_i R_c R_w S_R", real=True)
Q_pos, Q_neg, Q_upos, P_pos, P_neg = sp.symbols("Q_pos Q_neg Q_upos P_pos P_neg", nonnegative=True)
A2, B2, U2, U_pos2, U_neg2 = sp.symbols("A2 B2 U2 U_pos2 U_neg2", nonnegative=True)


class PerAction(sp.Function):  # type: ignore[misc]
    """A real number for each action. Subclasses are the sequences; `p(j)` prints with a subscript."""

    tex: str
    is_real = True


class Flag(PerAction):
    """A sequence of zeros and ones, so that every positive power is the flag itself."""

    def _eval_power(self, exponent: Expr) -> Expr:
        return self if exponent.is_positive else None


class p(PerAction):
    """The probability of an action."""

    tex = "p"
    is_positive = True


class dz(PerAction):
    """The change of an action's logit."""

    tex = r"\Delta z"


class correct(Flag):
    """1 for a correct action."""

    tex = "c"


class sampled(Flag):
    """1 for an action that the group holds at least once."""

    tex = "s"


class member(Flag):
    """1 for an action of the set S."""

    tex = r"\chi"


def total(term: Expr, index: Expr = j) -> Expr:
    """The sum of `term` over all K actions."""
    return sp.Sum(term, (index, 1, K))
