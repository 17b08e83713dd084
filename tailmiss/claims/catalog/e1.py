"""E1: pass@k and pass^k are estimated without bias."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from tailmiss.claims.catalog.common import eq, sequence
from tailmiss.claims.checks import Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.ties import estimators
from tailmiss.claims.ties.estimators import c, n
from tailmiss.symbolic.symbols import Expr, N, mu

SETTING = "A prompt has n logged rollouts, which are independent, and c of them are correct."
at_least_one, every = sequence(r"\widehat{\text{pass@}N}(#1)"), sequence(r"\widehat{\text{pass}^N}(#1)")
PASS_AT = 1 - sp.binomial(n - c, N) / sp.binomial(n, N)


def mean_over_logs(estimate: Expr) -> Expr:
    return sp.Sum(sp.binomial(n, c) * mu**c * (1 - mu) ** (n - c) * estimate, (c, 0, n))


def _checks(f: Formulas) -> Iterator[Check]:
    yield Identity("pass@N is unbiased", f["pass_at_k"], f.given)
    yield Identity("pass^N is unbiased", f["pass_all_k"], f.given)
    yield from estimators.pass_rate("pass_at_k", f.unfold(at_least_one(c)))
    yield from estimators.pass_rate("pass_all_k", f.unfold(every(c)))
    yield from estimators.pass_variance(f.unfold(at_least_one(c)))
    yield from estimators.stirling()


CLAIM = Claim(
    "E1",
    "Unbiased pass@k and pass^k",
    source="Chen et al., arXiv:2107.03374, for pass@k",
    setting=f"{SETTING} N stands for k.",
    hypotheses=(mu >= 0, mu <= 1, N <= n),
    notation={at_least_one(c): PASS_AT, every(c): sp.binomial(c, N) / sp.binomial(n, N)},
    statement={
        "pass_at_k": eq(mean_over_logs(at_least_one(c)), 1 - (1 - mu) ** N),
        "pass_all_k": eq(mean_over_logs(every(c)), mu**N),
    },
    proof=(
        "Each ratio is the share of the subsets of $N$ rollouts that are all wrong, or all correct. Every such subset "
        "is itself $N$ independent rollouts. In algebra, the ratio turns the sum into a binomial sum of size $n - N$.",
    ),
    checks=_checks,
    kernel="Estimators",
    twin=Twin("c/n can be put in place of mu", {"pass_all_k": eq(mean_over_logs((c / n) ** N), mu**N)}),
)
