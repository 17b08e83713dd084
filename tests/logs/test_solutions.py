"""Distinct solutions, lost solutions and fallen prompts."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

import tailmiss as tm
from tailmiss.estimates import declines, draws
from tools import coverage

pytestmark = pytest.mark.filterwarnings("ignore::tailmiss.TailmissWarning")


def test_the_estimates_against_every_subset():
    ways = ["a", "a", "a", "b", "c", None, None]
    (row,) = tm.solutions([{"id": 0, "correct": bool(way), "way": way} for way in ways], 3, mode_key="way").rows
    distinct = [len(set(subset) - {None}) for subset in itertools.combinations(ways, 3)]
    differ = [first != second for first, second in itertools.combinations(ways[:5], 2)]
    assert [row["distinct"], row["diversity"], row["unseen"]] == pytest.approx(
        [np.mean(distinct), np.mean(differ), 2 / 7]
    )


def run(seed, losing, after=(0.0, 0.36, 0.24, 0.4)):
    """40 prompts over 24 steps. At step 12 the first `losing` ones lose solution 0. Label 3 is a wrong answer."""
    rng = np.random.default_rng(seed)
    return [
        {"id": prompt, "step": step, "correct": way < 3, "way": way}
        for prompt, step in itertools.product(range(40), range(24))
        for way in rng.choice(4, 8, p=after if prompt < losing and step >= 12 else (0.27, 0.2, 0.13, 0.4)).tolist()
    ]


def test_lost_solutions_are_found_with_their_step():
    for seed in range(5):
        lost = tm.solutions(run(seed, 10), mode_key="way").tables["lost"]
        true = [row for row in lost if int(row["prompt"]) < 10 and row["solution"] == 0]
        assert (len(true) >= 9, len(lost) - len(true) <= 1) == (True, True)
        assert np.median([row["step"] for row in true]) == 12


def test_what_was_learned_first_and_lost_later_is_found():
    history = {"a": [0.0] * 12 + [1.0] * 8 + [0.25] * 4, "b": [0.5] * 24}
    (row,) = tm.diagnose(history, 8, group_size=8).tables["fell"]
    assert (row["prompt"], row["before"], row["after"], row["step"]) == ("a", 1, 0.25, 21)
    assert row["p_value"] == pytest.approx(184 * stats.hypergeom.sf(63, 96, 72, 64), rel=0.01)


@pytest.mark.slow
def test_nothing_is_found_where_nothing_happened():
    logs = [tm.read_log(run(seed, 0), mode_key="way") for seed in range(120)]
    for search in (declines.lost_solutions, declines.fallen_prompts):
        assert np.mean([bool(search(log)) for log in logs]) <= 0.05


def test_fallen_prompts_by_step_and_by_visit():
    fell = tm.diagnose(run(0, 4, after=(0.1, 0, 0, 0.9)), 8).tables["fell"]
    assert sorted(int(row["prompt"]) for row in fell) == [0, 1, 2, 3]
    (row,) = tm.diagnose({"a": [1.0] * 5 + [0.125] * 5, "b": [0.5] * 10}, 8, group_size=8).tables["fell"]
    assert (row["prompt"], row["before"], row["after"], row["step"]) == ("a", 1, 0.125, 6)


def test_the_bound_is_never_below_fishers_p_value():
    rng = np.random.default_rng(0)
    before, after = rng.integers(1, 60, (2, 2000))
    first, second = rng.integers(0, before + 1), rng.integers(0, after + 1)
    exact = stats.hypergeom.sf(first - 1, before + after, first + second, before)
    bound = np.exp(declines.log_fisher_bound(*np.array([first, before, first + second, before + after], dtype=float)))
    assert np.all(bound >= exact * (1 - 1e-9))
    assert np.all(bound[exact < 1e-3] < 1.1 * exact[exact < 1e-3])


def test_the_programming_puzzles(data):
    log = tm.read_log(data / "p3_codex_long_solution_counts.jsonl", mode_key="solution_counts")
    rows = tm.solutions(log, [8, 100, 1000]).rows
    found = [*(row["distinct"] for row in rows), rows[0]["diversity"], rows[0]["unseen"]]
    assert found == pytest.approx([0.854913, 7.066698, 50.395466, 0.853345, 0.043332], abs=5e-7)
    diagnosis = tm.diagnose(log, [2, 8, 32, 256])
    unsampled = [row["unsampled_correct"] for row in diagnosis.rows]
    assert unsampled == pytest.approx([0.038181, 0.069821, 0.067804, 0.052020], abs=5e-7)
    assert diagnosis.tables["unseen_tail_miss"][0]["tau"] == pytest.approx(0.043332, abs=5e-7)


def test_shaped_rewards_give_a_gradient_in_pure_groups():
    rewards = {"varied": [0.1, 0.2], "flat": [0.1, 0.1], "mixed": [0.1, 0.9], "right": [0.9, 1.0]}
    rows = [{"id": name, "reward": reward} for name, own in rewards.items() for reward in own]
    (shares,) = tm.diagnose(rows).tables["shares"]
    assert [shares[key] for key in ("all_wrong", "all_right", "zero_variance")] == [0.5, 0.25, 0.25]


def test_the_forecast_tail_miss_where_the_model_is_true():
    counts = np.repeat(np.arange(5), np.round(20_000 * stats.betabinom.pmf(np.arange(5), 4, 0.5, 1.5)).astype(int))
    (row,) = tm.diagnose(coverage.log(4, counts), 16, rho=0.1).tables["tail_miss"]
    x = np.arange(1, 16)
    assert row["measured"] is False
    assert row["tail_miss"] == pytest.approx(stats.betabinom.pmf(x, 16, 0.5, 1.5) @ 0.9**x, abs=1e-3)


@pytest.mark.parametrize(("n", "c", "size"), [(10**7, 10**5, 2**15), (10**7, 5 * 10**6, 1024), (10**7, 300, 2**22)])
def test_huge_counts_against_the_plain_sum(n, c, size):
    x = np.arange(1, min(size - 1, c, 2000) + 1)
    exact = math.fsum(stats.hypergeom.pmf(x, n, c, size) * (1 - 0.002) ** x)
    assert draws.tail_miss(np.array([n]), np.array([c]), size, [0.002])[0, 0] == pytest.approx(exact, abs=1e-7)
