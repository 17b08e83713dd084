import math
import sys
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tailmiss as tm
from tools import accuracy, oracle

EDGES = [0.0, 5e-324, 1e-308, 1e-17, 0.25, 0.5, 1 - 2**-53, 1.0]


@pytest.mark.parametrize(
    ("function", "key"),
    [(tm.tail_miss, "p"), (tm.log_tail_miss, "log_p"), (tm.tail_miss_given_active, "p_given_active")],
)
def test_every_reference_row(reference, function, key):
    rows = reference("values.csv")
    found = function(*([kind(row[name]) for row in rows] for name, kind in (("n", int), ("mu", float), ("tau", float))))
    wanted = [float(row[key] or "nan") for row in rows]
    np.testing.assert_allclose(found, wanted, rtol=1e-12, atol=1e-12 * sys.float_info.min)


@pytest.mark.parametrize("regime", accuracy.REGIMES)
def test_accuracy_on_fresh_points(regime):
    errors = accuracy.probability_errors(regime, seed=1, points=40)
    del errors["as printed"]
    assert max(errors.values()) <= accuracy.BOUND


@pytest.mark.parametrize("regime", accuracy.REGIMES)
def test_the_published_errors_are_todays(regime, root):
    """The first points of the page's own sample cannot be worse than its worst. Other processors round otherwise."""
    lines = (root / "docs" / "accuracy.md").read_text().splitlines()
    cells = next(line for line in lines if line.startswith(f"| {regime} |")).strip("| ").split(" | ")[1:]
    errors = accuracy.probability_errors(regime, seed=0, points=30)
    published = dict(zip(errors, map(float, cells), strict=True))
    del errors["as printed"]
    assert [name for name, error in errors.items() if not error / 3 <= published[name] <= accuracy.BOUND] == []


def test_the_accuracy_check_fails_the_printed_formula():
    assert accuracy.probability_errors("tiny mu", seed=1, points=10)["as printed"] > 0.1


@pytest.mark.parametrize(("regime", "points"), [("ordinary", 24), ("N up to 2^17", 4)])
def test_focal_accuracy_on_fresh_points(regime, points):
    assert max(accuracy.weight_errors(regime, seed=1, points=points).values()) <= accuracy.BOUND


def test_edges_stay_in_range_without_warnings():
    pairs = np.array([(mu, tau) for mu in EDGES for tau in EDGES if tau <= mu]).T
    n = np.array([1, 2, 3, 65, 2**62, 1e300])[:, None]
    with np.errstate(all="raise"):
        p, log_p, share = tm.tail_miss(n, *pairs), tm.log_tail_miss(n, *pairs), tm.tail_miss_given_active(n, *pairs)
        active = tm.active_probability(n, pairs[0])
    assert ((p >= 0) & (p <= active) & (active <= 1) & (log_p <= 0)).all()
    assert not np.signbit(p).any()
    assert (p[0] == 0).all()
    assert (np.isnan(share) == (active == 0)).all()


@given(st.integers(1, 60), st.floats(0, 1), st.floats(0, 1))
def test_matches_rationals(n, mu, rho):
    exact = oracle.rational_tail_miss(n, mu, mu * rho)
    assert tm.tail_miss(n, mu, mu * rho) == pytest.approx(float(exact), rel=1e-12, abs=1e-320)


def test_scalars_broadcasting_and_exact_types():
    assert isinstance(tm.tail_miss(8, 0.5, 0.1), float)
    assert tm.tail_miss([[2], [3]], [0.5, 0.6, 0.7], 0.1).shape == (2, 3)
    assert tm.tail_miss([], 0.5, 0.1).shape == (0,)
    assert tm.log_tail_miss(2, Fraction(2, 10**400), Fraction(1, 10**400)) == pytest.approx(
        math.log(2) - 400 * math.log(10)
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0, 0.5, 0.1), "n = 0 .* n >= 1"),
        ((2.5, 0.5, 0.1), "n = 2.5"),
        ((math.inf, 0.5, 0.1), "n = inf"),
        ((True, 0.5, 0.1), "boolean"),
        ((2, math.nan, 0.1), "mu = nan .* 0 <= mu <= 1"),
        ((2, 0.5, [0.1, 0.6]), r"tau\[1\] = 0.6 .* mu = 0.5"),
        ((2, 0.5, -1e-300), "tau = -1e-300"),
        (([1, 2], [0.1, 0.2, 0.3], 0), "broadcast"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        tm.tail_miss(*arguments)


@given(st.integers(2, 40), st.integers(0, 900), st.integers(0, 900), st.integers(1, 200))
def test_precise_digits_are_right(n, scale, rarity, digits):
    mu = Fraction(7, 10) / 10**scale
    tau = mu / (3 * 10**rarity)
    exact = oracle.rational_tail_miss(n, mu, tau)
    for function, wanted in ((tm.precise.tail_miss, exact), (tm.precise.tail_miss_complement, 1 - exact)):
        found = Fraction(*mpmath.libmp.to_rational(function(n, mu, tau, digits=digits)._mpf_))
        assert abs(found - wanted) * 10**digits <= wanted


def test_precise_leaves_the_global_precision_alone():
    before = mpmath.mp.prec
    assert mpmath.nstr(tm.precise.tail_miss_complement(10**6, "0.5", "1e-100000"), 30) == "1.0e-99994"
    assert mpmath.mp.prec == before


def test_learning_rate_factor_against_quadrature():
    def size(gamma):
        return mpmath.quad(lambda mu: (1 - mu) ** gamma * mpmath.sqrt(mu * (1 - mu)), [0, 1])

    assert tm.learning_rate_factor([0, 0.5, 3]) == pytest.approx(
        [float(size(g) / size(0)) for g in (0, 0.5, 3)], rel=1e-12
    )
