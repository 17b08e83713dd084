from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tailmiss as tm
from tools.oracle import rational_tail_miss


def test_every_reference_peak(reference):
    rows = reference("peaks.csv")
    mu, tau = ([float(row[key]) for row in rows] for key in ("mu", "tau"))
    wanted = [int(row["n_peak"]) for row in rows]
    assert max(wanted) > 2**63
    assert tm.peak_group_size(mu, tau).tolist() == wanted
    assert list(map(tm.peak_group_size, mu, tau)) == wanted


def test_every_decimal_reference_peak(reference, cli):
    for row in reference("peaks_decimal.csv"):
        assert tm.precise.peak_group_size(row["mu"], row["tau"]) == int(row["n_peak"])
        (printed,) = cli("peak --format json --mu", row["mu"], "--tau", row["tau"]).json["rows"]
        assert int(printed["n_peak"]) == int(row["n_peak"])
        assert float(printed["p_peak"]) == pytest.approx(float(row["p_peak"]), rel=1e-12)


@given(st.integers(1, 32), st.integers(1, 32), st.integers(2, 12), st.booleans())
def test_peak_and_zone_against_a_search(a, b, at, nudge):
    """The risk is a value of the curve itself, or a hair below it, which only exact arithmetic can tell apart."""
    tau, mu = Fraction(min(a, b), 32), Fraction(max(a, b), 32)
    curve = [rational_tail_miss(n, mu, tau) for n in range(1, 200)]
    assert tm.peak_group_size(float(mu), float(tau)) == curve.index(max(curve)) + 1
    risk = max(curve[at] * (1 - Fraction(nudge, 10**80)), Fraction(1, 100))
    above = [n for n, p in enumerate(curve, 1) if p > risk]
    assert tm.risk_zone(mu, tau, risk) == ((above[0], above[-1]) if above else None)


@pytest.mark.parametrize(("mu", "tau"), [(0.5, 1e-25), (1e-22, 1e-24), (1 - 2**-50, 1e-30)])
def test_zone_edges_beyond_int64(mu, tau):
    from tools.oracle import tail_miss

    first, last = tm.risk_zone(mu, tau, 0.25)
    assert tail_miss(first, mu, tau) > 0.25 >= (tail_miss(first - 1, mu, tau) if first > 2 else 0)
    assert tail_miss(last, mu, tau) > 0.25 >= tail_miss(last + 1, mu, tau)


def test_flat_and_missing_peaks():
    assert tm.peak_group_size([0.3, 1.0, 1.0, 0.0], [0.3, 0.5, 0.0, 0.0]).tolist() == [1, 1, 1, 1]
    with pytest.raises(ValueError, match="tau = 0"):
        tm.peak_group_size(0.5, 0)
    with pytest.raises(ValueError, match="risk = 1"):
        tm.risk_zone(0.5, 0.1, 1)
