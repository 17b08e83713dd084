"""Exact inputs and probabilities of any size, as the cells of a row."""

from __future__ import annotations

import math
import sys
import warnings
from fractions import Fraction
from typing import Any

from tailmiss.cli.arguments import Format
from tailmiss.numeric import decimals
from tailmiss.numeric.curve import Setting

_LEAST_ACCURATE = 1e-290


class _Underflow(UserWarning):
    """Unlike a `TailmissWarning`, it is shown once however often it is raised."""


def echo(value: Fraction, format: Format) -> float | str:
    """An input: a number where its shortest decimal is the exact value, and otherwise a string."""
    if format == "table":
        return decimals.brief(value, 12)
    number = float(value)
    is_faithful = (number >= sys.float_info.min or not value) and Fraction(repr(number)) == value
    return number if is_faithful else decimals.exactly(value)


def setting_cells(setting: Setting, format: Format) -> dict[str, Any]:
    given = {"mu": setting.mu, "tau": setting.tau, "rho": setting.rho}
    return {key: echo(value, format) for key, value in given.items() if value is not None}


def cell(value: Any, digits: int | None, format: Format) -> float | str:
    """A result of any size."""
    if isinstance(value, float) and math.isnan(value):
        return value
    if digits:
        return decimals.rounded(value, digits, pad=True)
    if not value or float(value) >= sys.float_info.min:
        return f"{float(value):.6g}" if format == "table" else float(value)
    return decimals.rounded(value, 6 if format == "table" else 17)


def float_cell(value: float, can_be_positive: bool) -> float:
    """A result that only float64 gives. Where that has too few digits left, it is 0 and there is a warning."""
    if can_be_positive and value < _LEAST_ACCURATE:
        warnings.warn(f"values below {_LEAST_ACCURATE:g} are shown as 0", _Underflow, stacklevel=1)
        return 0.0
    return value


def probability_cells(key: str, p: Any, complement: Any, digits: int | None, format: Format) -> dict[str, Any]:
    """P and 1 - P. A table has one cell, which reads `1 - x` where P would round to 1."""
    shown = cell(p, digits, format)
    if format != "table":
        return {key: shown, f"one_minus_{key}": cell(complement, digits, format)}
    return {key: f"1 - {cell(complement, digits, format)}" if str(shown).rstrip("0").rstrip(".") == "1" else shown}
