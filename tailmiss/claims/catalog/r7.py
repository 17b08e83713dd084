"""R7: the exact means of R3 and R4."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import sympy as sp

from tailmiss.claims import sampling
from tailmiss.claims.catalog import common
from tailmiss.claims.catalog.common import eq, quantity, r, sequence
from tailmiss.claims.checks import Agreement, Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.points import exactly
from tailmiss.numeric.mean_shift import expected_mass_shift
from tailmiss.symbolic import derive_correct_shift, derive_unsampled_shift
from tailmiss.symbolic import symbols as s
from tailmiss.symbolic.algebra import evaluate
from tailmiss.symbolic.groups import Group
from tailmiss.symbolic.symbols import Expr, N, Q_pos, correct, eta, i, j, p, sampled, total

m, h, s2, d = sequence("m_{#1 #2}"), sequence("h_{#1}"), quantity("s_2"), quantity("d")
_MEANS = {
    "direct_drift": quantity(r"\mathbb{E}[\text{drift}]"),
    "coupling": quantity(r"\mathbb{E}[\text{coupling}]"),
    "delta_correct": quantity(r"\mathbb{E}[\Delta Q_{\mathrm{pos}}]"),
}
_PER_GROUP = {
    "direct_drift": common.written_out(derive_unsampled_shift()["direct_drift"].expression),
    "coupling": common.written_out(derive_unsampled_shift()["coupling"].expression),
    "delta_correct": common.written_out(derive_correct_shift().result),
}
_I, _J, _OTHER = sp.symbols("first second other")


def _over_pairs(term: Expr) -> Expr:
    return total(total(correct(i) * m(i, j) * r(j) * term), i)


def _enumerated(field: str, *values: Any) -> object:
    point = exactly(dict(zip((s.K, p, correct, N, s.R_c, s.R_w, eta), values, strict=True)))

    def change(group: tuple[int, ...]) -> Expr:
        return evaluate(_PER_GROUP[field], {**point, sampled: [int(a in group) for a in range(point[s.K])]})

    return common.mean_over_groups(values[1], int(point[N]), change)


def _checks(f: Formulas) -> Iterator[Check]:
    flags: dict[Expr, Expr] = {m(i, j): (1 - sampled(i)) * sampled(j), h(j): sampled(j)}
    for field, change in _PER_GROUP.items():
        yield Identity(f"{field} of one group, in flags", eq(change, f.unfold(f.written(field).rhs, flags)))
    group = Group({_I: p(i), _J: p(j)}, rest=_OTHER)
    apart = f.unfold(m(i, j)).subs(sp.KroneckerDelta(i, j), 0)
    yield Identity("m is the mean of its flags", eq(apart, group.none_of(_I) - group.none_of(_I, _J)), lemma=True)
    yield Identity("also for i = j", eq(f.unfold(m(j, j)), flags[m(i, j)].subs(i, j)), lemma=True)
    yield Identity("h is the mean of its flag", eq(f.unfold(h(j)), 1 - group.none_of(_J)), lemma=True)
    arguments = (s.K, p, correct, N, s.R_c, s.R_w, eta)
    for field in _MEANS:
        enumerated = partial(_enumerated, field)
        yield Agreement(f"every group enumerated: {field}", f[field].rhs, enumerated, arguments, common.GROUPS[:2], 0)
        yield common.tie(expected_mass_shift, field, f[field].rhs, N)


CLAIM = Claim(
    "R7",
    "Exact means of the mass shifts",
    source=common.OURS,
    scope="every N and any number of actions",
    setting=f"{common.SOFTMAX} c is 1 for a correct action and 0 for an incorrect one.",
    notation={
        **common.REWARD,
        m(i, j): (1 - sp.KroneckerDelta(i, j)) * ((1 - p(i)) ** N - (1 - p(i) - p(j)) ** N),
        h(j): 1 - (1 - p(j)) ** N,
        Q_pos: total(correct(j) * p(j)),
        s2: total(p(j) ** 2),
        d: total(p(j) ** 2 * (correct(j) - Q_pos)),
    },
    statement={
        "direct_drift": eq(_MEANS["direct_drift"], -eta / N * _over_pairs(p(j) * p(i) ** 2)),
        "coupling": eq(_MEANS["coupling"], eta / N * _over_pairs(p(i) * p(j) * (s2 - p(j)))),
        "delta_correct": eq(
            _MEANS["delta_correct"], eta / N * total(h(j) * r(j) * p(j) * (p(j) * (correct(j) - Q_pos) - d))
        ),
    },
    proof=(
        "For one group, R3 and R4 multiply out to these very sums, with two flags in place of the probabilities: "
        "that $j$ is sampled for $h_j$, and that $j$ is sampled and $i$ is not for $m_{ij}$. The flags are the only "
        "random factors, the sums are linear in them, and $h_j$ and $m_{ij}$ are their means.",
    ),
    checks=_checks,
    sampler=sampling.mean_shifts,
    twin=Twin(
        "the coupling lacks the unsampled baseline",
        {"coupling": eq(_MEANS["coupling"], -eta / N * _over_pairs(p(i) * p(j) ** 2))},
    ),
)
