"""How much mass a group has seen, given how many of its rollouts are correct (H1, H2)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tailmiss.errors import DomainError
from tailmiss.numeric import domain
from tailmiss.numeric.domain import Floats, Real
from tailmiss.numeric.policy import Flags, Policy, Update


class SampledMass(NamedTuple):
    """The mean mass of the distinct correct and incorrect actions in a group."""

    correct: Real
    incorrect: Real


def _seen(policy: Policy, side: Flags, draws: Floats) -> Real:
    mass = policy.mass[side]
    with np.errstate(all="ignore"):
        log_miss = np.log1p(-np.minimum(policy.p[side] / mass.sum(), 1.0))
        sums = [np.sum(mass * -np.expm1(count * log_miss)) if count else 0.0 for count in draws.flat]
    return domain.unwrap(np.reshape(sums, draws.shape))


def expected_sampled_mass(
    p: ArrayLike, correct: ArrayLike, n: ArrayLike, k: ArrayLike, *, counts: ArrayLike | None = None
) -> SampledMass:
    """The mean of P_pos and P_neg over groups of size n with exactly k correct rollouts (H1).

    Formula: the sum over correct i of p_i (1 - (1 - p_i/mu)^k), and likewise with 1 - mu and n - k
    (F-GRPO paper, Lemma H.1). Domain: 0 < mu < 1 and integers 0 <= k <= n, which broadcast.
    `counts` is as for `expected_mass_shift`. Relative error at most 1e-12.

    >>> [round(mass, 12) for mass in expected_sampled_mass([0.25, 0.25, 0.5], [1, 1, 0], n=3, k=2)]
    [0.375, 0.5]
    """
    policy = Policy.of(p, correct, counts).merged()
    if not (policy.q_pos and policy.q_neg):
        raise DomainError(f"the correct actions have mass mu = {policy.q_pos:g}: need 0 < mu < 1")
    need = "an integer 0 <= k <= n"
    sizes, hits = domain.as_group_sizes(n), domain.as_floats("k", k, need)
    shape = domain.broadcast_shape(n=sizes, k=hits)
    domain.check_integers("k", hits, need, least=0)
    domain.require(hits <= sizes, "k", hits, need)
    return SampledMass(
        _seen(policy, policy.correct, np.broadcast_to(hits, shape)),
        _seen(policy, ~policy.correct, np.asarray(sizes - hits)),
    )


def expected_baseline(
    p: ArrayLike,
    correct: ArrayLike,
    n: ArrayLike,
    k: ArrayLike,
    *,
    r_correct: float = 1,
    r_wrong: float = -1,
    counts: ArrayLike | None = None,
) -> Real:
    """The mean of S_R = r_correct P_pos + r_wrong P_neg given k correct rollouts of n (H2).

    It does not fall as k grows if r_correct >= 0 >= r_wrong. The F-GRPO paper's Corollary H.2 assumes less,
    and the example below contradicts it. Domain and accuracy of each term as for `expected_sampled_mass`.

    >>> expected_baseline([0.9, 0.1], [1, 0], 2, [0, 1], r_correct=-1, r_wrong=-2).round(12).tolist()
    [-0.2, -1.1]
    """
    update = Update.of(r_correct, r_wrong)
    mass = expected_sampled_mass(p, correct, n, k, counts=counts)
    return update.r_correct * mass.correct + update.r_wrong * mass.incorrect
