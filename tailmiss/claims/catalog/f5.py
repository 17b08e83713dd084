"""F5: the focal-weighted tail miss."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from tailmiss.claims.catalog import common, t3
from tailmiss.claims.catalog.common import eq, sequence
from tailmiss.claims.checks import Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.ties import curves, weights
from tailmiss.symbolic.groups import correct_count_without_rare
from tailmiss.symbolic.symbols import N, gamma, k, mu, rho, tau

F = sequence(r"\mathbb{E}[g_{#1};\, \text{tail miss}]")
_FOCAL = (1 - k / N) ** gamma


def _checks(f: Formulas) -> Iterator[Check]:
    yield Identity("the derived mean is the stated sum", f["sum"], f.given)
    yield Identity("gamma = 0 gives T2", f["plain"], f.given)
    yield Identity("the closed form at gamma = 1", f["linear"], f.given)
    yield from weights.focal_tail_miss(f["sum"].rhs, f["linear"].rhs)
    yield from curves.shown_by_curve("focal", f["linear"].rhs, digits=[None])


CLAIM = Claim(
    "F5",
    "Focal-weighted tail miss",
    source=common.OURS,
    setting=f"{common.INDEPENDENT} The focal weight g of a group is (1 - X/N) to the power gamma.",
    hypotheses=(*common.CLOSED, mu > 0, sp.Ge(gamma, 0, evaluate=False)),
    notation={rho: tau / mu},
    derived={F(gamma): sp.Sum(correct_count_without_rare(k) * _FOCAL, (k, 1, N - 1))},
    statement={
        "sum": eq(F(gamma), sp.Sum(t3.TERM * _FOCAL, (k, 1, N - 1))),
        "plain": eq(F(0), common.TAIL_MISS),
        "linear": eq(F(1), (1 - mu) * ((1 - tau) ** (N - 1) - (1 - mu) ** (N - 1))),
    },
    proof=(
        "The weight depends on the group through $X$ alone, so it multiplies each term of T3. With exponent 1 it "
        "lowers the binomial coefficient's top by one, and the binomial theorem sums the rest. The exponent changes "
        "how hard a missing group pushes, and not how often one occurs.",
    ),
    checks=_checks,
    kernel="Groups",
    twin=Twin("gamma = 1 only multiplies T2 by 1 - mu", {"linear": eq(F(1), (1 - mu) * common.TAIL_MISS)}),
)
