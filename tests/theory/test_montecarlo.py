import dataclasses

import pytest

import tailmiss as tm
from tailmiss import montecarlo as mc

POLICY = ((0.55, 0.2, 0.05, 0.15, 0.05), (True, True, True, False, False), 4)
N, MU, TAU = 4, 0.6, 0.1


@pytest.mark.parametrize(
    "wrong",
    [
        (1 - TAU) ** N - (1 - MU) ** N,
        (1 - TAU) ** N - (MU - TAU) ** N + (1 - MU) ** N,
        tm.tail_miss(N + 1, MU, TAU),
        tm.tail_miss(N - 1, MU, TAU),
    ],
    ids=["dropped term", "flipped sign", "N + 1", "N - 1"],
)
def test_a_wrong_probability_is_refuted(wrong):
    assert mc.check_tail_miss(N, MU, TAU).verdict == "holds"
    assert mc.check_tail_miss(N, MU, TAU, prediction=wrong).verdict == "refuted"


def test_a_rare_event_is_undecided():
    found = mc.check_tail_miss(8, 1e-9, 5e-10)
    assert (found.verdict, found.estimate) == ("undecided", 0)


def test_false_alarms_keep_to_their_rate():
    runs = [mc.check_tail_miss(N, MU, TAU, samples=400, seed=seed, false_alarm=0.1) for seed in range(500)]
    assert 10 < sum(run.verdict == "refuted" for run in runs) < 75
    assert runs[7] == mc.check_tail_miss(N, MU, TAU, samples=400, seed=7, false_alarm=0.1)


def test_residuals_fall_as_the_square_of_the_rate():
    for found in mc.check_mass_shift(*POLICY).values():
        assert (found.verdict, found.estimate) == ("holds", pytest.approx(2, abs=0.05))


@pytest.mark.parametrize(
    "fault",
    [lambda s: s.direct_drift, lambda s: s.coupling - s.direct_drift, lambda s: s.delta_unsampled_correct * 4 / 5],
    ids=["dropped term", "flipped sign", "N + 1"],
)
def test_a_wrong_shift_is_refuted(fault):
    def predict(*arguments, **update):
        shift = tm.mass_shift(*arguments, **update)
        return dataclasses.replace(shift, delta_unsampled_correct=fault(shift))

    found = mc.check_mass_shift(*POLICY, predict=predict)
    assert [estimate.verdict for estimate in found.values()] == ["holds", "refuted"]


@pytest.mark.parametrize(
    ("predict", "verdict"),
    [
        (tm.expected_mass_shift, "holds"),
        (lambda p, correct, n, **update: tm.expected_mass_shift(p, correct, n + 1), "refuted"),
        (lambda p, correct, n, **update: tm.expected_mass_shift(p, correct, n, r_wrong=0), "refuted"),
        (lambda p, correct, n, **update: tm.expected_mass_shift(p, correct, n, r_correct=-1), "refuted"),
    ],
    ids=["as shipped", "N + 1", "dropped term", "flipped sign"],
)
def test_mean_shifts(predict, verdict):
    found = mc.check_expected_mass_shift(*POLICY, predict=predict)
    assert found["direct_drift"].verdict == found["delta_correct"].verdict == verdict
