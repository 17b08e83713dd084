import itertools
import math
from dataclasses import astuple, replace

import numpy as np
import pytest
import torch
from scipy import stats

from tailmiss import Rule, group_advantages
from tailmiss.simulation import Policy, Settings, grid, simulate, summary, sweep
from tailmiss.simulation.fast import sampler, update
from tailmiss.simulation.fast.engine import FastEngine
from tailmiss.simulation.fast.layout import DRAWS, LARGE
from tailmiss.simulation.metrics import measure
from tailmiss.simulation.reference import ReferenceEngine

SMALL = Policy.from_classes([(1, 2.0, True), (70, 0.5, True), (2, 1.0, True), (1, 3.0, False), (150, -0.5, False)])
CASES = [
    Settings(policy=SMALL, objective=objective, optimizer=optimizer, gamma=gamma, std=std, n=n, lr=0.05)
    for (objective, optimizer), (gamma, std, n) in itertools.product(
        itertools.product(["logprob", "prob", "distinct"], ["sgd", "adam", "adamw"]),
        [(0, False, 3), (0.5, True, 16), (2, False, 3000)],
    )
    if not (std and objective == "distinct")
]
OWN = Rule("own", correct=lambda x, n: np.sqrt(n / x), wrong=lambda x, n: -0.25)
CASES += [
    Settings(policy=SMALL, objective=objective, optimizer=optimizer, method=method, gamma=0.5, n=16, lr=0.05)
    for method in ("pass_at_k:3", "nsr", "ngrpo", OWN)
    for objective, optimizer in [("logprob", "sgd"), ("logprob", "adam"), ("prob", "adam")]
]


def label(s):
    return f"{s.objective}-{s.optimizer}-{s.n}-{getattr(s.method, 'name', s.method)}"


@pytest.mark.parametrize("settings", CASES, ids=label)
def test_the_reference_against_autograd(settings):
    rng = np.random.default_rng(0)
    engine = ReferenceEngine(settings, rng)
    logits, correct = torch.tensor(engine.start, requires_grad=True), torch.tensor(engine.correct)
    kind = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam, "adamw": torch.optim.AdamW}[settings.optimizer]
    optimizer, start = kind([logits], lr=settings.lr), logits.softmax(0).detach()
    for _ in range(25):
        p = engine.probabilities()
        draws = rng.choice(p.size, settings.n, p=p)
        engine.ascend(engine.gradient(p, draws))
        focal = (1 - correct[draws].double().mean()) ** settings.gamma
        used = np.unique(draws) if settings.objective == "distinct" else draws
        rewards = 2 * correct[used].double() - 1
        if settings.method:
            rewards = group_advantages(rewards, method=settings.method)
        elif settings.objective != "distinct":
            rewards = (rewards - rewards.mean()) / (rewards.std() + 1e-6 if settings.std else 1)
        values = logits.log_softmax(0) if settings.objective == "logprob" else logits.softmax(0)
        optimizer.zero_grad()
        (-focal * (rewards * values[used]).sum() / settings.n).backward()
        optimizer.step()
        np.testing.assert_allclose(engine.start + engine.moved, logits.detach(), rtol=0, atol=1e-9)
    now = logits.softmax(0).detach()
    wanted = [
        now[correct].sum(),
        torch.minimum(start, now)[correct].sum() / start[correct].sum(),
        -(now * now.log()).sum(),
        (now > start)[correct].double().mean(),
        (start - now)[correct].max().clamp(min=0),
    ]
    assert measure(SMALL, *engine.snapshot()) == pytest.approx(list(map(float, wanted)), abs=1e-8)


def actions_of_slots(engine, policy):
    """The singles' slots, and for each the action that it stands for: the next unused one of its class."""
    slots = np.arange(engine.first_single, engine.state.used[0])
    counters = [itertools.count(first) for first in np.cumsum(policy.counts) - policy.counts]
    return slots, np.array([next(counters[origin]) for origin in engine.state.origin[slots]])


@pytest.mark.parametrize("settings", CASES, ids=label)
def test_the_tuned_engine_against_the_reference_on_the_same_draws(settings):
    rng = np.random.default_rng(1)
    fast, plain = FastEngine(settings, rng), ReferenceEngine(settings, rng)
    for step in range(1, 41):
        total = sampler.draw(fast.state, settings.n, rng)
        slots, actions = actions_of_slots(fast, SMALL)
        draws = actions.repeat(fast.state.slots[fast.places(slots, DRAWS)].astype(int))
        assert draws.size == settings.n
        plain.ascend(plain.gradient(plain.probabilities(), draws))
        assert update.update(fast.state, fast.rule, step, total) == (0 < plain.correct[draws].sum() < settings.n)
        origin, counts, moved = fast.snapshot()
        np.testing.assert_allclose(moved[-slots.size :], plain.moved[actions], atol=1e-4 * np.abs(plain.moved).max())
    assert measure(SMALL, origin, counts, moved) == pytest.approx(measure(SMALL, *plain.snapshot()), rel=1e-4, abs=1e-7)


@pytest.mark.parametrize("changes", [{"objective": "prob"}, {"objective": "distinct"}, {"method": "nsr"}], ids=str)
@pytest.mark.parametrize("gap", [6, 12, 19])
def test_an_action_with_nearly_all_the_mass(changes, gap):
    policy = Policy.from_classes([(1, 0.0, True), (1, gap, False)])
    settings, rng = Settings(policy=policy, n=300, **changes), np.random.default_rng(0)
    fast, plain = FastEngine(settings, rng), ReferenceEngine(settings, rng)
    for step in range(1, 501):
        total, (slots, actions) = sampler.draw(fast.state, settings.n, rng), actions_of_slots(fast, policy)
        draws = actions.repeat(fast.state.slots[fast.places(slots, DRAWS)].astype(int))
        plain.ascend(plain.gradient(plain.probabilities(), draws))
        update.update(fast.state, fast.rule, step, total)
    assert fast.snapshot()[2] == pytest.approx(plain.moved, rel=1e-4)


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_weight_decay_improves_no_action_of_a_uniform_policy(engine):
    settings = Settings(n=1, steps=9, every=1, engine=engine, policy=Policy.from_classes([(7, 1, True), (9, 1, False)]))
    run = simulate(replace(settings, optimizer="adamw"))
    assert run.settings.as_dict()["weight_decay"] == 0.01
    assert {record.improved for record in run.records} == {0}


def sampled_counts(policy, n, groups):
    """Counts by class, one group a row, from a policy that does not learn. Its pools empty on the way."""
    rng = np.random.default_rng(2)
    engine, rows = FastEngine(Settings(policy=policy, n=n, lr=0, steps=groups), rng), []
    for step in range(1, groups + 1):
        total, slots = sampler.draw(engine.state, n, rng), engine.live_slots()
        drawn = engine.state.slots[engine.places(slots, DRAWS)]
        rows.append(np.bincount(engine.state.origin[slots], drawn, policy.counts.size))
        update.update(engine.state, engine.rule, step, total)
    return np.array(rows)


@pytest.mark.slow
@pytest.mark.parametrize("n", [5, 199, 200, 3000, 100_000])
def test_the_sampler_against_the_binomial_law_of_every_action(n):
    """The weights span five orders, so every path of the sampler is taken. False alarms: 1e-6 in all."""
    logits = np.linspace(-9, 3, 300)
    policy = Policy.from_arrays(logits, logits > -4, counts=[1] * 150 + [50_000] + [1] * 148 + [3])
    counts, shares = sampled_counts(policy, n, 4000), policy.counts * np.exp(policy.log_p)
    assert (counts.sum(axis=1) == n).all()
    chances = []
    for column, share in [*zip(counts.T, shares, strict=True), (counts[:, :100].sum(axis=1), shares[:100].sum())]:
        chances.append(stats.binomtest(int(column.sum()), 4000 * n, share).pvalue)
        for level in stats.binom.ppf([0.01, 0.3, 0.7, 0.99], n, share):
            chances.append(stats.binomtest(int((column <= level).sum()), 4000, stats.binom.cdf(level, n, share)).pvalue)
    assert min(chances) > 1e-6 / (5 * len(chances))


def test_draws_from_a_pool_collide_as_they_should():
    settings = Settings(policy=Policy.from_classes([(1000, 0, True)]), n=1000)
    distinct = []
    for seed in range(300):
        engine = FastEngine(settings, np.random.default_rng(seed))
        engine.advance(1)
        distinct.append(1000 - engine.state.pooled[0])
    assert np.mean(distinct) == pytest.approx(1000 * (1 - 0.999**1000), abs=5 * 10 / math.sqrt(300))


@pytest.mark.slow
def test_the_reference_sweep(reference):
    """Two seeds against the reference's mean, by a t test. Rounding to four places adds to the spread."""
    for row in reference("simulation.csv"):
        if int(row["n"]) in (2, 16, 256, 8192, 131_072):
            runs = sweep(grid(n=int(row["n"]), gamma=float(row["gamma"]), objective=row["objective"], seeds=2), jobs=1)
            for key in ("q_pos", "m_ret"):
                error = (float(row[f"{key}_sd"]) + 5e-5) * math.sqrt(1 / 2 + 1 / int(row["seeds"]))
                allowed = stats.t.isf(1e-3, int(row["seeds"]) - 1) * error + 5e-5
                assert abs(np.mean([getattr(run.final, key) for run in runs]) - float(row[f"{key}_mean"])) < allowed, (
                    row
                )


@pytest.mark.parametrize("objective", ["logprob", "prob", "distinct"])
def test_the_shipped_summary_is_what_the_engine_gives(objective):
    (fresh,) = summary.summarise(sweep(grid(n=4, gamma=1, objective=objective), jobs=1))["rows"]
    (row,) = [row for row in summary.shipped(objective)["rows"] if (row["n"], row["gamma"]) == (4, 1)]
    # Another processor may round a weight differently, and then its draws are those of another seed.
    assert all(abs(fresh[key] - row[key]) <= 2 * (row[f"{key}_max"] - row[f"{key}_min"]) for key in summary.MEASURES)


def test_recording_does_not_change_a_run():
    settings = Settings(policy=SMALL, n=300, steps=25)
    traced = simulate(replace(settings, every=10))
    assert [record.step for record in traced.records] == [0, 10, 20, 25]
    assert traced.final == simulate(settings).final
    assert astuple(traced.records[0])[2:] == (1, pytest.approx(traced.records[0].entropy), 0, 0, None, None)


def test_a_billion_actions_cost_what_is_touched():
    settings = Settings(policy=Policy.from_classes([(10**8, 3, True), (9 * 10**8, 0, False)]), n=256, steps=100)
    engine = FastEngine(settings, np.random.default_rng(0))
    assert engine.advance(100) == (100, True)
    assert 25_500 < engine.state.used[0] < 25_700
    assert engine.state.slots.nbytes < 2**20


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize(
    "changes",
    [
        {"lr": 1e9, "optimizer": "sgd"},
        {"lr": 500},
        {"n": 1, "std": True},
        {"policy": Policy.from_classes([(1, -5000, True), (3, 5000, False)])},
        {"policy": Policy.from_classes([(4, 0, True)]), "objective": "distinct"},
    ],
)
def test_extreme_settings_stay_finite(engine, changes):
    final = simulate(Settings(**{"policy": SMALL, "n": 400, "steps": 30, "engine": engine} | changes)).final
    assert all(0 <= value <= 1 for value in (final.q_pos, final.m_ret, final.improved, final.worst_drop))
    assert 0 <= final.entropy < 6


def test_arrays_and_classes_are_one_policy():
    order = np.random.default_rng(0).permutation(SMALL.actions)
    assert (
        Policy.from_arrays(SMALL.logits.repeat(SMALL.counts)[order], SMALL.correct.repeat(SMALL.counts)[order]) == SMALL
    )


@pytest.mark.parametrize("optimizer", ["adam", "sgd"])
def test_sleeping_blocks_against_the_reference_on_the_same_draws(optimizer):
    """Most blocks of this large state go for hundreds of steps without a draw, and then get several."""
    logits = np.concatenate([np.linspace(4, 5, 2000), np.linspace(-3, -2, LARGE)])
    policy = Policy.from_arrays(logits, np.arange(logits.size) % 2)
    settings, rng = Settings(policy=policy, n=64, optimizer=optimizer, steps=700), np.random.default_rng(1)
    fast, plain = FastEngine(settings, rng), ReferenceEngine(settings, rng)
    slots, woken, hits, expected_hits = fast.live_slots(), 0, 0, 0
    places = fast.places(slots, DRAWS)
    for step in range(1, 701):
        total, p = sampler.draw(fast.state, settings.n, rng), plain.probabilities()
        draws = np.flatnonzero(counts := fast.state.slots[places])
        draws = draws.repeat(counts[draws].astype(int))
        woken += np.sum(fast.state.last_updated[draws // 64] < step - 1)
        hits, expected_hits = hits + np.sum(plain.start[draws] < 0), expected_hits + 64 * p[plain.start < 0].sum()
        plain.ascend(plain.gradient(p, draws))
        update.update(fast.state, fast.rule, step, total)
    assert woken > 100
    assert abs(hits - expected_hits) < 5 * math.sqrt(expected_hits)
    np.testing.assert_allclose(fast.snapshot()[2], plain.moved, atol=1e-4 * np.abs(plain.moved).max())


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_the_first_step_at_a_level(engine):
    settings = Settings(policy=SMALL, n=4, steps=150, lr=0.03, engine=engine)
    records = simulate(replace(settings, every=1)).records
    levels = (0.7, 0.1, 0.62, 0.99999)
    run = simulate(replace(settings, at_q_pos=levels))
    assert run.reached == tuple(next((r for r in records if r.q_pos >= level), None) for level in levels)
    assert [record is None for record in run.reached] == [False, False, False, True]
    assert run.final == records[-1]
