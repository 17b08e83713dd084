"""The shapes that a whole JSON document, or a Python object, can have, as rows."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from tailmiss.errors import InputError
from tailmiss.logs import names
from tailmiss.logs.jsonl import TOO_DEEP, problem_of
from tailmiss.logs.options import Options
from tailmiss.logs.source import Source
from tailmiss.logs.table import Row

LISTED = "values"
"""The field that holds the list of `{id: [...]}`, whose entries may be verdicts or rates."""
_WRAPPERS = ("results", "rows", "data", "samples", "records", "rollouts", "items", "examples", "predictions", "outputs")
_ABOUT = re.compile(r"reward|score|correct|acc|pass|len|trunc|format")
_SPACE = re.compile(r"\s*")


def _unique(pairs: list[tuple[str, Any]]) -> Row:
    if len(row := dict(pairs)) < len(pairs):
        seen: set[str] = set()
        twice = next(key for key, _ in pairs if key in seen or seen.add(key))  # type: ignore[func-returns-value]
        raise ValueError(f"the key {twice!r} occurs twice in one object, and one of its values would be lost")
    return row


def load(source: Source) -> Any:
    """The document; several in a row make a list."""
    text, decoder, values, at = source.text().lstrip("\ufeff"), json.JSONDecoder(object_pairs_hook=_unique), [], 0
    try:
        while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            value, at = decoder.raw_decode(text, at)
            values.append(value)
    except RecursionError:
        raise source.error(TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise source.error(f"not valid JSON: {problem_of(error)}", error.lineno) from None
    except ValueError as error:
        raise source.error(str(error)) from None
    return values[0] if len(values) == 1 else values


def plain(value: Any) -> Any:
    """Data frames, arrays and tensors as dicts and lists."""
    if hasattr(value, "to_dicts") or hasattr(value, "to_pylist"):
        return value.to_dicts() if hasattr(value, "to_dicts") else value.to_pylist()
    if hasattr(value, "to_frame") and hasattr(value, "index"):  # A series, whose index names the prompts.
        name = value.name if isinstance(value.name, str) else "rewards"
        return plain(
            (value if any(value.index.names) or value.index.nlevels > 1 else value.rename_axis("id")).to_frame(name)
        )
    if hasattr(value, "to_dict") and hasattr(value, "columns"):
        named = [name for name in value.index.names if name is not None and name not in value.columns]
        frame = value.reset_index(named) if named else value
        return plain(frame.astype(object).where(frame.notna(), None).to_dict("records"))
    if isinstance(value, Mapping):
        try:
            return _unique([(str(key), plain(item)) for key, item in value.items()])
        except ValueError as error:
            raise InputError(f"the data: {error}") from None
    if columns := getattr(getattr(value, "dtype", None), "names", None):
        return [dict(zip(columns, plain(record), strict=True)) for record in value.reshape(-1).tolist()]
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    return list(map(plain, value)) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else value


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _by_column(columns: Mapping[str, Mapping[str, Any]]) -> list[Row]:
    labels = dict.fromkeys(label for column in columns.values() for label in column)
    has_id = any(names.normal(key) in names.IDS + names.TEXTS for key in columns)
    return [
        {k: column.get(label) for k, column in columns.items()} | ({} if has_id else {"id": label}) for label in labels
    ]


def _is_results(value: Row) -> bool:
    """Whether an object is `{id: [verdicts]}`."""
    lists = [cell for cell in value.values() if isinstance(cell, list)]
    items = (item for cell in lists[:20] for item in cell)
    return len(lists) == len(value) and all(
        isinstance(item, int | float | None) and abs(item or 0) <= 1 for item in items
    )


def _names(keys: Iterable[str], options: Options) -> set[str]:
    """The keys that name a field and not a prompt. `n` and `c` do so only together."""
    found = set(map(names.normal, keys))
    known = names.KNOWN if {"n", "c"} <= found else names.KNOWN - {"n", "c"}
    return found & (known | {names.normal(flag.split(".")[0]) for flag in options.flagged})


def _names_prompts(rows: list[Row]) -> bool:
    """Whether the rows are of several prompts. Plain ids that all differ may number one prompt's rollouts."""
    for key in rows[0]:
        name, count = names.normal(key), len({repr(row.get(key)) for row in rows})
        if count > 1 and (name in names.SPECIFIC_IDS + names.TEXTS or (name == "id" and count < len(rows))):
            return True
    return False


def _of_object(document: Row, options: Options) -> list[Row]:
    is_named = bool(_names(document, options))
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    objects = {key: value for key, value in document.items() if isinstance(value, dict) and value}
    steps = {key: value for key, value in document.items() if names.normal(key) in names.STEPS and key not in lists}
    tables = [key for key in lists if _is_rows(lists[key])]
    if {"columns", "data"} <= lists.keys() and all(isinstance(row, list) for row in lists["data"]):
        return [dict(zip(map(str, lists["columns"]), row, strict=False)) for row in lists["data"]]
    has_id = any(names.normal(key) in names.IDS + names.TEXTS and key not in lists | objects for key in document)
    if has_id:
        return [document]
    if len(tables) == 1 and (len(lists) < len(document) or names.normal(tables[0]) in _WRAPPERS + names.ROLLOUT_LISTS):
        return [steps | row for row in lists[tables[0]]]
    if lists and len(lists) == len(document):
        if is_named and len(set(map(len, lists.values()))) == 1 and not tables:
            return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
        if not tables:
            return [{"id": key, LISTED: value} for key, value in lists.items()]
        if any(_names_prompts(lists[key]) for key in tables):
            sections = {key: {names.SECTION: key} if len(lists) > 1 else {} for key in lists}
            return [{**sections[key], "rollouts": value} for key, value in lists.items()]
        return [{"id": key, "rollouts": value} for key, value in lists.items()]
    if objects:
        inner = {key for value in objects.values() for key in value}
        results = [key for key, value in objects.items() if _is_results(value) and not _names(value, options)]
        if len(results) == 1 and not is_named and names.normal(results[0]) in _WRAPPERS:
            objects = {results[0]: objects[results[0]]}
        elif len(objects) == len(document) and _names(inner, options) and not is_named:
            return [{**value, "prompt_id": key} for key, value in objects.items()]
        if len(objects) == 1 and not is_named:
            return [steps | row for row in _of_object(next(iter(objects.values())), options)]
        if len(results) == len(objects) and not is_named and not any(_ABOUT.search(key.lower()) for key in results):
            return [{names.SECTION: key, **row} for key in results for row in _of_object(objects[key], options)]
        return [steps | row for row in _by_column(objects)]
    of_groups = options.group_size and not any("@" in key for key in document)
    if not is_named and all(v in (0, 1, None) or (of_groups and isinstance(v, int | float)) for v in document.values()):
        return [{"id": key, "correct": value} for key, value in document.items()]
    return [document]


def rows_of(document: Any, name: str, options: Options) -> list[Row]:
    if isinstance(document, dict):
        return _of_object(document, options) if document else []
    if not isinstance(document, list):
        raise InputError(f"{name}: need rows, or an object of them, and not one value")
    if all(isinstance(item, list) for item in document):
        return [{"rollouts" if _is_rows(item) else "rewards": item} for item in document]
    if options.group_size and not any(isinstance(item, dict | list) for item in document):
        return [{"reward": item} for item in document]
    for number, item in enumerate(document, 1):
        if not isinstance(item, dict):
            raise InputError(
                f"{name}, record {number}: need an object, a list of one prompt's verdicts, or --group-size"
            )
    return document
