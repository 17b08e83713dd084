"""The one shape that all estimates start from."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tailmiss.numeric.domain import Array


@dataclass(frozen=True, eq=False)
class Groups:
    """One entry for each group: rollouts of one prompt by one policy. `tailmiss.read_log` makes them."""

    n: Array
    """Scored rollouts."""
    c: Array
    """Correct ones."""
    prompt: Array
    """An index into `ids` and `texts`."""
    step: Array
    """An index into `steps`."""
    steps: tuple[Any, ...]
    """In order; `(None,)` for a log without steps."""
    ids: tuple[str | None, ...]
    """An id's data set, if the log names one, follows it after a tab."""
    texts: tuple[str | None, ...]
    """Digests of the prompts' texts, and after a tab of their answers."""
    modes: tuple[tuple[int, ...], ...] | None = None
    """How many correct rollouts each solution has, if the log says."""
    reading: dict[str, Any] = field(default_factory=dict)
    part: Array | None = None
    """An index into `parts`, if the log was read with `by`."""
    parts: tuple[Any, ...] = ()

    def where(self, chosen: Array) -> Groups:
        """The groups that a mask or a list of indices picks."""
        modes = self.modes and tuple(self.modes[place] for place in np.arange(self.n.size)[chosen])
        arrays = {name: getattr(self, name) for name in ("n", "c", "prompt", "step", "part")}
        return replace(self, modes=modes, **{name: each[chosen] for name, each in arrays.items() if each is not None})

    def by_part(self) -> dict[Any, Groups]:
        """The groups of each value of `by`, as logs of their own."""
        found = {}
        for place, value in enumerate(self.parts):
            own = self.where(np.asarray(self.part == place))
            used, step = np.unique(own.step, return_inverse=True)
            found[value] = replace(own, step=step, steps=tuple(self.steps[at] for at in used), part=None, parts=())
        return found

    def by_step(self) -> list[tuple[Any, Groups]]:
        order = np.argsort(self.step, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(self.step[order])) + 1)
        return [(self.steps[self.step[part[0]]], replace(self, modes=None).where(part)) for part in parts]

    @property
    def prompts(self) -> int:
        return int(np.count_nonzero(np.diff(np.sort(self.prompt)))) + bool(self.prompt.size)

    @property
    def logged_size(self) -> int:
        """The median group's."""
        return int(np.sort(self.n)[self.n.size // 2])

    def cells(self) -> tuple[Array, Array, Array]:
        """The distinct pairs of n and c, and each group's place among them."""
        base = int(self.n.max()) + 1
        pairs, places = np.unique(self.n * base + self.c, return_inverse=True)
        return pairs // base, pairs % base, places


@dataclass(frozen=True)
class Analysis:
    """An answer: its `rows`, further `tables` by name, a few plain `sentences`, and how the input was `read`."""

    rows: list[dict[str, Any]]
    tables: dict[str, list[dict[str, Any]]]
    sentences: list[str]
    read: dict[str, Any]
