import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tailmiss as tm
from tools.oracle import groups

PARTS = ("sampled_correct_gain", "sampled_incorrect_loss", "unsampled_baseline")
FIELDS = ("direct_drift", "coupling", "delta_unsampled_correct", "delta_correct", *PARTS)
policies = st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1, max_size=5).filter(
    lambda actions: any(weight for weight, _ in actions)
)


def unpack(actions):
    weights, correct = map(np.array, zip(*actions, strict=True))
    return weights / weights.sum(), correct


def test_every_reference_case(reference):
    for case in reference("redistribution.json"):
        update = {key: case[key] for key in ("r_correct", "r_wrong", "lr")}
        one = tm.mass_shift(case["p"], case["correct"], case["sampled"], **update)
        mean = tm.expected_mass_shift(case["p"], case["correct"], case["n"], **update)
        for found, wanted in ((one, case["this_group"]), (mean, case["expected"])):
            assert {key: getattr(found, key) for key in wanted} == pytest.approx(wanted, rel=1e-12, abs=1e-17)
            assert sum(getattr(found, part) for part in PARTS) == pytest.approx(found.coupling, abs=1e-15)


@given(policies, st.integers(1, 4), st.integers(-2, 2), st.integers(-2, 2))
def test_means_against_enumeration(actions, n, r_correct, r_wrong):
    p, correct = unpack(actions)
    sampled, chances = zip(*groups(p, n), strict=True)
    each = tm.mass_shift(p, correct, sampled, r_correct=r_correct, r_wrong=r_wrong)
    mean = tm.expected_mass_shift(p, correct, n, r_correct=r_correct, r_wrong=r_wrong)
    for field in FIELDS:
        assert getattr(mean, field) == pytest.approx(getattr(each, field) @ chances, abs=1e-14), field


@given(policies.filter(lambda actions: len({c for w, c in actions if w}) == 2), st.integers(1, 4), st.data())
def test_exposure_against_enumeration(actions, n, data):
    (p, correct), k = unpack(actions), data.draw(st.integers(0, n))
    chosen = [(set(group), chance) for group, chance in groups(p, n) if correct[list(group)].sum() == k]
    seen = [[sum(p[i] for i in group if correct[i] == side) for side in (True, False)] for group, _ in chosen]
    wanted = np.average(seen, axis=0, weights=[chance for _, chance in chosen])
    assert tm.expected_sampled_mass(p, correct, n, k) == pytest.approx(wanted, abs=1e-14)


def test_the_large_policy_by_classes_and_in_full():
    counts, weights = np.array([1, 9_999, 118_000]), np.exp([5.0, 3.0, 0.0])
    p, correct = weights / (counts @ weights), np.array([True, True, False])
    by_class = tm.expected_mass_shift(p, correct, [2, 256, 2**17], counts=counts)
    in_full = tm.expected_mass_shift(p.repeat(counts), correct.repeat(counts), [2, 256, 2**17])
    for field in FIELDS:
        assert getattr(in_full, field) == pytest.approx(getattr(by_class, field), rel=1e-10, abs=0)
    rng = np.random.default_rng(0)
    full = p.repeat(counts)
    drifts = tm.mass_shift(full, correct.repeat(counts), rng.choice(full.size, (40, 256), p=full)).direct_drift
    assert abs(drifts.mean() - by_class.direct_drift[1]) < 6 * drifts.std() / 40**0.5 < abs(drifts.mean()) / 4


def test_a_tiny_action_does_not_cancel():
    """At n = 1 the drift is -(r_j p_j^2) p_i^2 for the one correct i and the one wrong j."""
    mean = tm.expected_mass_shift([1.0, 1e-20], [True, False], 1)
    assert mean.direct_drift == pytest.approx(1e-40, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0.5, 0.4], [1, 0], [0]), "sums to 0.9"),
        (([0.5, 0.5], [1], [0]), "correct has shape"),
        (([0.5, 0.5], [1, 2], [0]), r"correct\[1\] = 2"),
        (([0.5, 0.5], [1, 0], [-1]), r"sampled\[0\]"),
        (([0.5, 0.5], [1, 0], []), "sampled has shape"),
    ],
)
def test_bad_policies(arguments, message):
    with pytest.raises(ValueError, match=message):
        tm.mass_shift(*arguments)


def test_the_mean_shift_is_a_plain_dataclass():
    found = dataclasses.asdict(tm.expected_mass_shift([0.5, 0.2, 0.3], [1, 1, 0], 4))
    assert list(found) == [field.name for field in dataclasses.fields(tm.MassShift)]
    assert sum(list(found.values())[4:]) == pytest.approx(found["coupling"], rel=1e-12)
