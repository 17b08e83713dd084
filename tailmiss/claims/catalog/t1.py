"""T1: the chance of an active group."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from tailmiss.claims import sampling
from tailmiss.claims.catalog import common
from tailmiss.claims.catalog.common import eq, quantity
from tailmiss.claims.checks import Agreement, Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.ties import curves
from tailmiss.symbolic import N, derive_active_probability, mu

_STEPS = {step.name: step for step in derive_active_probability()}
active, all_correct, all_wrong = (quantity(_STEPS[name].label) for name in ("active", "all_correct", "all_wrong"))


def _enumerated(n: int, mu: Fraction) -> object:
    return common.mean_over_groups((mu, 1 - mu), n, lambda group: len(set(group)) == 2)


def _checks(f: Formulas) -> Iterator[Check]:
    yield Identity("all correct", f["all_correct"], f.given, lemma=True)
    yield Identity("all wrong", f["all_wrong"], f.given, lemma=True)
    yield Identity("the derived probability is the stated one", f["active"], f.given)
    formula = f["active"].rhs
    yield Agreement("every group enumerated", formula, _enumerated, (N, mu), common.SMALL, tolerance=0)
    yield from curves.active_probability(formula)


CLAIM = Claim(
    "T1",
    "Chance of an active group",
    source=common.PAPER,
    setting=f"{common.INDEPENDENT} X of them are correct, and the group is active when 0 < X < N.",
    hypotheses=(mu >= 0, mu <= 1),
    derived={quantity(step.label): step.expression for step in list(_STEPS.values())[2:]},
    statement={"active": eq(active, common.ACTIVE_GROUP)},
    lemmas={"all_correct": eq(all_correct, mu**N), "all_wrong": eq(all_wrong, (1 - mu) ** N)},
    proof=(
        "A group is inactive in two ways, and independence gives the chance of each:",
        "all_correct",
        "all_wrong",
        "The two exclude each other, so both are subtracted from 1.",
    ),
    checks=_checks,
    kernel="Groups",
    sampler=sampling.active_groups,
    twin=Twin("all-correct groups count as active", {"active": eq(active, 1 - (1 - mu) ** N)}),
)
