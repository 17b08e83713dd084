"""Answers as people meet them: in a terminal, a notebook, a browser and LaTeX."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest

import tailmiss as tm

pytestmark = pytest.mark.filterwarnings("ignore::tailmiss.TailmissWarning")
NAMES = ["[x] $a_b$ & 50% #1", r"_\input{/etc/passwd} <b>~^ γ"]


@pytest.fixture
def odd_log(write):
    steps = ["<script>document.title='run'</script>", r"$\bad{ \x1b[2J 日本"]
    return write(
        "<b>.jsonl", [{"id": i // 4, "step": step, "reward": int(i % 7 < 3)} for step in steps for i in range(40)]
    )


def test_every_command_reports_and_exports(cli, odd_log, tmp_path):
    first, last = tm.read_log(odd_log).steps
    steps = [odd_log, "--base-step", first, "--other-step", last]
    for command, more, figure in (
        ("passk", [], "passk"),
        ("diagnose", [], "group-sizes"),
        ("compare", steps, "compare"),
    ):
        run = cli(command, odd_log, *more, "--report", tmp_path / "r.html", "--figures", tmp_path / "f")
        assert (run.status, run.err) == (0, "")
        assert "prompt key: id" in run.out
        assert "<script" not in (tmp_path / "r.html").read_text("utf-8")
        assert len(list((tmp_path / "f").glob(f"{figure}.*"))) == 4


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_report_in_a_browser(cli, odd_log, tmp_path):
    from playwright.sync_api import sync_playwright

    cli("diagnose", odd_log, "--report", tmp_path / "r.html")
    with sync_playwright() as playwright:
        page, requests = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.set_viewport_size({"width": 400, "height": 800})
        page.goto((tmp_path / "r.html").as_uri())
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        assert page.title().startswith("Diagnosis")
        assert "<script>document.title" in page.inner_text("body")
    assert [url for url in requests if not url.startswith("data:")] == [(tmp_path / "r.html").as_uri()]


def test_diagnose_leads_with_a_screenful_about_the_logged_size(cli):
    lines = cli("diagnose --example").out.splitlines()
    assert len(lines) <= 24
    assert lines[lines.index("") + 1].startswith("At your N = 8,")
    assert "Assumed rho" in cli("diagnose --example --tables all").out
    assert cli("diagnose --example --tables x").refused("tables", "tail_miss")


@pytest.fixture
def answers(write):
    rng = np.random.default_rng(0)
    rows = [
        {"step": step, "set": prompt % 3, "id": f"{prompt}" * 40, "correct": bool(way), "way": int(way)}
        for step in range(12)
        for prompt in range(12)
        for way in rng.integers(3, size=8)
    ]
    path = write("private/log.jsonl", rows)
    return [
        tm.passk(path, by="set"),
        tm.diagnose(path, mode_key="way"),
        tm.solutions(path, mode_key="way"),
        tm.compare(path, path, base_step=0, names=NAMES),
        tm.results_table(dict.fromkeys(NAMES, path), by="set"),
    ]


def test_every_answer_works_in_a_notebook(answers, tmp_path):
    for answer in answers:
        assert len(repr(answer)) < 2500
        assert "<table" in answer._repr_html_()
        assert answer.to_frame().shape[0] == len(answer.rows)
        assert answer.plot().axes
        answer.save(tmp_path / "page.html")
        page = (tmp_path / "page.html").read_text("utf-8")
        assert str(tmp_path) not in page
        assert "<b>" not in page
        assert not [heading for heading in re.findall(r"<(?:th|h2)>(.*?)<", page) if "_" in heading]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_names_stay_text_in_latex(cli, write, tmp_path):
    path = write(
        "log.jsonl", [{"set": name, "id": name, "n": 4, "c": c} for name, c in zip(NAMES, (1, 4), strict=True)]
    )
    run = cli("table --by set", path, path, "--name", NAMES[0], "--name", NAMES[1], "--latex", tmp_path / "t.tex")
    assert run.status == 0
    assert "25.0 / 100.0 & 100.0 / 100.0 & 62.5 / 100.0" in (tmp_path / "t.tex").read_text("utf-8")
    write("main.tex", r"\documentclass{article}\begin{document}\input{t}\end{document}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "main"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0
    assert b"passwd" not in done.stdout


def test_a_table_other_than_the_rows_as_csv(cli, write):
    base, other = (write(f"{name}.jsonl", [{"id": "=1+1", "n": 4, "c": c}]) for name, c in (("a", 1), ("b", 0)))
    assert cli("compare --tables lost --format csv", base, other).out.splitlines()[1].startswith("'=1+1,0.25,")
    assert "paths" not in json.dumps(cli("compare --format json", base, other).json["read"])
