"""How library code reports progress without printing."""

from __future__ import annotations

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the units of work done so far and their total."""


def silent(done: int, total: int) -> None:
    """Ignore a progress report."""
