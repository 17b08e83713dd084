"""F7: the clipped objectives."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from tailmiss.claims.catalog import common
from tailmiss.claims.catalog.common import eq, sequence
from tailmiss.claims.checks import Check
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.inequalities import Inequality
from tailmiss.claims.ties import losses
from tailmiss.claims.ties.losses import high, low
from tailmiss.symbolic.symbols import Expr

r = sp.Symbol("r", positive=True)
A = sp.Symbol("A", real=True)
clip, J = sequence(r"\operatorname{clip}(#1)"), sequence("J(#1, #2)")


def _checks(f: Formulas) -> Iterator[Check]:
    yield Inequality("a gain is clipped from above only", f["gain"], f.given)
    yield Inequality("a loss is clipped from below only", f["loss"], f.given)

    def clipped(ratio: Expr, advantage: Expr, _: Expr) -> Expr:
        return f.unfold(J(r, A)).xreplace({r: ratio, A: advantage})

    def cispo(ratio: Expr, advantage: Expr, log_probability: Expr) -> Expr:
        return f.unfold(clip(r)).xreplace({r: ratio}) * advantage * log_probability

    for objective, of_token in {"grpo": clipped, "dapo": clipped, "cispo": cispo}.items():
        yield from losses.policy_loss(objective, of_token)


CLAIM = Claim(
    "F7",
    "Clipped objectives",
    source=f"{common.PAPER}, Appendix B",
    setting=(
        "A token has the probability ratio r and the advantage A. GRPO and DAPO maximise J. CISPO maximises "
        "clip(r) A log pi, with no gradient through the clip."
    ),
    notation={clip(r): sp.Min(sp.Max(r, 1 - low), 1 + high), J(r, A): sp.Min(r * A, clip(r) * A)},
    statement={
        "gain": sp.Implies(A >= 0, eq(J(r, A), A * sp.Min(r, 1 + high))),
        "loss": sp.Implies(A <= 0, eq(J(r, A), A * sp.Max(r, 1 - low))),
    },
    proof=(
        "The sign of $A$ decides whether the minimum takes the smaller or the greater of $r$ and its clipped value.",
    ),
    checks=_checks,
    kernel="Losses",
    twin=Twin("a gain is clipped on both sides", {"gain": sp.Implies(A >= 0, eq(J(r, A), A * clip(r)))}),
)
