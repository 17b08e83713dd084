"""Several modes, and a population of prompts."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tailmiss as tm
from tools import accuracy
from tools.oracle import rational_tail_miss


def close(wanted):
    return pytest.approx(wanted, rel=accuracy.WIDER_BOUND, abs=1e-300)


def test_every_reference_row(reference):
    values = reference("modes.json")
    for row in values["modes"]:
        arguments = row["n"], row["mu"], row["tau"]
        assert tm.tail_miss_any(*arguments, counts=row["counts"]) == close(row["any"])
        assert tm.expected_modes_missed(*arguments, counts=row["counts"]) == close(row["missed"])
    for row in values["population"]:
        assert tm.population_tail_miss(row["n"], row["a"], row["b"], row["rho"]) == close(row["p"])


@pytest.mark.slow
@pytest.mark.parametrize("regime", [*accuracy.MODE_REGIMES, *accuracy.POPULATION_REGIMES])
def test_accuracy_on_fresh_points(regime):
    errors = accuracy.mode_errors if regime in accuracy.MODE_REGIMES else accuracy.population_errors
    assert max(errors(regime, seed=1, points=3).values()) <= accuracy.WIDER_BOUND


@given(st.integers(1, 3000), st.floats(0, 1), st.lists(st.floats(0, 0.19), min_size=1, max_size=5))
def test_any_lies_between_the_worst_mode_and_the_sum(n, mu, shares):
    tau = [mu * share for share in shares]
    chance, each = tm.tail_miss_any(n, mu, tau), tm.tail_miss(n, mu, tau)
    assert each.max() * (1 - 1e-10) - 1e-300 <= chance <= min(each.sum(), 1) * (1 + 1e-10) + 1e-300


def test_a_narrow_population_is_one_prompt():
    sizes = np.array([1, 2, 9, 200])
    assert tm.population_tail_miss(sizes, 3e20, 7e20, 0.1) == close(tm.tail_miss(sizes, 0.3, 0.03))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tm.tail_miss_any(4, 0.5, [0.3, 0.3]), "add up to 0.6"),
        (lambda: tm.tail_miss_any(4, 0.5, [0.1], counts=[6]), "add up to"),
        (lambda: tm.expected_modes_missed(4, 0.5, [0.1, 0.1], counts=[1]), "one entry for each"),
        (lambda: tm.expected_modes_missed(4, 0.5, [0.1], counts=[1.5]), r"counts\[0\] = 1.5"),
        (lambda: tm.population_tail_miss(4, 0, 1, 0.1), "a = 0"),
        (lambda: tm.population_tail_miss(4, 1, 1, 1 - Fraction(1, 10**30)), "farther from 1"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(tm.DomainError, match=message):
        call()


def test_the_command_shows_each_quantity(cli):
    line = "curve --mu 0.5 --tau 0.1 --n 6 --show active,given-active,focal --gamma 1 --format json"
    (row,) = cli(line).json["rows"]
    miss, active = rational_tail_miss(6, "0.5", "0.1"), 1 - 2 / 64
    wanted = {"p": miss, "active": active, "p_given_active": miss / active, "p_focal": (0.9**5 - 0.5**5) / 2}
    assert {key: row[key] for key in wanted} == close(wanted)


def test_the_command_shows_modes_and_populations(cli):
    (row,) = cli("curve --mu 0.5 --modes 0.1 --counts 2 --n 6 --format json").json["rows"]
    one, both = (rational_tail_miss(6, "0.5", tau) for tau in ("0.1", "0.2"))
    assert (row["missed"], row["p_any"]) == close((2 * one, 2 * one - both))
    (row,) = cli("curve --a 1 --b 1 --rho 0.5 --n 4 --format json").json["rows"]
    assert row["p"] == close((1 / 2 + 1 / 4 + 1 / 8) / 5)
