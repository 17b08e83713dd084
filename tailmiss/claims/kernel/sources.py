"""The Coq files, and the order in which they depend on each other."""

from __future__ import annotations

import re
from pathlib import Path

from tailmiss.errors import InputError

_PACKAGE = Path(__file__).parent.parent.parent
_IN_WHEEL = _PACKAGE / "data" / "coq"
FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parent / "proofs" / "coq"


def text(name: str) -> str:
    try:
        return (FOLDER / f"{name}.v").read_text("utf-8")
    except OSError as error:
        raise InputError(f"cannot read the proofs in {name}.v: {error}") from error


def line_of(name: str, theorem: str) -> int | None:
    lines = enumerate(text(name).splitlines(), 1)
    return next((number for number, line in lines if re.match(rf"Theorem {theorem}\b", line)), None)


def imports(name: str) -> list[str]:
    lines = re.findall(r"^From Tailmiss Require (?:Import|Export) ([\w\s]+)\.", text(name), re.MULTILINE)
    return " ".join(lines).split()


def model_words() -> frozenset[str]:
    """The names that Model.v defines, which a claim's own symbols must not hide."""
    defined = re.findall(r"^(?:Definition|Fixpoint|Record) (\w+)|^  (\w+) :", text("Model"), re.MULTILINE)
    return frozenset(map("".join, defined))
