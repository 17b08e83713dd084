"""T7: the peak's asymptote for a very rare subset."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from tailmiss.claims.catalog import common
from tailmiss.claims.catalog.common import eq, sequence
from tailmiss.claims.checks import Agreement, Cases, Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.numeric.peak import asymptotic_peak, peak_group_size
from tailmiss.symbolic.symbols import Expr, mu

tau, odds = sp.symbols("tau y", positive=True)
peak = sp.Symbol("peak", integer=True)
x0, a, rate = sequence("x_0(#1, #2)"), sequence("a(#1)"), sequence("k(#1)")
_S, _L = sp.symbols("s l", real=True)


def _limit(small: Expr, large: Expr) -> Expr:
    return eq(sp.Limit(x0(small, large) / a(large.subs(tau, 0)), tau, 0), 1)


def _with_peak(m: float, t: float) -> dict[Expr, float]:
    return {mu: m, tau: t, peak: peak_group_size(m, t)}


def _checks(f: Formulas) -> Iterator[Check]:
    for name in ("mu up to a half", "mu above a half"):
        # Writing mu through its odds tells SymPy that it lies between 0 and 1.
        yield Identity(f"the limit for {name}", eq(*(side.xreplace({mu: odds / (1 + odds)}) for side in f[name].args)))
    asymptote = f.unfold(a(sp.Max(mu, 1 - mu)))
    points = [_with_peak(m, t) for m in (0.1, 0.3, 0.5, 0.64, 0.9) for t in (1e-6, 1e-12, 1e-100)]
    gap = sp.And(peak - asymptote > -sp.S.Half, peak - asymptote < sp.Rational(7, 5))
    yield Cases("the exact peak is from 0.5 below to 1.4 above it", gap, points, lemma=True)
    yield Cases("the limit is not uniform in mu", asymptote < peak * sp.Rational(91, 100), [_with_peak(1e-6, 1e-7)])
    yield Agreement("tailmiss.asymptotic_peak", asymptote, asymptotic_peak, (mu, tau), points)


CLAIM = Claim(
    "T7",
    "Asymptote of the peak",
    source=common.OURS,
    scope="the limit of x0 for every fixed mu; the peak itself at finitely many points",
    setting="mu is fixed. For small tau, the first line is the case mu <= 1/2 of T6 and the second is mu > 1/2.",
    on_paper="The step from x0 to the peak: by T6 they differ by less than 2, and the asymptote grows without bound.",
    hypotheses=(mu > 0, mu < 1),
    notation={
        x0(_S, _L): sp.log(1 + _S / tau) / sp.log(1 + _S / _L),
        rate(_L): -sp.log(_L),
        a(_L): sp.log(rate(_L) / tau) / rate(_L),
    },
    statement={"mu up to a half": _limit(mu - tau, 1 - mu), "mu above a half": _limit(1 - mu, mu - tau)},
    proof=(
        r"As $\tau$ tends to 0, the denominator of $x_0$ tends to $-\log \max(\mu, 1-\mu)$, and the numerators of "
        r"$x_0$ and of $a$ both differ from $-\log \tau$ by a bounded amount. The peak is within 2 of $x_0$, so its "
        r"ratio to $a(\max(\mu, 1-\mu))$ tends to 1 as well. The limit is not uniform in $\mu$.",
    ),
    checks=_checks,
    twin=Twin(
        "the rate is -log min(mu, 1 - mu)",
        {"mu up to a half": eq(sp.Limit(x0(mu - tau, 1 - mu) / a(mu), tau, 0), 1)},
    ),
)
