"""E3: the tail-miss probability is estimated without bias from labelled solutions."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from tailmiss.claims.catalog import common, e1
from tailmiss.claims.catalog.common import P, eq, sequence
from tailmiss.claims.checks import Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.ties import estimators
from tailmiss.claims.ties.estimators import c, n, t
from tailmiss.symbolic.symbols import Expr, N, mu, tau

SETTING = f"{e1.SETTING} t of those lie in the rare subset."
M = sequence("M(#1, #2)")
MISSES = {M(c, t): sp.binomial(n - t, N) - sp.binomial(c - t, N) - sp.binomial(n - c, N)}
"""How many subsets of N rollouts are tail misses."""


def mean_over_logs(estimate: Expr) -> Expr:
    ways = sp.binomial(n, t) * sp.binomial(n - t, c - t)
    return sp.Sum(ways * tau**t * (mu - tau) ** (c - t) * (1 - mu) ** (n - c) * estimate, (c, t, n), (t, 0, n))


_ESTIMATE = M(c, t) / sp.binomial(n, N)


def _checks(f: Formulas) -> Iterator[Check]:
    yield Identity("the estimate is unbiased", f["unbiased"], f.given)
    yield from estimators.labelled_tail_miss(f.unfold(_ESTIMATE))


CLAIM = Claim(
    "E3",
    "Unbiased tail miss from labels",
    source=common.OURS,
    setting=SETTING,
    hypotheses=(*common.OPEN, N <= n),
    notation={P(N): common.TAIL_MISS, **MISSES},
    statement={"unbiased": eq(mean_over_logs(_ESTIMATE), P(N))},
    proof=("$M$ counts the subsets of $N$ rollouts that are tail misses. By E1 each of its terms gives one of T2.",),
    checks=_checks,
    twin=Twin(
        "subsets without the rare solution are all misses",
        {"unbiased": eq(mean_over_logs(sp.binomial(n - t, N) / sp.binomial(n, N)), P(N))},
    ),
)
