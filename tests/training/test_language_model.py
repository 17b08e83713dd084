import json
import re
import runpy

import pytest
import torch

from tools.tiny_model import tiny_model


@pytest.fixture(scope="module")
def script(root):
    return runpy.run_path(str(root / "examples" / "language_model.py"))


def test_the_answers_are_all_that_fit_the_prompt_and_none_is_trained_on(script):
    training, held_out = script["problems"](128)
    assert len({problem["prompt"] for problem in training + held_out}) == len(training) + 128
    for problem in training + held_out:
        low, high = map(int, re.findall(r"\d+", problem["prompt"]))
        fitting = [x for x in range(200) if low < x < high and (x & 1) == ("odd" in problem["prompt"])]
        assert problem["answers"] == fitting
        assert len(fitting) >= 3


@pytest.mark.parametrize(
    ("text", "answer"), [(" 42.", 42), ("42, 44", 42), (" 421", 421), (" 42.5", None), (" 42/3", None), (" -42", None)]
)
def test_reading_an_answer(script, text, answer):
    assert script["answer_in"](text) == answer


def test_the_script_trains_samples_and_reports(script, tmp_path, capsys, monkeypatch):
    trainer, runs = script["FocalGRPOTrainer"], []
    train = trainer.train

    def watched(self):
        before = self.model.lm_head.weight.detach().clone()
        train(self)
        assert not torch.equal(before, self.model.lm_head.weight)
        runs.append((before, self.focal_gamma, self.num_generations, self.loss_type))

    monkeypatch.setattr(trainer, "train", watched)
    for part in tiny_model(" ".join(map(str, range(10, 100, 3)))):
        part.save_pretrained(tmp_path / "model")
    with torch.random.fork_rng():
        flags = f"--model {tmp_path / 'model'} --out {tmp_path} --steps 3 --held-out 12 --samples 20"
        script["main"]([*flags.split(), "--n", "16", "--loss", "cispo"])
    assert [run[1:] for run in runs] == [(0, 16, "cispo"), (0.5, 16, "cispo")]
    assert torch.equal(runs[0][0], runs[1][0])
    out, (_, held_out) = capsys.readouterr().out, script["problems"](12)
    assert (out.count("$ tailmiss diagnose"), out.count("$ tailmiss compare")) == (3, 3)
    assert "Unsampled correct mass" in out
    for name in ("before", "gamma0", "gamma0.5"):
        rows = list(map(json.loads, (tmp_path / f"{name}.jsonl").read_text().splitlines()))
        assert [row["prompt"] for row in rows] == [problem["prompt"] for problem in held_out for _ in range(20)]
