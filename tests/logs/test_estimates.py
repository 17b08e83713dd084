import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import tailmiss as tm
from tools.oracle import groups as all_groups

pytestmark = pytest.mark.filterwarnings("ignore::tailmiss.TailmissWarning")


def counted(n, hits):
    return tm.read_log([{"id": place, "n": n, "c": c} for place, c in enumerate(hits)])


@given(st.integers(1, 3000), st.data())
def test_pass_at_k_against_integers(n, data):
    c, k = data.draw(st.integers(0, n)), data.draw(st.integers(1, n))
    assert tm.pass_at_k(n, c, k) == pytest.approx(
        float(1 - Fraction(math.comb(n - c, k), math.comb(n, k))), rel=1e-12, abs=0
    )
    assert tm.pass_all_k(n, c, k) == pytest.approx(
        float(Fraction(math.comb(c, k), math.comb(n, k))), rel=1e-12, abs=1e-320
    )


@pytest.mark.parametrize(
    ("arguments", "words"), [((3, 0, 4), "k = 4"), ((3, 4, 1), "c = 4"), ((3, 1, 0), "k = 0"), ((2.5, 1, 1), "n = 2.5")]
)
def test_pass_at_k_refuses(arguments, words):
    with pytest.raises(ValueError, match=words):
        tm.pass_at_k(*arguments)


def test_small_groups_are_refused_unless_dropped():
    groups = tm.read_log({"a": [1, 0, 0], "b": [0, 0]})
    with pytest.raises(ValueError, match="drop_small"):
        tm.passk(groups, 3)
    assert [(row["pass_at_k"], row["prompts"]) for row in tm.passk(groups, [3], drop_small=True).rows] == [(1, 1)]


def test_estimates_are_unbiased_over_every_possible_log():
    """Actions 0 and 1 are two correct solutions. The truths come from the theory, which knows p."""
    p, n, size = (0.5, 0.2, 0.3), 4, 3
    means = np.zeros(3)
    for group, chance in all_groups(p, n):
        found = tm.diagnose(
            tm.read_log([{"id": 0, "correct": a < 2, "mode": a} for a in group], mode_key="mode"), size, rho=0.25
        )
        means += chance * np.array(
            [found.rows[0]["active"], found.tables["tail_miss"][0]["tail_miss"], found.rows[0]["unsampled_correct"]]
        )
    unsampled = sum(tau * tm.tail_miss(size, 0.7, tau) for tau in p[:2])
    assert means == pytest.approx([tm.active_probability(size, 0.7), tm.tail_miss(size, 0.7, 0.175), unsampled])


def test_prompts_keep_their_own_mu():
    assert tm.diagnose(counted(8, [0, 8]), 8).rows[0]["active"] == 0


def test_update_shares_are_those_of_the_shipped_advantages():
    hits = np.array([0, 1, 2, 4, 4, 7, 8])
    sizes = np.abs(tm.group_advantages(np.arange(8) < hits[:, None], gamma=0.5, eps=0)).sum(axis=1)
    (row,) = tm.diagnose(counted(8, hits), 8, gamma=0.5).tables["gamma"]
    assert [row["hard"], row["easy"]] == pytest.approx([sizes[:3].sum() / sizes.sum(), sizes[5:].sum() / sizes.sum()])


def test_intervals_at_the_ends_and_over_repeated_visits():
    none, every = (tm.passk(counted(4, [c] * 30), 1).rows[0] for c in (0, 4))
    assert (none["low"], every["high"]) == (0, 1)
    assert 1 - 0.025 ** (1 / 30) < none["high"] == pytest.approx(1 - every["low"], abs=0.001)
    assert none["high"] < 0.15
    once, often = (
        tm.passk(tm.read_log({i: [i % 2 / 2] * visits for i in range(30)}, group_size=4), 1).rows[0]
        for visits in (1, 50)
    )
    assert often == pytest.approx(once)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "thinnings"),
    [
        ("oneshot_rlvr_acc_step_500.json", {"group_size": 8}, (2, 3, 4)),
        ("cruxeval_codellama7b_t0.2_input.json", {}, (2, 3, 4, 5)),
    ],
)
def test_forecasts_from_thinned_real_logs(data, name, options, thinnings):
    full = tm.read_log(data / name, **options)
    for n in thinnings:
        shares = np.zeros(n + 1)
        for c, count in enumerate(np.bincount(full.c)):
            shares += stats.hypergeom.pmf(np.arange(n + 1), full.n[0], c, n) * count / full.c.size
        sizes = range(n + 1, min(4 * n, full.n[0]) + 1)
        thinned = tm.diagnose(counted(n, np.arange(n + 1).repeat(np.round(10_000 * shares).astype(int))), sizes).rows
        assert not any(row["measured"] for row in thinned)
        truth = [row["active"] for row in tm.diagnose(full, sizes).rows]
        assert [row["active"] for row in thinned] == pytest.approx(truth, abs=0.025)


def test_no_forecast_from_single_rollouts_and_no_false_certainty():
    assert [row["n"] for row in tm.diagnose(tm.read_log({"a": [1], "b": [0]})).rows] == [1]
    with pytest.raises(ValueError, match="cannot be forecast"):
        tm.diagnose(tm.read_log({"a": [1], "b": [0]}), 2)
    (row,) = tm.diagnose(counted(4, [0] * 30), 16).rows
    assert row["active"] < 0.01 < 0.05 < row["high"]


def test_the_papers_test_against_its_50000_draws():
    rng = np.random.default_rng(0)
    base, other = rng.binomial(64, rng.beta(0.3, 1, 40) ** np.array([[1], [0.8]]))
    (row,) = tm.compare(counted(64, base), counted(64, other), 8).rows
    table = tm.pass_at_k(16, np.arange(17), 8)
    drawn = [table[rng.hypergeometric(c, 64 - c, 16, (50_000, 40))].mean(axis=1) for c in (base, other)]
    assert [row["paper_low"], row["paper_high"]] == pytest.approx(
        np.quantile(drawn[1] - drawn[0], [0.025, 0.975]), abs=0.002
    )


def test_crossing_curves_and_losses_by_chance():
    found = tm.compare(counted(16, [4] * 200), counted(16, [16, 0] * 100))
    assert found.tables["crossings"] == [{"k": 3, "other_becomes": "lower", "clear": True}]
    rng = np.random.default_rng(0)
    mu = rng.beta(0.3, 2, 5000)
    same = tm.compare(counted(4, rng.binomial(4, mu)), counted(12, rng.binomial(12, mu)))
    (changes,) = same.tables["changes"]
    for kind in ("lost", "gained"):
        assert abs(changes[kind] - changes[f"{kind}_by_chance"]) < 4 * math.sqrt(changes[kind])


def test_pairing_follows_texts_when_ids_were_shuffled():
    base, other = (
        [{"id": i, "prompt": p, "correct": p == "a"} for i, p in enumerate(order)] for order in ("abc", "bad")
    )
    found = tm.compare(tm.read_log(base), tm.read_log(other))
    assert (found.read["paired_by"], found.rows[0]["verdict"]) == ("text", "cannot tell")
    assert [found.tables["changes"][0][key] for key in ("prompts", "lost", "gained")] == [2, 0, 0]
