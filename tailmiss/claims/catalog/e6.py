"""E6: the paper's test, which draws subsets of each prompt's rollouts."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from tailmiss.claims.catalog import common, e1, e2
from tailmiss.claims.catalog.common import eq, sequence
from tailmiss.claims.catalog.e2 import H
from tailmiss.claims.checks import Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.ties import estimators
from tailmiss.claims.ties.estimators import c, n, x
from tailmiss.symbolic.symbols import N, k

fails = sequence("F(#1, #2)")
_MEAN = sp.Sum(H(x, c) * fails(N, x), (x, 0, N))


def _checks(f: Formulas) -> Iterator[Check]:
    yield Identity("the subsets' mean is the estimate from all rollouts", f["centre"], f.given)
    yield from estimators.subset_interval(f.unfold(H(x, c)), e1.PASS_AT)


CLAIM = Claim(
    "E6",
    "Centre of the paper's resampling test",
    source=f"{common.PAPER}, Appendix Q; the statement is ours",
    setting=(
        "A prompt has n logged rollouts, and c of them are correct. The test draws N of them without replacement, of "
        "which x are correct. F is 1 less the estimate of pass@k."
    ),
    hypotheses=(c <= n, k <= N, N <= n),
    notation={H(x, c): e2.HYPERGEOMETRIC, fails(n, c): sp.binomial(n - c, k) / sp.binomial(n, k)},
    statement={"centre": eq(_MEAN, fails(n, c))},
    proof=(
        "A subset of $k$ within a subset of $N$ is a subset of $k$; in algebra, this is Vandermonde's identity. So the "
        "test's interval spreads around the estimate of E1 for these very prompts, and says nothing of others.",
    ),
    checks=_checks,
    twin=Twin("the mean is that of draws with replacement", {"centre": eq(_MEAN, (1 - c / n) ** k)}),
)
