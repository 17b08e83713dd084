"""H2 (Corollary H.2, corrected): the baseline grows with the correct count."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import sympy as sp

from tailmiss.claims.catalog import common, h1
from tailmiss.claims.catalog.common import sequence
from tailmiss.claims.catalog.h1 import M, a, e
from tailmiss.claims.checks import Agreement, Cases, Check
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.inequalities import Induction
from tailmiss.numeric.exposure import expected_baseline
from tailmiss.symbolic.symbols import K, N, R_c, R_w, correct, k, mu, p

w = sp.Symbol("w", real=True)
S = sequence(r"\mathbb{E}[S_R \mid X = #1]")
_MASSES = (mu > 0, mu < 1, a >= 0, a <= mu, w >= 0, w <= 1 - mu)
_NINE_TENTHS = Fraction(9, 10)
_AS_PRINTED = {
    K: 2,
    p: (_NINE_TENTHS, 1 - _NINE_TENTHS),
    correct: (1, 0),
    mu: _NINE_TENTHS,
    N: 2,
    k: 0,
    R_c: -1,
    R_w: -2,
}


def _code(p: Any, correct: Any, n: int, k: int, r_correct: float, r_wrong: float) -> object:
    return expected_baseline(p, correct, n, k, r_correct=r_correct, r_wrong=r_wrong)


def _checks(f: Formulas) -> Iterator[Check]:
    terms = [hypothesis for hypothesis in f.given if not hypothesis.has(N)]
    yield Induction("one correct and one incorrect term", f["terms"], k, terms)
    whole = [hypothesis for hypothesis in f.given if not hypothesis.has(a, w)]
    yield Cases("whole policies", f["whole"], [_AS_PRINTED, *h1.POINTS], whole)
    arguments = (p, correct, N, k, R_c, R_w)
    yield Agreement("tailmiss.expected_baseline", f.unfold(S(k)), _code, arguments, h1.POINTS, absolute=1e-16)


CLAIM = Claim(
    "H2",
    "The baseline grows with the correct count",
    source=f"{common.PAPER}, Corollary H.2, with the hypothesis on the rewards corrected by us",
    scope="every N, every k and any number of actions",
    setting=f"{h1.CLAIM.setting} a and w are the masses of one correct and one incorrect action, and M is N - k - 1.",
    hypotheses=(R_c >= 0, R_w <= 0, *_MASSES, k < N),
    notation={**h1.EXPOSURE, S(k): R_c * h1.SEEN["correct"] + R_w * h1.SEEN["incorrect"]},
    statement={
        "whole": S(k + 1) >= S(k),
        "terms": R_c * e(a, mu, k + 1) + R_w * e(w, 1 - mu, M) >= R_c * e(a, mu, k) + R_w * e(w, 1 - mu, M + 1),
    },
    proof=(
        "By H1 a correct term does not fall with $k$ and an incorrect one does not rise, so rewards of these signs "
        "give the second line. The first is a sum of such lines, each with $a$ or $w$ set to 0.",
        "The paper assumes only that $R_c$ exceeds $R_w$ and that $R_w$ is at most 0, which is too weak. Take one "
        "correct action of mass 0.9, one incorrect action, groups of two, and the rewards $-1$ and $-2$. The mean "
        "falls from $-0.2$ with no correct rollout to $-1.1$ with one.",
    ),
    checks=_checks,
    twin=Twin("the hypotheses as the paper prints them", hypotheses=(R_c > R_w, R_w <= 0, *_MASSES, k < N)),
)
