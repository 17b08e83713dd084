"""The shapes that a whole JSON document, or a Python object, can have, as rows."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from tailmiss.errors import InputError
from tailmiss.logs import names
from tailmiss.logs.jsonl import TOO_DEEP
from tailmiss.logs.source import Source
from tailmiss.logs.table import Row

LISTED = "values"
"""The field that holds the list of `{id: [...]}`, whose entries may be verdicts or rates."""
_WRAPPERS = ("results", "rows", "data", "samples", "records", "rollouts", "items", "examples", "predictions", "outputs")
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
        raise source.error(f"not valid JSON: {error.msg}", error.lineno) from None
    except ValueError as error:
        raise source.error(str(error)) from None
    return values[0] if len(values) == 1 else values


def plain(value: Any) -> Any:
    """Data frames, arrays and tensors as dicts and lists."""
    if hasattr(value, "to_dicts") or hasattr(value, "to_pylist"):
        return value.to_dicts() if hasattr(value, "to_dicts") else value.to_pylist()
    if hasattr(value, "to_dict") and hasattr(value, "columns"):
        frame = value.reset_index() if any(value.index.names) else value
        return plain(frame.astype(object).where(frame.notna(), None).to_dict("records"))
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    return list(map(plain, value)) if isinstance(value, list | tuple) else value


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _by_column(columns: Mapping[str, Mapping[str, Any]]) -> list[Row]:
    labels = dict.fromkeys(label for column in columns.values() for label in column)
    has_id = any(names.normal(key) in names.IDS + names.TEXTS for key in columns)
    return [
        {k: column.get(label) for k, column in columns.items()} | ({} if has_id else {"id": label}) for label in labels
    ]


def _of_object(document: Row, flagged: Sequence[str]) -> list[Row]:
    known = names.KNOWN | {names.normal(flag.split(".")[0]) for flag in flagged}
    is_named = any(names.normal(key) in known for key in document)
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    objects = {key: value for key, value in document.items() if isinstance(value, dict) and value}
    steps = {key: value for key, value in document.items() if names.normal(key) in names.STEPS and key not in lists}
    tables = [key for key in lists if _is_rows(lists[key])]
    if {"columns", "data"} <= lists.keys() and all(isinstance(row, list) for row in lists["data"]):
        return [dict(zip(map(str, lists["columns"]), row, strict=False)) for row in lists["data"]]
    has_id = any(names.normal(key) in names.IDS + names.TEXTS and key not in lists | objects for key in document)
    if has_id:
        return [document]
    if len(tables) == 1 and (len(lists) < len(document) or names.normal(tables[0]) in _WRAPPERS):
        return [steps | row for row in lists[tables[0]]]
    if lists and len(lists) == len(document):
        if is_named and len(set(map(len, lists.values()))) == 1 and not tables:
            return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
        return [{"id": key, "rollouts" if tables else LISTED: value} for key, value in lists.items()]
    if objects:
        inner = {names.normal(key) for value in objects.values() for key in value}
        if len(objects) == len(document) and inner & known and not is_named:
            return [{**value, "prompt_id": key} for key, value in objects.items()]
        if len(objects) == 1 and not is_named:
            return [steps | row for row in _of_object(next(iter(objects.values())), flagged)]
        return [steps | row for row in _by_column(objects)]
    if not is_named and all(value in (0, 1, None) for value in document.values()):
        return [{"id": key, "correct": value} for key, value in document.items()]
    return [document]


def rows_of(document: Any, name: str, flagged: Sequence[str]) -> list[Row]:
    if isinstance(document, dict):
        return _of_object(document, flagged) if document else []
    if not isinstance(document, list):
        raise InputError(f"{name}: need rows, or an object of them, and not one value")
    if all(isinstance(item, list) for item in document):
        return [{"rollouts" if _is_rows(item) else "rewards": item} for item in document]
    for number, item in enumerate(document, 1):
        if not isinstance(item, dict):
            raise InputError(f"{name}, record {number}: need an object, or a list of one prompt's verdicts")
    return document
