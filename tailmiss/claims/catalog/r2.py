"""R2: how probabilities follow the logits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tailmiss.claims.catalog import common
from tailmiss.claims.catalog.common import eq, quantity
from tailmiss.claims.checks import Agreement, Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.numeric.shift import probability_shift
from tailmiss.symbolic import derive_probability_shift
from tailmiss.symbolic.symbols import K, dz, i, j, member, p, total

one, many, mass = quantity(r"\Delta p_i"), quantity(r"\Delta Q_S"), quantity("Q_S")
_POLICY = {K: 4, p: (1 / 8, 3 / 16, 1 / 16, 5 / 8), dz: (0.3, -1.1, 2.0, 0.05)}


def _code(probabilities: Any, steps: Any, action: int) -> float:
    return float(probability_shift(probabilities, steps)[action - 1])


def _checks(f: Formulas) -> Iterator[Check]:
    yield Identity("the differentiated softmax, for one action", f["action"])
    yield Identity("the differentiated softmax, for a set", f["set"])
    points = [{**_POLICY, i: action} for action in range(1, 5)]
    yield Agreement("tailmiss.probability_shift", f["action"].rhs, _code, (p, dz, i), points)


CLAIM = Claim(
    "R2",
    "Change of the probabilities",
    source=f"{common.PAPER}, Appendix E",
    scope="any number of actions",
    setting="p is the softmax of K logits, chi is the indicator of a set S, and changes are to first order.",
    notation={mass: total(member(j) * p(j))},
    derived={one: derive_probability_shift()["action"].expression, many: derive_probability_shift().result},
    statement={
        "action": eq(one, p(i) * (dz(i) - total(p(j) * dz(j)))),
        "set": eq(many, total(member(j) * p(j) * dz(j)) - mass * total(p(j) * dz(j))),
    },
    proof=(
        "Move the logits a fraction $t$ of the step and differentiate the softmax at $t = 0$. The numerator gives "
        "the first term and the normaliser the second. Summing over $S$ gives the second line.",
    ),
    checks=_checks,
    twin=Twin("the normaliser is ignored", {"action": eq(one, p(i) * dz(i))}),
)
