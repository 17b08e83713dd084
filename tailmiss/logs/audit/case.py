"""What the audit looks at."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tailmiss.logs import names
from tailmiss.logs.frame import Frame, Key, first_rows
from tailmiss.logs.options import Options
from tailmiss.logs.schema import Names, Schema
from tailmiss.numeric.domain import Array, show

_ENOUGH_ROWS = 100_000


@dataclass(frozen=True)
class Case:
    """The counted rows, with each one's scored and correct rollouts."""

    frame: Frame
    schema: Schema
    options: Options
    n: Array
    c: Array

    @property
    def merged_by(self) -> Names:
        """Rows that agree in these are taken as samples of one policy on one prompt."""
        return (*self.schema.policy, *self.schema.prompt, *self.schema.group)

    @cached_property
    def groups(self) -> Key:
        return self.frame.key(*self.merged_by)

    @cached_property
    def unused(self) -> list[str]:
        used = replace(self.schema, shaped=None).fields
        return [name for name in sorted(self.frame.columns) if name not in used and not name.startswith("@")]

    @cached_property
    def first_of_group(self) -> Array:
        first: Array = first_rows(self.groups)[self.groups[0]]
        return first

    def varies_in_groups(self, name: str) -> bool:
        codes = self.frame[name].labels.codes
        return bool((codes != codes[self.first_of_group]).any())

    def leaf(self, name: str) -> str:
        return names.leaf(self.frame[name].path[-1])

    def examples(self, name: str, where: Array | None = None) -> str:
        column = self.frame[name]
        codes = np.unique(column.codes if where is None else column.codes[where])[:50].tolist()
        shown = sorted(show(column.value(code)) for code in codes)
        return ", ".join(shown[:3]) + ", ..." * (len(shown) > 3)

    @cached_property
    def sample(self) -> Case:
        """Of a large log, all rows of every so manieth prompt."""
        if self.frame.size < 2 * _ENOUGH_ROWS:
            return self
        codes = self.frame[self.schema.prompt[-1]].labels
        chosen = (np.arange(codes.count) % (self.frame.size // _ENOUGH_ROWS) == min(1, codes.count - 1))[codes.codes]
        rows = np.flatnonzero(chosen)
        return replace(self, frame=self.frame.take(rows), n=self.n[rows], c=self.c[rows]) if rows.size else self
