"""Exact inputs and probabilities of any size, as the cells of a row."""

from __future__ import annotations

import sys
from fractions import Fraction
from typing import Any

from tailmiss.cli.arguments import Format
from tailmiss.numeric import decimals
from tailmiss.numeric.curve import Setting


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


def _result(value: Any, digits: int | None) -> float | str:
    if digits:
        return decimals.rounded(value, digits, pad=True)
    return float(value) if not value or value >= sys.float_info.min else decimals.rounded(value, 17)


def probability_cells(key: str, p: Any, complement: Any, digits: int | None, format: Format) -> dict[str, Any]:
    """P and 1 - P. A table has one cell, which reads `1 - x` where P would round to 1."""
    if format != "table":
        return {key: _result(p, digits), f"one_minus_{key}": _result(complement, digits)}

    def text(value: Any) -> str:
        if isinstance(value, float) and not digits:
            return f"{value:.6g}"
        return decimals.rounded(value, digits or 6, pad=bool(digits))

    return {key: f"1 - {text(complement)}" if text(p).rstrip("0").rstrip(".") == "1" else text(p)}
