"""Each doubt names an option, and following that advice gives the right number. Harmless fields raise none."""

import json
import os
import random
import shlex
from pathlib import Path

import pytest

import tailmiss as tm

WEAK = [[0, 0, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0], [0, 0, 0, 1], [0] * 4]
STRONG = [[1, 1, 1, 1], [1, 1, 0, 1], [1, 1, 1, 1], [0, 1, 1, 1], [1, 1, 1, 1], [1, 1, 1, 0], [1] * 4, [1] * 4]


def pass_at_2(*tables):
    groups = [group for table in tables for group in table]
    return sum(1 - group.count(0) * (group.count(0) - 1) / 12 for group in groups) / len(groups)


def rows(table, make):
    return [make(prompt, place, verdict) for prompt, group in enumerate(table) for place, verdict in enumerate(group)]


def plain(table, **fields):
    return rows(table, lambda p, i, v: {"id": p, "reward": v} | fields)


def turns(prompt, place, verdict):
    return [{"id": prompt, "episode_id": place, "step": turn, "reward": verdict * (turn == 2)} for turn in range(3)]


ONE, BOTH, EACH = [pass_at_2(WEAK)], [pass_at_2(WEAK, STRONG)], [pass_at_2(WEAK), pass_at_2(STRONG)]
DOUBTS = {
    "problems": (plain(WEAK, zone="a") + plain(STRONG, zone="b"), "--prompt-key zone,id", BOTH),
    "policies": (plain(WEAK, arm=10) + plain(STRONG, arm=20), "--by arm", EACH),
    "policies as steps": (plain(WEAK, arm=10) + plain(STRONG, arm=20), "--step-key arm", EACH),
    "models at one step": (plain(WEAK, model="a", step=1) + plain(STRONG, model="b", step=1), "--by model", EACH),
    "one text": (
        rows(WEAK + STRONG, lambda p, i, v: {"question": "?", "pic": f"{p}.png", "reward": v}),
        "--prompt-key pic,question",
        BOTH,
    ),
    "evaluation": (plain(WEAK, step=1, split="test") + plain(STRONG, step=1, split="train"), "--by split", EACH),
    "a late step": (plain(WEAK) + plain(STRONG, ckpt=5), "--by ckpt --step-key none", EACH),
    "a second verdict": (
        rows(WEAK, lambda p, i, v: {"id": p, "reward": v + 0.5, "accuracy_reward": v}),
        "--reward-key accuracy_reward",
        ONE,
    ),
    "failures": (
        plain(WEAK) + rows([[0]] * 3, lambda p, i, v: {"id": p, "reward": 0, "error": "lost"}),
        "--unscored error",
        ONE,
    ),
    "a status": (plain(WEAK, state="done") + plain([[0]] * 3, state="aborted"), "--unscored state=aborted", ONE),
    "copies": (rows(WEAK, lambda p, i, v: {"id": p, "text": f"{p} {i}", "reward": v}) * 2, "--rollout-key text", ONE),
    "some copies": (
        [*(each := rows(WEAK, lambda p, i, v: {"id": p, "request_id": f"{p}-{i}", "reward": v})), *each[:6]],
        "--rollout-key request_id",
        ONE,
    ),
    "tests": (rows(WEAK, lambda p, i, v: {"id": p, "results": [1, v, 1]}), "--combine all", ONE),
    "counts of tests": (rows(WEAK, lambda p, i, v: {"id": p, "n_passed": 4 + v, "n_total": 5}), "--combine all", ONE),
    "tokens": (rows(WEAK, lambda p, i, v: {"id": p, "rewards": [0] * (i + p) + [v]}), "--combine sum", ONE),
    "turns": (
        [row for episode in rows(WEAK, turns) for row in episode],
        "--step-key none --rollout-key episode_id --turn-key step",
        ONE,
    ),
    "a resumed run": (
        plain(WEAK, step=1) + plain(WEAK, step=2) + plain(WEAK, step=3) + plain(STRONG, step=2),
        "--group-size 4",
        ONE + BOTH + ONE,
    ),
    "files": ({"base.jsonl": plain(WEAK), "tuned.jsonl": plain(STRONG)}, "--by @file", EACH),
    "folders": ({"aime/out.jsonl": plain(WEAK), "amc/out.jsonl": plain(STRONG)}, "--prompt-key @folder,id", BOTH),
    "ranks": ({"rank0.jsonl": plain(WEAK), "rank1.jsonl": plain(STRONG)}, "--prompt-key @file,id", BOTH),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_following_the_advice_gives_the_right_number(name, write, cli, tmp_path):
    content, advice, wanted = DOUBTS[name]
    for file, own in (content if isinstance(content, dict) else {"a.jsonl": content}).items():
        write(f"log/{file}", own)
    assert advice in cli("passk --k 2", tmp_path / "log").err
    found = cli("passk --k 2 --format json", tmp_path / "log", *shlex.split(advice)).json
    assert [row["pass_at_k"] for row in found["rows"] if row.get("by") != "macro"] == pytest.approx(wanted)
    assert not found["warnings"]


def test_a_refusal_keeps_the_warning_that_explains_it(write, cli):
    run = cli("passk --k 2", write("a.jsonl", rows(WEAK, lambda p, i, v: {"id": f"{p}-{i}", "prompt": p, "reward": v})))
    assert (run.status, "--prompt-key prompt" in run.err, "k = 2 is above" in run.err) == (2, True, True)


def test_results_by_a_field_and_their_mean():
    log = plain(WEAK, source="a") + plain(STRONG[:2], source="b")
    found = {row["by"]: row["pass_at_k"] for row in tm.passk(log, k=2, by="source").rows}
    assert found == pytest.approx({"a": ONE[0], "b": 1, "macro": (ONE[0] + 1) / 2})
    better = plain(STRONG, source="a") + plain(STRONG[:2], source="b")
    gains = {row["by"]: row["difference"] for row in tm.compare(log, better, k=2, by="source").rows}
    assert gains == pytest.approx({"a": 1 - ONE[0], "b": 0, "macro": (1 - ONE[0]) / 2})
    assert [row["by"] for row in tm.diagnose(log, n=4, by="source").rows] == ["a", "b"]


def _honest(seed):
    rng = random.Random(seed)
    size = rng.choice([2, 4, 8, 64])
    for prompt in range(rng.choice([5, 30, 100])):
        rate = rng.betavariate(*rng.choice([(0.3, 0.3), (0.3, 0.3), (1, 4)]))
        for sample in range(size):
            is_correct = rng.random() < rate
            tokens = rng.randint(50, 500) if is_correct else min(rng.randint(200, 1500), 1024)
            yield {
                "prompt_id": prompt,
                "correct": is_correct,
                "sample": sample,
                "worker": f"w{sample % 2}",
                "gpu": rng.randrange(4),
                "timestamp": 1.7e9 + prompt + rng.random(),
                "tokens": tokens,
                "finish_reason": "length" if tokens == 1024 else "stop",
                "pred": "42" if is_correct else str(rng.randrange(3)),
                "format_reward": float(tokens < 1024),
                "level": prompt % 3,
            }


def test_harmless_fields_raise_nothing():
    assert [seed for seed in range(60) if tm.read_log(_honest(seed)).reading["warnings"]] == []


def _shared_cases():
    index = Path(os.environ.get("TAILMISS_DATA", "none")).parent / "cases/logs/index.json"
    return (
        [pytest.param(index.parent, case, id=case["path"]) for case in json.loads(index.read_text())]
        if index.exists()
        else []
    )


@pytest.mark.parametrize(("folder", "case"), _shared_cases())
def test_a_log_from_the_wild_is_read_rightly_or_explained(folder, case, cli):
    run = cli("passk --k 1,2 --format json", path := folder / case["path"], *case.get("flags", []))
    said = [
        line.replace(str(path), "").lower() for line in run.err.splitlines() if run.status or line.startswith("warning")
    ]
    if not any(name.lower() in line for name in case.get("names", []) for line in said):
        assert sorted(row["pass_at_k"] for row in run.json["rows"]) == pytest.approx(sorted(case["values"]), abs=1e-4)
        assert not (said and case.get("quiet"))
