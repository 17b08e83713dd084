"""T6: where the peak lies."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from tailmiss import precise
from tailmiss.claims.catalog import common
from tailmiss.claims.catalog.common import P, eq, sequence
from tailmiss.claims.checks import Agreement, Cases, Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.inequalities import Induction, Inequality
from tailmiss.numeric.peak import peak_group_size
from tailmiss.symbolic.symbols import N, k, mu, tau

s, l, x0 = sp.Symbol("s", positive=True), sp.Symbol("l", positive=True), sp.Symbol("x_0", real=True)  # noqa: E741
D, G = sequence("D(#1)"), sequence("G(#1)")
_IN_MASSES = {s: sp.Min(mu - tau, 1 - mu), l: sp.Max(mu - tau, 1 - mu)}
_TIE = {mu: 0.4375, tau: 0.15625}
_PEAKS = [
    _TIE,
    *({mu: m, tau: t} for m, t in [(0.5, 0.05), (0.3, 0.015), (0.9, 0.4), (0.8, 0.008), (0.75, 0.25)]),
]


def _checks(f: Formulas) -> Iterator[Check]:
    # The solver gets s and l as its two unknowns, and the logarithms need tau to stay a positive symbol.
    given = [hypothesis.subs(tau, 1 - s - l) for hypothesis in f.given if not isinstance(hypothesis, sp.Eq)]
    of = {name: f[name].subs(tau, 1 - s - l) for name in ("below", "above", "bound", "ordered", "concave", "rises")}
    for masses in ({s: mu - tau, l: 1 - mu}, {s: 1 - mu, l: mu - tau}):
        curve = eq(f.unfold(P(N)).subs(masses), common.TAIL_MISS)
        yield Identity(f"P is T2 when s = {masses[s]}", curve, lemma=True)
    yield Identity("G compares N with x0", f["meaning"].xreplace({tau: sp.Symbol("tau", positive=True)}), lemma=True)
    yield Inequality("the curve rises up to x0", of["below"], given)
    ordered = Induction("the order of the two terms", of["ordered"], N, given)
    yield Inequality("it does not rise after x0 + 1", of["above"], given, using=[ordered])
    concave = Induction("the bound on the steps", of["concave"], N, [*given, N >= 2])
    yield Inequality("nor after 1/tau - 1", of["bound"], given, using=[concave])
    yield Inequality("it rises from 1 to 2", of["rises"], given)
    yield Identity("2 and 3 tie at tau = 1/3", eq(*(side.subs(tau, 1 - s - l) for side in f["tie"].args)))
    yield Cases("3 and 4 tie at mu = 7/16, tau = 5/32", eq(f.unfold(D(3)).subs(_IN_MASSES), 0), [_TIE])
    # By T5 the peak is 1 plus the number of rising steps, and none of these points has one beyond 30.
    by_search = 1 + sp.Sum(sp.Heaviside(f.unfold(D(k)).subs(_IN_MASSES), 0), (k, 1, 30))
    yield Agreement("tailmiss.peak_group_size", by_search, peak_group_size, (mu, tau), _PEAKS, tolerance=0)
    yield Agreement(
        "tailmiss.precise.peak_group_size", by_search, precise.peak_group_size, (mu, tau), _PEAKS, tolerance=0
    )


CLAIM = Claim(
    "T6",
    "Bracket and bounds of the peak",
    source=common.OURS,
    scope="every N",
    setting=(
        "s and l are the smaller and the larger of mu - tau and 1 - mu. With T5, the statement says that the peak "
        "is ceil(x0) or ceil(x0) + 1, and lies from 2 to max(2, ceil(1/tau) - 1)."
    ),
    hypotheses=(sp.Gt(s, 0, evaluate=False), s <= l, tau > 0, eq(s + l + tau, 1)),
    notation={
        P(N): (s + l) ** N - s**N - l**N,
        D(N): P(N + 1) - P(N),
        x0: sp.log(1 + s / tau) / sp.log(1 + s / l),
        G(N): (s + tau) * l**N / (tau * (s + l) ** N),
    },
    statement={
        "below": sp.Implies(G(N) >= 1, D(N) > 0),
        "above": sp.Implies(G(N) <= 1, D(N + 1) <= 0),
        "rises": D(1) > 0,
        "bound": sp.Implies(sp.And(N >= 2, (N + 1) * tau >= 1), D(N) <= 0),
        "tie": eq(D(2), s * l * (1 - 3 * tau)),
    },
    lemmas={
        "meaning": eq(sp.log(G(N)), (x0 - N) * sp.log(1 + s / l)),
        "ordered": (l + tau) * s**N <= (s + tau) * l**N,
        "concave": N * (l * s**N + s * l**N) <= (s + l) * P(N),
    },
    proof=(
        "$G(N)$ is at least 1 exactly when $N$ is at most $x_0$, because",
        "meaning",
        "In T5's form of $D(N)$, the term in $l^N$ alone then matches the negative term, so the curve still rises. "
        "For the other side, induction from $N = 1$ gives",
        "ordered",
        "and with it $D(N+1)$ is at most 0 once $N$ has reached $x_0$. For the bound, induction from $N = 2$, where "
        "it is an equality, gives",
        "concave",
        r"So a step multiplies $P$ by at most $(1-\tau)(N+1)/N$, which is at most 1 in the stated range.",
    ),
    checks=_checks,
    twin=Twin("the peak is always ceil(x0)", {"above": sp.Implies(G(N) <= 1, D(N) <= 0)}),
)
