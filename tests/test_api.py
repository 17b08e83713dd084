"""The reference is complete and current, and a type checker sees what the functions return."""

import inspect
import re
import subprocess
import sys

import pytest

from tools import api

PUBLIC = {
    f"{module.__name__}.{name}": value
    for module, names in api.public().items()
    for name in names
    if inspect.isclass(value := getattr(module, name)) or inspect.isfunction(inspect.unwrap(value))
}


def test_the_page_is_current(root):
    assert (root / "docs" / "api.md").read_text("utf-8") == api.page()


@pytest.mark.parametrize("name", PUBLIC)
def test_every_parameter_and_result_is_described(name):
    value = PUBLIC[name]
    named = {re.match(r"[*\w]*", each)[0] for each in api.parameters(value)} - {"*"}
    assert named - {each for names in api.described(value) for each in names.split(", ")} == set()
    needed = {""}
    if inspect.isfunction(value) and named:
        needed |= {"Returns", "References"} if name.count(".") == 1 and "_log" not in name else {"Returns"}
    assert needed <= set(api.sections(value))


@pytest.mark.slow
def test_a_type_checker_sees_real_types(root, tmp_path):
    (tmp_path / "user.py").write_text("""
from fractions import Fraction
from typing import assert_type
import numpy as np
from numpy.typing import NDArray
import tailmiss as tm

assert_type(tm.tail_miss(8, 0.5, Fraction(1, 20)), float)
assert_type(tm.tail_miss([2, 8], 0.5, 0.05), NDArray[np.float64])
assert_type(tm.tail_miss_any(8, 0.5, [0.05, 0.1]), float)
assert_type(tm.peak_group_size(0.5, 0.05), int)
assert_type(tm.risk_zone(0.5, 0.05, 0.5), tuple[int, int] | None)
assert_type(tm.group_advantages(np.zeros(4, np.float32)).dtype, np.dtype[np.float32])
assert_type(tm.passk("log.jsonl", prompt_key="id"), tm.Analysis)
tm.tail_miss(8, 0.5)  # type: ignore[call-overload]
""")
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", tmp_path / "user.py"]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
