"""Stream one file's rows into counts for each group."""

from __future__ import annotations

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tailmiss.errors import InputError
from tailmiss.logs import names, values
from tailmiss.logs.columns import Digests, digest, is_plain, labels
from tailmiss.logs.fields import dig
from tailmiss.logs.layout import Layout
from tailmiss.logs.options import Options
from tailmiss.logs.table import Batch, Table
from tailmiss.logs.values import BadValue
from tailmiss.numeric.domain import show

Step = int | float | str | None
_LABELS = {"id", "set", "group", "policy", "aside", "rollout", "seed", "part"}
_MEMO = 2**14
_VERL_UID = re.compile(r"(.*)_(\d+)_(\d{1,9})", re.DOTALL)


class Cell(NamedTuple):
    """What a group's rows share. `text` is a digest, and `group` tells a prompt's groups at one step apart."""

    step: Step
    id: str | None
    text: str | None
    group: str | int | None


@dataclass
class Tally:
    """One file's counts, and what was seen on the way."""

    name: str
    kind: str
    layout: Layout
    counts: dict[Cell, list[int]] = field(default_factory=dict)
    """Scored rollouts, and correct ones."""
    modes: dict[Cell, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    rows: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    levels: set[float] = field(default_factory=set)
    """Distinct scores: all if they are few, and always the least, the greatest and a fraction if there is one."""
    shaped: int = 0
    policies: set[tuple[Step, str | None]] = field(default_factory=set)
    asides: set[str | None] = field(default_factory=set)
    repeated: int = 0
    """Rows whose number among a prompt's rollouts was taken already."""
    warnings: list[str] = field(default_factory=list)
    fingerprint: str | None = None


class Counting:
    def __init__(self, tally: Tally, options: Options) -> None:
        self.tally, self.layout, self.options = tally, tally.layout, options
        self.keys, self.value_name = tally.layout.keys, tally.layout.name("value")
        self.threshold = 0.5 if self.layout.threshold is None else self.layout.threshold
        self.pieces: dict[Cell, dict[Any, tuple[float, float | None, Any]]] = defaultdict(dict)
        self.digests, self.plain = Digests(), Counter[tuple[Any, ...]]()
        self.taken: Counter[Cell] = Counter()
        self.serials: dict[tuple[Any, ...], int] = {}
        self.is_keyless = not self.keys.keys() & {"id", "text"}
        single = self.layout.shape == "rollouts" and not self.layout.is_list
        self.block = options.group_size if single and not self.keys.keys() & {"group", "piece", "rollout"} else None
        self.in_any_order = single and not self.block and not self.keys.keys() & {"piece", "rollout"}

    def read(self, table: Table, step: Step, watch_steps: bool) -> None:
        """`step` is that of rows without one. With `watch_steps`, a step field that the sample lacked is an error."""
        watched = list(names.STEPS[:2]) if watch_steps else []
        tops = list(dict.fromkeys([*(key[0] for key in self.keys.values()), *watched]))
        for batch in table.batches(tops):
            by_top = dict(zip(tops, batch.columns, strict=True))
            for name in watched:
                if (column := list(by_top[name])).count(None) < len(column):
                    place = batch.place(next(i for i, value in enumerate(column) if value is not None))
                    raise InputError(f"{self.tally.name}, {place}: {name} appears here, and earlier rows lack it")
            columns = {
                role: by_top[key[0]] if len(key) == 1 else [dig(value, key[1:]) for value in by_top[key[0]]]
                for role, key in self.keys.items()
            }
            self._batch(batch, columns, step)
        self._flush(0)
        for cell, rollouts in self.pieces.items():
            for _, score, mode in rollouts.values():
                self._rollout(cell, score, mode, 1)

    def _flush(self, beyond: int) -> None:
        if len(self.plain) > beyond:
            for row, times in self.plain.items():
                self._rollout(Cell(*row[:4]), None if row[4] is None else float(row[4]), None, times)
            self.plain.clear()

    def _serials(self, cells: Iterable[tuple[Any, ...]], serials: Sequence[str | None]) -> None:
        """A group's numbers so far are the bits of one integer."""
        for cell, serial in zip(cells, serials, strict=True):
            if serial and serial.isdecimal() and len(serial) < 5:
                taken, bit = self.serials.get(cell, 0), 1 << int(serial)
                self.tally.repeated += bool(taken & bit and taken != bit)
                self.serials[cell] = taken | bit

    def _batch(self, batch: Batch, columns: dict[str, Sequence[Any]], step: Step) -> None:
        size, first = len(columns["value"]), self.tally.rows
        self.tally.rows += size
        nothing: list[str | None] = [None] * size
        label = {role: labels(columns[role]) for role in columns.keys() & _LABELS}
        steps = labels(columns["step"], values.step) if "step" in columns else [step] * size
        self.tally.policies.update(zip(steps, label.get("policy", ()), strict=False))
        if len(self.tally.asides) < 3:
            self.tally.asides.update(label.get("aside", ()))
        ids, texts = label.get("id", nothing), nothing
        if "set" in label:
            ids = [name and f"{name}\t{part}" for part, name in zip(label["set"], ids, strict=True)]
        if "text" in columns:
            texts = self.digests.of(list(zip(columns["text"], columns.get("answer", nothing), strict=True)))
        if self.is_keyless:
            ids = [f"row {(first + place) // (self.block or 1) + 1}" for place in range(size)]
        cells = (steps, ids, texts, label.get("group", nothing))
        if "serial" in columns:
            self._serials(zip(*cells, strict=True), labels(columns["serial"]))
        needed = [ids if "id" in columns or self.is_keyless else texts, *([steps] if "step" in columns else [])]
        if (
            self.in_any_order
            and "mode" not in columns
            and is_plain(columns["value"])
            and all(None not in c for c in needed)
        ):
            # Nothing can be wrong with these rows, so they are counted without a Python step for each.
            self.plain.update(zip(*cells, columns["value"], strict=True))
            self._flush(_MEMO)
            return
        rest = [columns.get("mode", nothing), columns.get("size", nothing), columns.get("piece", nothing)]
        rest += [label.get(role, nothing) for role in ("rollout", "seed", "part")]
        rows = list(zip(*cells, columns["value"], *rest, strict=True))
        repeats: Any = zip(rows, itertools.repeat(1))
        if self.in_any_order and not {list, dict} & {*map(type, columns["value"]), *map(type, rest[0])}:
            repeats = Counter(rows).items()
        for row, times in repeats:
            try:
                self._row(times, Cell(*row[:4]), *row[4:])
            except BadValue as problem:
                raise InputError(f"{self.tally.name}, {batch.place(rows.index(row))}: {problem}") from None

    def _row(
        self, times: int, cell: Cell, value: Any, mode: Any, size: Any, piece: Any, rollout: Any, seed: Any, part: Any
    ) -> None:
        if cell.id is None and cell.text is None and value is None and piece is None:
            self.tally.left_out["rows with neither a prompt nor a verdict"] += times
            return
        if cell.id is None and ("id" in self.keys or (cell.text is None and "piece" not in self.keys)):
            raise BadValue(
                f"{self.layout.name('id' if 'id' in self.keys else 'text')} is empty, so the prompt is unknown"
            )
        if cell.step is None and "step" in self.keys:
            raise BadValue(f"{self.layout.name('step')} is empty, so the step is unknown")
        if self.layout.shape != "rollouts":
            for visit, each in enumerate(value) if isinstance(value, list) else [(cell.group, value)]:
                self._counts(cell._replace(group=visit), each, size)
        elif isinstance(value, list):
            modes = mode if "mode" in self.keys else [None] * len(value)
            if not isinstance(modes, list) or len(modes) != len(value):
                raise BadValue(f"{self.layout.name('mode')} needs one entry for each of the {len(value)} verdicts")
            if not value:
                self.tally.left_out["prompts with an empty list"] += 1
            for each, own in zip(value, modes, strict=True):
                self._rollout(cell, self._score(each, own), own, 1)
        elif "piece" in self.keys:
            if not (found := _VERL_UID.fullmatch(str(piece))):
                raise BadValue(f"uid = {show(piece)} is not of the form <prompt>_<rollout>_<output>")
            self._piece(Cell(*cell[:3], found[1]), found[2], int(found[3]), self._score(value, mode), mode)
        elif rollout is not None:
            order = values.score(part, "the turn") or 0.0
            self._piece(cell, (rollout, seed), order, self._score(value, mode), mode)
        else:
            if self.block and not self.is_keyless:
                self.taken[cell] += 1
                cell = cell._replace(group=(self.taken[cell] - 1) // self.block)
            self._rollout(cell, self._score(value, mode), mode, times)

    def _score(self, value: Any, mode: Any) -> float | None:
        score = float(value) if value in (0, 1) else values.score(value, self.value_name)
        if "mode" in self.keys and score is not None and score >= self.threshold and values.label(mode) is None:
            raise BadValue(f"the rollout is correct, and its {self.layout.name('mode')} is empty")
        return score

    def _piece(self, cell: Cell, rollout: Any, order: float, score: float | None, mode: Any) -> None:
        """Of a rollout's rows the last part counts; where parts are not numbered, the one that has a score."""
        known = self.pieces[cell]
        if (before := known.get(rollout)) is not None:
            self.tally.left_out["rows that repeat or continue a rollout"] += 1
            if before[0] == order and None not in (before[1], score) and before[1] != score:
                raise BadValue(
                    "an earlier row of this rollout has another score; if every row is a rollout, pass "
                    "--rollout-key none"
                )
            if before[0] > order or (before[0] == order and score is None):
                return
        known[rollout] = (order, score, mode)

    def _rollout(self, cell: Cell, score: float | None, mode: Any, times: int) -> None:
        tally = self.tally
        if score is None:
            tally.left_out["unscored rollouts"] += times
            return
        counts = tally.counts.setdefault(cell, [0, 0])
        counts[0] += times
        if score >= self.threshold:
            counts[1] += times
            if mode is not None:
                tally.modes[cell][digest(mode if isinstance(mode, str) else str(values.label(mode)))] += times
        if score not in (0.0, 1.0, -1.0):
            tally.shaped += times
        tally.levels.add(score)
        if len(tally.levels) > 64:
            fractions = [level for level in tally.levels if 0 < level < 1][:1]
            tally.levels = {*sorted(tally.levels)[:4], max(tally.levels), *fractions}

    def _counts(self, cell: Cell, value: Any, size: Any) -> None:
        n = values.count(size, self.layout.name("size")) if "size" in self.keys else self.options.group_size
        hits = (values.count if self.layout.shape == "counts" else values.score)(value, self.value_name)
        if hits is None or not (n or hits):
            self.tally.left_out["groups without a result"] += 1
            return
        if self.layout.shape == "rates" and n:
            # A rate may have been rounded to two places, but must still name one count.
            if abs(hits * n - round(hits * n)) > min(0.00501 * n, 0.25):
                raise BadValue(f"{self.value_name} = {show(value)} is not a share of {n} rollouts")
            hits = round(hits * n)
        if n is None or not 0 <= hits <= n:
            raise BadValue(f"{self.value_name} = {show(value)} does not fit a group of {n} rollouts")
        if cell in self.tally.counts:
            if self.layout.is_guess:
                raise BadValue(
                    f"{self.value_name} could be one verdict or a count out of {self.layout.name('size')}: "
                    "pass --threshold 0.5 for the first, or --count-key for the second"
                )
            self.taken[cell] += 1
            cell = cell._replace(group=f"{cell.group} again {self.taken[cell]}")
        self.tally.counts[cell] = [n, int(hits)]
