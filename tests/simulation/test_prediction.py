from dataclasses import replace

import numpy as np
import pytest

import tailmiss as tm
from tailmiss.simulation import Policy, Settings, grid, predict, predict_all, simulate
from tools import random_runs

SMALL = Policy.from_classes([(1, 2.0, True), (70, 0.5, True), (150, 0.0, False)])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["runs.csv", "fresh-runs.csv"])
def test_accuracy_and_honesty_on_random_runs(reference, name):
    score = random_runs.score(reference(name))
    assert score["runs"] == 100
    assert score["close"] >= 90
    assert score["not reliable"] <= 25
    assert score["reliable and far off"] <= 1


def test_it_finds_the_papers_zone(reference):
    found = {(each.settings.n, each.settings.gamma): each for each in predict_all(grid(seeds=1))}
    assert [n for (n, gamma), each in found.items() if gamma == 0 and each.final.m_ret < 0.5] == [
        2**power for power in range(7, 16)
    ]
    for row in reference("simulation.csv"):
        if row["objective"] == "logprob" and (each := found[int(row["n"]), float(row["gamma"])]).reliable:
            assert abs(each.final.m_ret - float(row["m_ret_mean"])) < max(0.15, 2 * float(row["m_ret_sd"])), row


@pytest.mark.parametrize(
    "changes",
    [
        *({"method": method, "optimizer": "sgd", "lr": 0.3} for method in ("nsr", "w_reinforce", "ngrpo", "maxrl")),
        {"method": "pass_at_k:4"},
        {"method": tm.Rule("own", lambda x, n: (n - x) / n**0.5, lambda x, n: -x / n**0.5)},
        {"optimizer": "adamw", "weight_decay": 0.3},
    ],
)
def test_other_rules_and_optimisers(changes):
    settings = Settings(**{"policy": SMALL, "n": 32, "steps": 300} | changes)
    found, finals = predict(settings), [simulate(replace(settings, seed=seed)).final for seed in range(12)]
    assert found.reliable
    for key in ("q_pos", "m_ret", "active_share"):
        assert getattr(found.final, key) == pytest.approx(np.mean([getattr(each, key) for each in finals]), abs=0.05)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"method": "nsr"}, "not centred"),
        ({"optimizer": "sgd", "lr": 100}, "more than 1"),
        ({"lr": 0.03, "n": 2, "gamma": 1, "policy": Policy.from_classes([(155, 0, 1), (580, 0.14, 0)])}, "chance"),
        ({"lr": 0.03, "policy": Policy.from_arrays(np.arange(99) / 1e6, np.arange(99) < 40)}, "chance"),
    ],
)
def test_it_says_when_it_does_not_know(changes, reason):
    found = predict(Settings(**{"policy": SMALL} | changes))
    assert not found.reliable
    assert reason in found.reason


def test_a_prediction_does_not_depend_on_its_company():
    settings = grid(n=[4, 64], gamma=1, seeds=2, method=["grpo", "nsr"], steps=30, every=10, policy=SMALL)
    for together in predict_all(settings):
        assert together.final.m_ret == pytest.approx(predict(together.settings).final.m_ret, rel=1e-12)
        assert [record.step for record in together.records] == [0, 10, 20, 30]


def test_a_policy_without_wrong_actions_stays():
    assert predict(Settings(policy=Policy.from_classes([(5, 0, True), (1, 1, True)]), steps=20)).final.m_ret == 1


def test_the_command(cli):
    found = cli(
        "predict --n 256 --gamma 0 --method grpo,rloo --lr 0.01,0.02 --steps 200 --at-q-pos 0.1,0.999 --format json"
    )
    rows = found.json["rows"]
    assert [(row["method"], row["lr"]) for row in rows[::2]] == [
        (m, lr) for m in ("grpo", "rloo") for lr in (0.01, 0.02)
    ]
    assert {(row["at_q_pos"], row["step"], row["approximate"]) for row in rows} == {(0.1, 0, True), (0.999, None, True)}
    assert "lr" not in found.json["settings"]


def test_other_objectives_are_refused():
    with pytest.raises(tm.DomainError, match="simulate prob instead"):
        predict(Settings(objective="prob"))
