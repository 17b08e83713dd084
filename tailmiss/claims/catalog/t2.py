"""T2 (Lemma 3.1): the tail-miss probability."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from tailmiss.claims import sampling
from tailmiss.claims.catalog import common
from tailmiss.claims.catalog.common import eq, quantity
from tailmiss.claims.checks import Agreement, Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.ties import curves
from tailmiss.symbolic import N, derive_tail_miss, mu, tau

_DERIVATION = derive_tail_miss()
_NAMED = {step.name: quantity(step.label) for step in _DERIVATION.steps[2:]}
chance = _NAMED["tail_miss"]
_RARE, _COMMON, _WRONG = range(3)


def _enumerated(n: int, mu: Fraction, tau: Fraction) -> object:
    return common.mean_over_groups((tau, mu - tau, 1 - mu), n, lambda group: set(group) == {_COMMON, _WRONG})


def _checks(f: Formulas) -> Iterator[Check]:
    for step in ("no_rare", "all_common", "all_wrong"):
        yield Identity(step.replace("_", " "), f[step], f.given, lemma=True)
    yield Identity("the derived probability is the stated one", f["tail_miss"], f.given)
    formula = f["tail_miss"].rhs
    yield Agreement("every group enumerated", formula, _enumerated, (N, mu, tau), common.SMALL, tolerance=0)
    yield from curves.tail_miss(formula)
    yield from curves.printed_curves(formula)


CLAIM = Claim(
    "T2",
    "Tail-miss probability",
    source=f"{common.PAPER}, Lemma 3.1",
    setting=f"{common.INDEPENDENT} A tail miss is an active group with no rollout in the rare subset.",
    hypotheses=common.CLOSED,
    derived={symbol: _DERIVATION[name].expression for name, symbol in _NAMED.items()},
    statement={"tail_miss": eq(chance, common.TAIL_MISS)},
    lemmas={
        "no_rare": eq(_NAMED["no_rare"], (1 - tau) ** N),
        "all_common": eq(_NAMED["all_common"], (mu - tau) ** N),
        "all_wrong": eq(_NAMED["all_wrong"], (1 - mu) ** N),
    },
    proof=(
        "A rollout is rare and correct, common and correct, or wrong. By independence,",
        "no_rare",
        "Among those groups, the inactive ones are all common or all wrong:",
        "all_common",
        "all_wrong",
        "No group is both, so the two are subtracted. The result is not divided by the chance of an active group.",
    ),
    checks=_checks,
    kernel="Groups",
    sampler=sampling.tail_misses,
    twin=Twin(
        "the all-common term is dropped",
        {"tail_miss": eq(chance, (1 - tau) ** N - (1 - mu) ** N)},
    ),
)
