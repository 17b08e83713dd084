import os
import socket
import subprocess
import sys

import pytest
import torch
import trl

from tailmiss import TailmissWarning
from tailmiss.training import trl as adapter
from tools.trl_run import check, make, solved


@pytest.mark.parametrize("loss", ["grpo", "dapo", "cispo"])
def test_advantages_are_scaled_by_exactly_the_weight(tmp_path, loss):
    history = check(tmp_path, loss_type=loss, gradient_accumulation_steps=2, num_iterations=2).state.log_history
    for entry, prefix in ((history[0], "focal/"), (history[-1], "eval_focal/")):
        assert sum(entry[prefix + share] for share in ("all_wrong", "mixed", "all_right")) == pytest.approx(1)
        assert 0 < entry[prefix + "weight"] < 1


def test_gamma_0_trains_as_trl_does_and_gamma_1_does_not(tmp_path):
    def trained(**options):
        trainer = make(tmp_path, rewards=[solved], **options)
        trainer.train()
        return torch.nn.utils.parameters_to_vector(trainer.model.parameters())

    plain = trained(kind=trl.GRPOTrainer)
    assert torch.equal(trained(focal_gamma=0), plain)
    assert not torch.allclose(trained(focal_gamma=1), plain, atol=1e-4)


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
def test_a_constant_group_moves_nothing(tmp_path, order):
    def constant(completions, **_):
        return [0.35] * 8 + [0.7] * 8

    config = {"num_generations": 8, "per_device_train_batch_size": 16, "multi_objective_aggregation": order}
    trainer = make(tmp_path, rewards=[constant], config=config, focal_gamma=0)
    trainer.train()
    assert trainer.state.log_history[0]["grad_norm"] == 0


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
    monkeypatch.setattr(adapter._trl, "__version__", "1.2.0")
    with pytest.raises(ImportError, match=r"TRL 1\.2\.0"):
        make(tmp_path)
