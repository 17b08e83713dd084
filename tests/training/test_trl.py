import os
import socket
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
import trl

import tailmiss as tm
from tailmiss import TailmissWarning
from tailmiss.training import trl as adapter
from tools.trl_run import RELEASE, brevity, check, first_word, logged, make, solved


@pytest.mark.parametrize("loss", ["grpo", "dapo", "cispo"])
def test_advantages_are_scaled_by_exactly_the_weight(tmp_path, loss):
    if loss == "cispo" and RELEASE < (0, 26):
        pytest.skip("this TRL has no CISPO")
    history = check(tmp_path, loss_type=loss, gradient_accumulation_steps=2, num_iterations=2).state.log_history
    for entry, prefix in ((history[0], "focal/"), (history[-1], "eval_focal/")):
        assert sum(entry[prefix + share] for share in ("all_wrong", "mixed", "all_right")) == pytest.approx(1)
        assert 0 < entry[prefix + "weight"] < 1


@pytest.mark.parametrize("scale", ["group", "batch", "none"])
def test_rollouts_that_no_function_scored(tmp_path, scale):
    check(tmp_path, rewards=[solved], scale_rewards=scale)


def nearly_constant(completions, **_):
    """TRL's rounding moves the first group."""
    return [0.35] * 8 + solved(completions[8:])


def test_gamma_0_trains_as_trl_does_to_the_bit_and_gamma_1_does_not(tmp_path):
    def trained(**options):
        config = {"num_generations": 8, "per_device_train_batch_size": 16}
        trainer = make(tmp_path, rewards=[nearly_constant], config=config, **options)
        trainer.train()
        return torch.nn.utils.parameters_to_vector(trainer.model.parameters())

    plain = trained(kind=trl.GRPOTrainer)
    assert torch.equal(trained(focal_gamma=0, rollout_log=tmp_path / "log", solution_fn=first_word), plain)
    assert not torch.allclose(trained(focal_gamma=1), plain, atol=1e-4)


def first_batch(trainer):
    """With its rollouts in groups of four."""
    trainer.model.train()
    return trainer._generate_and_score_completions([{"prompt": text} for text in ("a b", "c d") for _ in range(4)])


def fixed(completions, **_):
    return [1.0, 1.0, 0.0, None, 0.0, 0.0, 0.0, 0.0]


def test_any_rule_in_place_of_trls_own(tmp_path):
    own = tm.Rule("own", correct=lambda x, n: n / x, wrong=lambda x, n: -1 + 0 * x)
    trainer = make(tmp_path, rewards=[fixed], advantage_method=own, focal_gamma=1)
    assert first_batch(trainer)["advantages"].tolist() == pytest.approx([0.5, 0.5, -1 / 3, 0, -1, -1, -1, -1])
    with pytest.raises(ValueError, match="at least 5"):
        make(tmp_path, rewards=[fixed], advantage_method="pass_at_k:5")


def test_a_rule_that_reads_log_probabilities(tmp_path):
    trainer = make(tmp_path, rewards=[fixed], advantage_method="differential_smoothing:1", focal_gamma=0)
    batch = first_batch(trainer)
    logits = trainer.model(torch.cat([batch["prompt_ids"], batch["completion_ids"]], 1)).logits[:, 1:-1]
    of_tokens = logits.log_softmax(-1).gather(2, batch["completion_ids"][..., None])[..., 0]
    means = (of_tokens * batch["completion_mask"]).sum(1) / batch["completion_mask"].sum(1)
    torch.testing.assert_close(batch["advantages"][4:], means[4:].detach())


def test_the_metrics_are_those_of_the_log(tmp_path):
    config = {"logging_steps": 1, "per_device_train_batch_size": 24}
    trainer = make(tmp_path, rewards=[solved], config=config, rollout_log=tmp_path / "log", solution_fn=first_word)
    trainer.train()
    log = tm.read_log(tmp_path / "log")
    found = zip(tm.solutions(log, 1).rows, tm.passk(log, 1).rows, trainer.state.log_history[:3], strict=True)
    for solutions, rates, entry in found:
        ours = [entry[key] for key in ("step", "focal/diversity", "focal/unseen", "focal/pass_at_1")]
        assert ours == pytest.approx([rates["step"], solutions["diversity"], solutions["unseen"], rates["pass_at_k"]])


def test_each_rollout_is_logged_once_after_a_resume(tmp_path):
    config = {"logging_steps": 2, "max_steps": 5, "save_strategy": "steps", "save_steps": 2}

    def train(**options):
        make(tmp_path, rewards=[solved], config=config, rollout_log=tmp_path / "log").train(**options)
        assert [row["step"] for row in logged(tmp_path / "log")] == np.repeat([1, 2, 3, 4, 5], 12).tolist()
        assert tm.read_log(tmp_path / "log").reading["rows"] == 60

    train()
    train(resume_from_checkpoint=str(tmp_path / "checkpoint-2"))
    with pytest.warns(TailmissWarning, match="held an earlier run"):
        train()
    assert [len(logged(tmp_path / f"log/.superseded-{number}")) for number in (1, 2)] == [36, 60]


def test_a_threshold_outside_the_rewards_is_reported_once(tmp_path):
    with pytest.warns(TailmissWarning, match="correctness_threshold = -2") as caught:
        make(tmp_path, rewards=[solved], correctness_threshold=-2).train()
    assert sum(each.category is TailmissWarning for each in caught) == 1


@pytest.mark.slow
def test_two_processes(root, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "tools.trl_run", tmp_path],
            cwd=root,
            env={**os.environ, **shared, "RANK": rank, "LOCAL_RANK": rank, "OMP_NUM_THREADS": "1"},
        )
        for rank in "01"
    ]
    try:
        assert [process.wait(timeout=300) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()


@pytest.mark.parametrize("order", ["sum_then_normalize", "normalize_then_sum"])
@pytest.mark.skipif(not hasattr(trl.GRPOConfig, "multi_objective_aggregation"), reason="this TRL has no such setting")
def test_a_constant_group_moves_nothing(tmp_path, order):
    def constant(completions, **_):
        return [0.35] * 8 + [0.7] * 8

    config = {"num_generations": 8, "per_device_train_batch_size": 16, "multi_objective_aggregation": order}
    trainer = make(tmp_path, rewards=[constant], config=config, focal_gamma=0.5)
    trainer.train()
    assert trainer.state.log_history[0]["grad_norm"] == 0
    check(tmp_path, multi_objective_aggregation=order, reward_weights=[2.0, 0.5])


def test_naming_the_judge(tmp_path):
    with pytest.raises(ValueError, match="exactly one of brevity, solved"):
        make(tmp_path, correctness_reward="accuracy")
    with pytest.warns(TailmissWarning, match="weighted sum"):
        make(tmp_path)
    assert make(tmp_path, correctness_reward=solved)._judge == 1


def test_it_never_trains_unweighted(tmp_path, monkeypatch):
    for hook in ("_calculate_rewards", "_generate_and_score_completions"):
        with monkeypatch.context() as patch:
            patch.delattr(adapter.FocalGRPOTrainer, hook)
            with pytest.raises(ImportError, match=hook):
                make(tmp_path, rewards=[solved]).train()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda found: found.roll(2), "do not sum to 0"),
        (lambda found: -found, "do not follow the order"),
        (lambda found: 3 * found, "at any known scale"),
        (lambda found: found[:, None], "of shape"),
    ],
)
def test_it_says_what_changed_in_trl(tmp_path, monkeypatch, change, words):
    original = trl.GRPOTrainer._generate_and_score_completions

    def changed(self, inputs):
        batch = original(self, inputs)
        return batch | {"advantages": change(batch["advantages"])}

    monkeypatch.setattr(trl.GRPOTrainer, "_generate_and_score_completions", changed)
    with pytest.raises(ImportError, match=words):
        make(tmp_path, rewards=[brevity, solved], correctness_reward=solved).train()


def _task(name, rewards):
    def reward(completions, **_):
        return rewards

    reward.__name__ = name
    return reward


def test_a_task_that_the_judge_does_not_know(tmp_path):
    tasks = [_task("math", [1.0, 0, 0, 0] + [None] * 4), _task("code", [None] * 4 + [1.0, 1, 1, 0])]

    def of_second_task(**options):
        trainer = make(tmp_path, rewards=tasks, **options)
        return first_batch(trainer)["advantages"][4:].tolist()

    judged_by_math = partial(of_second_task, correctness_reward="math")
    assert judged_by_math(advantage_method="grpo", focal_gamma=0) == pytest.approx([0.5, 0.5, 0.5, -1.5], abs=1e-3)
    plain = of_second_task(kind=trl.GRPOTrainer)
    assert all(plain)
    with pytest.warns(TailmissWarning, match="get no focal weight"):
        assert judged_by_math(focal_gamma=1) == pytest.approx(plain)
    with pytest.warns(TailmissWarning, match="are not trained on"):
        assert judged_by_math(advantage_method="pass_at_k:2", focal_gamma=0) == [0] * 4
