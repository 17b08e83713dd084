import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.special import softmax

import tailmiss as tm
from tailmiss.simulation import Policy, Settings, simulate


def by_integration(p, correct, q_pos):
    """Follow the gradient of the log-odds, with the log-odds themselves as time."""

    def velocity(_, logits):
        slope = np.empty(p.size)
        slope[correct], slope[~correct] = softmax(logits[correct]), -softmax(logits[~correct])
        return slope / (slope @ slope)

    times = np.log(p[correct].sum() / p[~correct].sum()), np.log(q_pos / (1 - q_pos))
    return softmax(solve_ivp(velocity, times, np.log(p), "DOP853", rtol=3e-14, atol=1e-14).y[:, -1])


@pytest.mark.parametrize("seed", range(12))
def test_against_the_differential_equation(seed):
    rng = np.random.default_rng(seed)
    counts, correct = rng.integers(1, 6, 6), np.arange(6) < rng.integers(1, 6)
    weights = np.exp(rng.normal(0, [0.01, 1, 8][seed % 3], 6))
    p = weights / (weights @ counts)
    q_pos = 1 - (p @ (counts * ~correct)) * [0.999, 0.5, 1e-2, 1e-5][seed % 4]
    wanted = by_integration(p.repeat(counts), correct.repeat(counts), q_pos)
    np.testing.assert_allclose(tm.ascent_path(p, correct, q_pos, counts=counts).repeat(counts), wanted, rtol=1e-9)


def test_extreme_policies():
    huge = tm.ascent_path([0.25, 0.25e-15, 0.5e-15], [1, 1, 0], 0.75, counts=[1, 1e15, 1e15])
    assert huge == pytest.approx([0.625, 0.125e-15, 0.25e-15], rel=1e-9, abs=0)
    assert tm.ascent_path([1e-300, 0, 1], [1, 1, 0], 0.5).tolist() == [0.5, 0, 0.5]
    assert tm.ascent_path([0.1, 0.2, 0.7], [1, 1, 0], 0.3) == pytest.approx([0.1, 0.2, 0.7])


@pytest.mark.parametrize(("p", "q_pos"), [([0.5, 0.5], 0.4), ([0.5, 0.5], 1), ([0, 1], 0.5), ([0.5, 0.4], 0.9)])
def test_refusals(p, q_pos):
    with pytest.raises(tm.DomainError):
        tm.ascent_path(p, [1, 0], q_pos)


@pytest.mark.parametrize("method", ["grpo", "maxrl", "nsr", "pass_at_k:2"])
def test_every_rule_follows_it(method):
    p, counts = np.array([0.1, 0.02, 0.035]), [1, 10, 20]
    policy = Policy.from_arrays(np.log(p), [1, 1, 0], counts)
    run = simulate(Settings(n=64, method=method, optimizer="sgd", lr=0.02, steps=6000, policy=policy, at_q_pos=0.9))
    kept = np.minimum(p, tm.ascent_path(p, [1, 1, 0], 0.9, counts=counts)) @ [1, 10, 0] / 0.3
    assert run.reached[0].m_ret == pytest.approx(kept, abs=0.01)
