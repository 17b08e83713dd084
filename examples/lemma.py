"""A lemma of your own. Check it with `tailmiss verify --file examples/lemma.py`."""

import numpy as np
import sympy as sp

from tailmiss.claims import Agreement, Claim, Induction, Twin

n = sp.Symbol("n", integer=True, positive=True)
tau = sp.Symbol("tau", real=True)
hit = 1 - (1 - tau) ** n


def chance_of_a_hit(n, tau):
    return -np.expm1(n * np.log1p(-tau))


def checks(formulas):
    yield Induction("the bound", formulas["bound"], over=n, given=formulas.given)
    yield Agreement("our code", hit, chance_of_a_hit, (n, tau), [{n: 8, tau: 0.25}, {n: 3, tau: 1e-20}])


UNION_BOUND = Claim(
    "L1",
    "Union bound on seeing the rare subset",
    hypotheses=[tau >= 0, tau <= 1],
    statement={"bound": hit <= n * tau},
    checks=checks,
    twin=Twin("the bound has n - 1", {"bound": hit <= (n - 1) * tau}),
)
