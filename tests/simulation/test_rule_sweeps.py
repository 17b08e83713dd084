from pathlib import Path

import pytest

import tailmiss as tm
from tailmiss import maze, plots
from tailmiss.simulation import Policy, grid, load_runs, simulate, sweep

STORED = Path(__file__).parent.parent / "stored"
POLICY = Policy.from_classes([(1, 2.0, True), (7, 0.5, True), (15, 1.0, False)])


def own(weight):
    return tm.Rule("own", correct=lambda x, n: weight * (n - x) / n, wrong=lambda x, n: -x / n)


def test_a_users_rule_is_stored_by_its_values(tmp_path):
    shared = {"n": 4, "gamma": 0, "seeds": 2, "steps": 20, "policy": POLICY, "at_q_pos": (0.1, 0.99)}
    settings = grid(method=[own(1), own(2)], engine="reference", **shared)
    runs = sweep(settings, out=tmp_path, jobs=2)
    assert runs == [simulate(each) for each in settings]
    assert len({run.final for run in runs}) == 4
    written = {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    assert sweep(settings, out=tmp_path) == runs
    assert written == {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    assert all(simulate(run.settings) == run for run in load_runs(tmp_path))


def test_version_2_opens():
    runs = load_runs(STORED / "simulation-2")
    assert {getattr(run.settings.method, "name", run.settings.method) for run in runs} == {"own", "maxrl"}
    assert all(run.reached[0].step == 0 and run.reached[1] is None for run in runs)
    assert [run.settings.method for run in maze.load_runs(STORED / "maze-2")] == ["maxrl"]


def test_a_folder_of_rules_is_drawn_as_a_frontier(cli, tmp_path):
    rows = cli(
        f"simulate --n 8 --gamma 0 --seeds 2 --steps 40 --every 10 --method grpo,nsr --lr 0.01,0.02 --jobs 1 "
        f"--classes 5:1:1,9:0:0 --out {tmp_path / 'runs'} --format json"
    ).json["rows"]
    assert len({(row["method"], row["lr"], row["seed"]) for row in rows}) == 8
    drawn = cli(f"figures --from {tmp_path / 'runs'} --formats png --out {tmp_path} --format json").json["rows"]
    assert [row["name"] for row in drawn] == ["frontier"]
    predicted = [row for row in plots.Frontier(tmp_path / "runs").rows if row["kind"] == "predicted"]
    assert not any(row["reliable"] for row in predicted if row["method"] == "nsr")


def test_the_maze_takes_any_rule(tmp_path):
    same_as_dr_grpo, others = own(1), ["dr_grpo", "nsr", "differential_smoothing"]
    small = {"n": 4, "gamma": 0, "warmup_steps": 60, "steps": 2, "held_out": 8, "samples": 2}
    runs = maze.sweep(maze.grid("smoke", method=[same_as_dr_grpo, *others], **small), tmp_path, jobs=1)
    assert runs[0].settings.method is same_as_dr_grpo
    assert runs[0].log_mu == pytest.approx(runs[1].log_mu, abs=1e-4)
    assert len({run.log_mu[-1, 0] for run in runs[1:]}) == 3
    assert len(list(tmp_path.glob("warmup-*"))) == 1
    assert {row["method"] for row in plots.MazeFrontier(tmp_path).rows} == {"own", *others}
