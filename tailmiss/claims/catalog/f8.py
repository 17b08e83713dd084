"""F8: the weight that any verdict rule puts on a prompt's gradient."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from tailmiss.claims.catalog import common
from tailmiss.claims.catalog.common import eq, quantity, sequence
from tailmiss.claims.checks import Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.ties import rules
from tailmiss.symbolic.groups import correct_count
from tailmiss.symbolic.symbols import Expr, N, k, mu

plus, minus = sequence("A^{+}(#1)"), sequence("A^{-}(#1)")
w = quantity(r"w(\mu)")
_OTHERS = sp.binomial(N - 1, k) * mu**k * (1 - mu) ** (N - 1 - k)
_FROM_CORRECT = sp.Sum(correct_count(k) * k * plus(k) * sp.log(mu).diff(mu) / N, (k, 1, N))
_FROM_WRONG = sp.Sum(correct_count(k) * (N - k) * minus(k) * sp.log(1 - mu).diff(mu) / N, (k, 0, N - 1))


def _checks(f: Formulas) -> Iterator[Check]:
    yield Identity("the derived weight is the stated one", f["weight"], f.given)

    def weight(correct: Expr, wrong: Expr) -> Expr:
        with_correct = f["weight"].rhs.replace(plus, lambda count: correct.subs(rules.X, count))
        return with_correct.replace(minus, lambda count: wrong.subs(rules.X, count))

    yield from rules.verdict_rules(weight)
    yield from rules.likelihood_rules()
    yield from rules.diagnosis()


CLAIM = Claim(
    "F8",
    "Effective weight under any verdict rule",
    source=common.OURS,
    setting=(
        f"{common.INDEPENDENT} When X are correct, a correct rollout has the advantage A+(X) and a wrong one A-(X). "
        "They need not sum to 0. The mean policy-gradient update is w(mu) times the gradient of mu."
    ),
    hypotheses=(mu > 0, mu < 1),
    derived={w: _FROM_CORRECT + _FROM_WRONG},
    statement={"weight": eq(w, sp.Sum(_OTHERS * (plus(k + 1) - minus(k)), (k, 0, N - 1)))},
    proof=(
        r"Given its verdict, a rollout's mean score is the gradient of $\log \mu$ or of $\log(1-\mu)$. Average each "
        "side over the binomial law of $X$. The factors $X/N$ and $(N-X)/N$ turn it into the law of the other $N-1$ "
        "rollouts.",
    ),
    checks=_checks,
    kernel="Weights",
    twin=Twin(
        "a correct rollout does not count itself",
        {"weight": eq(w, sp.Sum(_OTHERS * (plus(k) - minus(k)), (k, 0, N - 1)))},
    ),
)
