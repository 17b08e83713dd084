import json
import math
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from verl.trainer.ppo import core_algos
from verl.workers.config import ActorConfig

import tailmiss as tm
from tailmiss.training.objectives import CLIP_BOUNDS
from tailmiss.training.verl import FocalAlgoConfig, compute_focal_advantage


@pytest.mark.parametrize("objective", CLIP_BOUNDS)
@pytest.mark.parametrize(("ours", "theirs"), [("token-mean", "token-mean"), ("sequence-mean", "seq-mean-token-mean")])
def test_losses_and_gradients_against_verl_with_poisoned_padding(objective, ours, theirs):
    generator = torch.Generator().manual_seed(0)
    new, noise = (torch.randn(6, 40, generator=generator, dtype=torch.float64) for _ in range(2))
    old, gains = new + 1.2 * noise, torch.randn(6, generator=generator, dtype=torch.float64)
    mask = torch.arange(40) < torch.tensor([40, 3, 0, 17, 1, 25])[:, None]
    low, high = CLIP_BOUNDS[objective]
    # The paper has no dual clip, so verl's is moved out of reach.
    config = ActorConfig(
        strategy="fsdp",
        rollout_n=1,
        ppo_micro_batch_size_per_gpu=1,
        clip_ratio_low=low,
        clip_ratio_high=high,
        clip_ratio_c=1e9,
    )
    function = core_algos.get_policy_loss_fn("cispo" if objective == "cispo" else "vanilla")
    wanted = function(old, new.requires_grad_(), gains[:, None] * mask, mask, theirs, config)[0]
    (slope,) = torch.autograd.grad(wanted, new)

    new, old, gains = new.detach().where(mask, -math.inf), old.where(mask, math.nan), gains.where(mask.any(1), math.inf)
    options = {"objective": objective, "aggregation": ours}
    found = tm.policy_loss(new.requires_grad_(), old, gains, mask, **options)
    torch.testing.assert_close(found, wanted)
    torch.testing.assert_close(torch.autograd.grad(found, new)[0], slope)
    plain = [values.detach().numpy() for values in (new, old, gains, mask)]
    assert tm.policy_loss(*plain, **options) == pytest.approx(wanted.item())
    value, gradient = jax.jit(jax.value_and_grad(lambda *given: tm.policy_loss(*given, **options)))(
        *map(jnp.array, plain)
    )
    assert value == pytest.approx(wanted.item(), abs=1e-5)
    np.testing.assert_allclose(gradient, slope, atol=1e-5)


def test_an_empty_mask_and_a_huge_ratio_give_finite_gradients():
    new = torch.zeros(1, 2, requires_grad=True)
    for loss in (tm.policy_loss(new, new, [1.0], [[0, 0]]), tm.policy_loss(new, new - 1e4, [1.0])):
        assert torch.autograd.grad(loss, new)[0].tolist() == [[0, 0]]
    with pytest.raises(ValueError, match="advantages has shape"):
        tm.policy_loss(new, new, [1.0, 2.0])


FRESH_PROCESS = """
import json, numpy as np, torch
from hydra import compose, initialize_config_module
from verl import DataProto
from verl.trainer.ppo.ray_trainer import compute_advantage
from verl.utils.config import omega_conf_to_dataclass

scores = torch.tensor([1.0, 1, -1, 1, 0.2, -1, 1, 1, 0.6])
mask = torch.arange(3) < torch.tensor([1, 2, 3] * 3)[:, None]
rewards = torch.zeros(9, 3).scatter(1, mask.sum(1, keepdim=True) - 1, scores[:, None])
uid = np.array(list("abaabbacc"), dtype=object)
found = {}
for std in (True, False):
    for name, flags, typed in (
        ("verl", ["algorithm.adv_estimator=grpo"], False),
        ("0", ["algorithm.adv_estimator=f_grpo", "+algorithm.focal_gamma=0"], False),
        ("0.5", ["algorithm.adv_estimator=f_grpo", "+algorithm.focal_gamma=0.5", "algorithm.gamma=0.9"], False),
        ("2", ["algorithm.adv_estimator=f_grpo", "+algorithm.focal_gamma=2",
               "algorithm._target_=tailmiss.training.verl.FocalAlgoConfig"], True),
    ):
        with initialize_config_module("verl.trainer.config", version_base=None):
            config = compose("ppo_trainer", [*flags, f"algorithm.norm_adv_by_std_in_grpo={std}"]).algorithm
        config = omega_conf_to_dataclass(config) if typed else config
        data = DataProto.from_dict({"token_level_rewards": rewards, "response_mask": mask.long()}, {"uid": uid})
        done = compute_advantage(data, config.adv_estimator, config.gamma, norm_adv_by_std_in_grpo=std, config=config)
        found[f"{name} {std}"] = done.batch["advantages"].tolist()
print(json.dumps(found))
"""


@pytest.mark.slow
def test_config_alone_selects_it_in_a_fresh_process(tmp_path):
    done = subprocess.run([sys.executable, "-c", FRESH_PROCESS], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout.splitlines()[-1])
    wrong = np.array([{"a": 1 / 4, "b": 2 / 3, "c": 0}[label] for label in "abaabbacc"])[:, None]
    for std in (True, False):
        for gamma in (0, 0.5, 2):
            np.testing.assert_allclose(found[f"{gamma} {std}"], wrong**gamma * found[f"verl {std}"], atol=1e-6)


def test_settings_are_checked():
    batch = (torch.tensor([[1.0], [0.0]]), torch.ones(2, 1), np.array(["a", "a"]))
    with pytest.warns(tm.TailmissWarning, match="focal_gamma is not set"):
        by_default = compute_focal_advantage(*batch, core_algos.AlgoConfig())[0]
    assert by_default.tolist() == compute_focal_advantage(*batch, FocalAlgoConfig(focal_gamma=0.5))[0].tolist()
    for config, message in (({"focal_gamma": -1}, "algorithm.focal_gamma = -1"), ({"focal_gama": 1}, "not a setting")):
        with pytest.raises(ValueError, match=message):
            compute_focal_advantage(*batch, config)


def test_rules_come_through_the_config(monkeypatch):
    batch = (torch.tensor([[1.0], [0.0], [0.0]]), torch.ones(3, 1), np.array(["a"] * 3))
    monkeypatch.setattr(tm, "own", tm.Rule("own", lambda x, n: n, lambda x, n: -x), raising=False)
    for method, wanted in (("w_reinforce:0.5", [0.5, -1, -1]), ("tailmiss.own", [3, -1, -1])):
        found = compute_focal_advantage(*batch, FocalAlgoConfig(focal_gamma=0, focal_method=method))[0]
        assert found[:, 0].tolist() == wanted
    with pytest.raises(ValueError, match="log-probability"):
        compute_focal_advantage(*batch, FocalAlgoConfig(focal_method="unlikeliness"))


def test_several_outputs_of_one_rollout_count_once():
    from verl import DataProto
    from verl.trainer.ppo.v1.utils import compute_advantage_for_multi_trajectories

    pad = "pad" + "0" * 32
    rewards = {"a_0_10": 1, "a_0_2": 0, "a_1_0": 0, "b_0_0": 1, "a_2_0": 1, "b_1_1": 0, "b_1_0": 1, f"{pad}_0_0": 0}

    def advantages(name, gamma):
        tensors = {"token_level_rewards": torch.tensor([*rewards.values()]).float()[:, None]}
        uid = np.array([key.partition("_")[0] for key in rewards], dtype=object)
        data = DataProto.from_dict(tensors | {"response_mask": torch.ones(8, 1).long()}, {"uid": uid})
        config = FocalAlgoConfig(focal_gamma=gamma)
        return compute_advantage_for_multi_trajectories(data, list(rewards), name, config=config).batch["advantages"]

    plain = advantages("grpo", 0)
    torch.testing.assert_close(advantages("f_grpo", 0), plain)
    wrong = torch.tensor([[1 / 3 if key[0] == "a" else 1 / 2] for key in rewards])
    torch.testing.assert_close(advantages("f_grpo", 1), wrong * plain)


def test_the_check_says_why_the_estimator_is_missing(cli, monkeypatch):
    assert cli("check-verl").status == 0
    monkeypatch.delitem(core_algos.ADV_ESTIMATOR_REGISTRY, "f_grpo")
    monkeypatch.setitem(sys.modules, "tailmiss.training.verl", None)
    run = cli("check-verl")
    assert (run.status, "fails to load: ModuleNotFoundError" in run.out) == (1, True)


@pytest.mark.parametrize("objective", CLIP_BOUNDS)
def test_micro_batches_add_up(objective):
    generator = torch.Generator().manual_seed(0)
    new, old = (torch.randn(4, 9, generator=generator, dtype=torch.float64) for _ in range(2))
    mask, gains = torch.arange(9) < torch.tensor([[9], [1], [0], [4]]), torch.tensor([1.0, -2, 3, 0.5])
    whole = tm.policy_loss(new.requires_grad_(), old, gains, mask, objective=objective)
    for total in (14, mask.sum()):
        options = {"objective": objective, "total_tokens": total}
        parts = sum(tm.policy_loss(new[at], old[at], gains[at], mask[at], **options) for at in ([0], [1, 2, 3]))
        torch.testing.assert_close(parts, whole)
        torch.testing.assert_close(*(torch.autograd.grad(each, new, retain_graph=True) for each in (parts, whole)))
    with pytest.raises(ValueError, match="total_tokens = 0"):
        tm.policy_loss(new, old, gains, total_tokens=0)
    assert tm.policy_loss(new, old, gains, total_tokens=torch.tensor(0)).isnan()
