"""Rows that hold several prompts, or a prompt's rollouts in several columns, as rows of one prompt each."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from tailmiss.errors import InputError
from tailmiss.logs import names, values
from tailmiss.logs.documents import LISTED
from tailmiss.logs.fields import Fields, Key
from tailmiss.logs.formats import GENERIC
from tailmiss.logs.options import Options
from tailmiss.logs.table import Derived, Row, Table
from tailmiss.logs.verdicts import NoVerdicts, find_verdicts

Change = Callable[[Row], Iterable[Row]]
_NUMBERED = re.compile(r"(|sample|rollout|trial|attempt|run|seed|gen|generation|correct|is_correct|passed)_?\d+")
_PROMPTS = names.IDS + names.TEXTS
_LABELS = {*_PROMPTS, *names.STEPS, *names.SETS, *names.POLICIES, *names.ANSWERS, names.SECTION, "epoch"}


def _wide(fields: Fields) -> Change | None:
    """Columns such as sample_1, sample_2 and so on."""
    stems = defaultdict(list)
    for key, leaf in fields.leaves.items():
        if len(key) == 1 and (found := _NUMBERED.fullmatch(leaf)) and not fields.is_list(key):
            stems[found[1]].append(key)
    scored = [keys for keys in stems.values() if len(keys) > 1 and all(map(fields.scores, keys))]
    if len(scored) != 1:
        return None
    columns = [key[0] for key in scored[0]]
    return lambda row: [{k: v for k, v in row.items() if k not in columns} | {"rewards": list(map(row.get, columns))}]


def _keyed_lines(fields: Fields) -> Change | None:
    """A line `{id: [verdicts]}` for each prompt."""
    tops = [key for key in fields.seen if len(key) == 1]
    if len(tops) < 2 or not all(len(row) == 1 and isinstance(row[min(row)], list) for row in fields.sample):
        return None
    return lambda row: [{"id": key, LISTED: cell} for key, cell in row.items()]


def _outer(row: Row, options: Options) -> Row:
    """What a row says of all the rollouts in it. Its summaries of them are left behind."""
    wanted = _LABELS | {names.normal(flag.split(".")[0]) for flag in options.flagged}
    return {key: cell for key, cell in row.items() if names.leaf(key) in wanted}


def _nested(fields: Fields, value: Key, options: Options) -> Change | None:
    """A list of objects that name their own prompts or steps."""
    inner = {key: fields.leaves[key] for key in fields.in_list if key[:-1] == value[:1] or key[:-1] == value[:-1]}
    flags = [flag for flag in (options.prompt_key, options.step_key) if flag and flag.lower() != "none"]
    own = {*inner.values()} & {*names.SPECIFIC_IDS, *names.TEXTS, *names.STEPS}
    if not (own or any(fields.flagged("the key", flag) in fields.in_list for flag in flags)):
        # A plain id may number the rollouts. It does not if some of them share it, or nothing else names the prompt.
        ids = [key for key, leaf in inner.items() if leaf == "id"]
        lists = [list(map(values.label, cell)) for key in ids for cell in fields.column(key) if isinstance(cell, list)]
        is_named = len(fields.sample) > 1 and any(key not in fields.in_list for key in fields.named(_PROMPTS))
        shared = any(1 < len(set(labels)) < len(labels) for labels in lists)
        if not (shared or (ids and not is_named and len(fields.sample) == 1)):
            return None

    def change(row: Row) -> Iterator[Row]:
        outer, items = _outer(row, options), row.get(value[0])
        for item in items if isinstance(items, list) else [items]:
            own = item if isinstance(item, dict) else {}
            yield outer | own | {value[0]: own.get(value[0], item)}

    return change


def _parallel(fields: Fields, value: Key, options: Options) -> Change | None:
    """Lists side by side, of which one names each entry's prompt."""
    if any(map(fields.is_label, fields.named(_PROMPTS))) and options.prompt_key is None:
        return None
    lengths = [len(cell) if isinstance(cell, list) else None for cell in fields.column(value)]
    beside = [
        key
        for key in fields.seen
        if len(key) == 1 and [len(cell) if isinstance(cell, list) else None for cell in fields.column(key)] == lengths
    ]
    singular = {key[0]: fields.leaves[key].removesuffix("s") for key in beside}
    renamed = {key: name for key, name in singular.items() if name in _PROMPTS and key not in options.flagged}
    naming = [key for key in singular if key == options.prompt_key or (key in renamed and not options.prompt_key)]
    # A chat prompt is a list too, of messages.
    if not any(not isinstance(cell, dict) for key in naming for cell in fields.cells((key,))):
        return None

    def change(row: Row) -> Iterator[Row]:
        lists = {renamed.get(key, key): cell for key in singular if isinstance(cell := row.get(key), list)}
        if len(set(map(len, lists.values()))) > 1:
            raise values.BadValue(f"the lists {', '.join(lists)} differ in length")
        outer = {key: cell for key, cell in _outer(row, options).items() if key not in singular}
        return (outer | dict(zip(lists, cells, strict=True)) for cells in zip(*lists.values(), strict=True))

    return change


def _change(fields: Fields, options: Options) -> Change | None:
    if options.reward_key is None and (change := _keyed_lines(fields) or _wide(fields)):
        return change
    try:
        value = find_verdicts(fields, GENERIC, options)
    except NoVerdicts:
        return None
    if value in fields.in_list and fields.is_list(value[:1]):
        return _nested(fields, value, options)
    return _parallel(fields, value, options) if len(value) == 1 and fields.is_list(value) else None


def reshaped(table: Table, fields: Fields, options: Options) -> Table:
    """The table itself, unless its rows have one of these shapes."""
    if (change := _change(fields, options)) is None:
        return table

    def rows() -> Iterator[tuple[str, Row]]:
        for place, row in table.rows():
            try:
                yield from ((place, each) for each in change(row))
            except values.BadValue as problem:
                raise InputError(f"{fields.name}, {place}: {problem}") from None

    return Derived(table.kind, rows)
