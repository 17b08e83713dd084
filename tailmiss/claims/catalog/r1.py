"""R1: the step of one logit."""

from __future__ import annotations

from collections.abc import Iterator

from tailmiss.claims.catalog import common
from tailmiss.claims.catalog.common import eq, quantity
from tailmiss.claims.checks import Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.ties import policies
from tailmiss.symbolic import derive_logit_step
from tailmiss.symbolic import symbols as s
from tailmiss.symbolic.symbols import S_R, N, R_i, eta, i, p_i

step = quantity(r"\Delta z_i")


def _checks(f: Formulas) -> Iterator[Check]:
    yield Identity("the differentiated surrogate is the stated step", f["step"])
    reward = s.sampled(i) * common.REWARD[common.r(s.j)].subs(s.j, i)
    formula = common.written_out(f["step"].rhs).xreplace({p_i: s.p(i), R_i: reward})
    yield from policies.logit_step(formula)


CLAIM = Claim(
    "R1",
    "Logit step",
    source=f"{common.PAPER}, Eq. 5",
    setting=(
        f"{common.SOFTMAX} R_i is the reward of a sampled action and 0 otherwise, S_R is the sum of R_j p_j, and "
        "the step is eta times the gradient of S_R/N with the rewards held fixed."
    ),
    derived={step: derive_logit_step().result},
    statement={"step": eq(step, eta / N * p_i * (R_i - S_R))},
    proof=(
        "Write $S_R$ as a quotient whose numerator and denominator each have one term in $z_i$ and a rest that is "
        "free of it. The quotient rule gives $p_i R_i$ from the numerator and $-p_i S_R$ from the denominator.",
    ),
    checks=_checks,
    kernel="Softmax",
    twin=Twin("the baseline is dropped", {"step": eq(step, eta / N * p_i * R_i)}),
)
