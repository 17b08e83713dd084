"""R6 (BroRL): the mean of the unsampled squares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

import sympy as sp

from tailmiss.claims.catalog import common
from tailmiss.claims.catalog.common import eq, quantity
from tailmiss.claims.checks import Agreement, Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.ties import policies
from tailmiss.symbolic.groups import Group
from tailmiss.symbolic.symbols import N, j, p, total

mean = quantity(r"\mathbb{E}[U_2]")
_THIS, _OTHER = sp.symbols("this other")


def _enumerated(masses: Sequence[float], n: int) -> object:
    def unsampled_squares(group: tuple[int, ...]) -> object:
        return sum(Fraction(mass) ** 2 for action, mass in enumerate(masses) if action not in group)

    return common.mean_over_groups(masses, n, unsampled_squares)


def _checks(f: Formulas) -> Iterator[Check]:
    yield Identity("the derived mean is the stated one", f["mean"])
    yield Agreement("every group enumerated", f["mean"].rhs, _enumerated, (p, N), policies.GROUPS, tolerance=0)
    yield from policies.expected_unsampled_square_mass(f["mean"].rhs)


CLAIM = Claim(
    "R6",
    "Mean of the unsampled squares",
    source="BroRL",
    setting="N actions are drawn independently from p, and U2 sums the squared probabilities of those left out.",
    derived={mean: total(p(j) ** 2 * Group({_THIS: p(j)}, rest=_OTHER).none_of(_THIS))},
    statement={"mean": eq(mean, total(p(j) ** 2 * (1 - p(j)) ** N))},
    proof=("An action contributes its square exactly when all $N$ draws avoid it. Expectation is linear.",),
    checks=_checks,
    kernel="Exposure",
    twin=Twin("the exponent is N - 1", {"mean": eq(mean, total(p(j) ** 2 * (1 - p(j)) ** (N - 1)))}),
)
