"""Decide which field plays which role in a file."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from tailmiss.errors import InputError
from tailmiss.logs import names, values
from tailmiss.logs.documents import LISTED
from tailmiss.logs.fields import Fields, Key, dig, listing, spell
from tailmiss.logs.formats import Format
from tailmiss.logs.options import Options

Shape = Literal["rollouts", "counts", "rates"]
_VERDICT_WORD = re.compile(r"(^|_)(correct|acc|accuracy|reward|score|passed|verdict|success)($|_)")
_NOT_A_REWARD = ("step", "prompt", "completion", "advantage", "position")


class NoVerdicts(InputError):
    """A file has no field that could hold verdicts."""


@dataclass
class Layout:
    """`keys` has the field for each role that is used. `rollouts` rows hold one score, or a prompt's list of them."""

    format: str
    keys: dict[str, Key]
    shape: Shape
    is_list: bool
    is_verdict: bool
    """Whether the field's name promises 0 or 1, so that a fraction in it may be a rate."""
    is_guess: bool
    """Whether the counts could also be single verdicts."""
    threshold: float | None
    """The user's, or the format's own."""
    fields: str
    """All fields, for messages."""

    def name(self, role: str) -> str:
        return spell(self.keys[role])


class _Finder:
    def __init__(self, fields: Fields, format: Format, options: Options) -> None:
        self.fields, self.format, self.options = fields, format, options

    def declared(self, role: str) -> Key | None:
        keys = (tuple(name.split(".")) for name in self.format.keys[role])
        return next((key for key in keys if any(value is not None for value in self.fields.seen.get(key, ()))), None)

    def label(self, role: str, *tiers: tuple[str, ...], flag: str = "", given: str | None = None) -> Key | None:
        """With no flag, the first name that occurs wins; with one, two names of a tier are for the user to settle."""
        if given is not None:
            return None if given.lower() == "none" and role != "id" else self.fields.flagged(flag, given)
        if role in self.format.keys:
            return self.declared(role)
        for tier in tiers:
            found = [key for key in self.fields.named(tier) if self.fields.is_label(key)]
            if role in ("text", "answer"):
                found = [key for key in self.fields.named(tier) if key not in self.fields.in_list]
            if found:
                distinct = list({repr(self.fields.seen[key]): key for key in reversed(found)}.values())[::-1]
                return self.fields.only(distinct, f"be the {role}", flag) if flag else min(found, key=len)
        return None

    def value(self) -> Key:
        fields, declared = self.fields, self.format.keys.get("value", ("",))
        if self.options.reward_key is not None:
            return fields.flagged("--reward-key", self.options.reward_key)
        others = names.IDS + names.STEPS + names.ROLLOUTS + _NOT_A_REWARD
        usable = [key for key in fields.seen if fields.leaves[key] not in others and fields.scores(key)]
        if declared[0].endswith("*"):
            tiers = [[key for key in usable if spell(key).startswith(declared[0][:-1])]]
        elif declared[0]:
            tiers = [[key] if (key := self.declared("value")) else []]
        else:
            ranked = (names.VERDICTS, names.HITS, names.SCORES, names.RATES, names.OUTCOMES)
            tiers = [[key for key in fields.named(tier) if key in usable] for tier in ranked]
            if tiers[0] and tiers[1] and any(0 < score < 1 for score in fields.scores(tiers[0][0])):
                tiers[0] = []  # A count beside its own rate.
            tiers.append([key for key in usable if _VERDICT_WORD.search(fields.leaves[key])])
            tiers.append(
                [k for k in usable if "scored" in fields.leaves[k] and set(map(type, fields.cells(k))) == {bool}]
            )
        for tier in tiers:
            # A prompt's list of verdicts outranks a summary of it.
            if found := fields.only(
                [key for key in tier if fields.is_list(key)] or tier, "hold the verdict", "--reward-key"
            ):
                return found
        if named := fields.named(names.VERDICTS + names.SCORES):
            return named[0]  # Reading it names the first line that is wrong.
        raise NoVerdicts(
            f"{fields.name}: no field holds per-rollout verdicts or rewards by its name, and they cannot be recovered "
            f"from means or from text; name one with --reward-key (numeric fields: {listing(usable)})"
        )

    def shape(self, value: Key, size: Key | None, identity: list[Key]) -> tuple[Shape, bool]:
        fields, options = self.fields, self.options
        leaf, scores = fields.leaves[value], fields.scores(value)
        fractional = any(0 < score < 1 for score in scores) and all(0 <= score <= 1 for score in scores)
        numeric = not any(isinstance(cell, bool) or str(cell).lower() in values.WORDS for cell in fields.cells(value))
        labels = [tuple(values.label(dig(row, key)) for key in identity) for row in fields.sample]
        once_each = len(set(labels)) == len(labels) or not identity
        if options.threshold is not None or not numeric or "value" in self.format.keys:
            return "rollouts", False
        if fields.is_list(value):
            verdicts = not fractional and {len(v) for v in fields.seen[value] if isinstance(v, list)} <= {
                options.group_size
            }
            is_rates = leaf in names.RATES or (leaf == LISTED and options.group_size and not verdicts)
            return "rates" if is_rates else "rollouts", False
        if leaf in names.HITS and (size or options.group_size or leaf != "c"):
            return "counts", False
        if leaf in names.RATES or (fractional and options.count_key):
            return "rates", False
        if options.count_key or (size and leaf not in names.SCORES and max(scores, default=0) > 1):
            return "counts", False
        if once_each and leaf not in names.SCORES and (size or (options.group_size and identity)):
            if fractional:
                return "rates", False
            if size or max(scores, default=0) > 1:
                return "counts", max(scores, default=0) <= 1
        return "rollouts", False


def find_layout(fields: Fields, format: Format, options: Options) -> Layout:
    find = _Finder(fields, format, options)
    value, text = find.value(), find.label("text", names.TEXTS)
    keys = {
        "value": value,
        "text": text,
        "answer": find.label("answer", names.ANSWERS),
        "set": find.label("set", names.SETS),
        "step": find.label("step", names.STEPS, ("epoch",), flag="--step-key", given=options.step_key),
        "policy": find.label("policy", names.POLICIES),
        "group": find.label("group", names.GROUP_IDS[:3]),
        "piece": find.label("piece"),
        "mode": fields.flagged("--mode-key", options.mode_key) if options.mode_key else None,
        "size": find.label("size", names.SIZES, flag="--count-key" * bool(options.count_key), given=options.count_key),
    }
    tiers = (names.SPECIFIC_IDS, names.GROUP_IDS, ("id",), ("idx", "index"))
    keys["id"] = find.label("id", *tiers, flag="--prompt-key", given=options.prompt_key)
    if keys["id"] and keys["id"] in (text, keys["piece"]):
        keys["id"] = None
    if options.prompt_key is not None:
        keys["set"] = None
        keys["group"] = keys["group"] if "group" in format.keys else None
    if keys["policy"] == keys["step"] or options.step_key == "none":
        keys["policy"] = None
    if keys["group"] == keys["id"]:
        keys["group"] = None
    identity = [key for role in ("step", "set", "id", "text") if (key := keys[role])] if keys["id"] or text else []
    shape, is_guess = find.shape(value, keys["size"], identity)
    if shape == "rollouts":
        keys["size"] = None
    elif keys["mode"]:
        raise InputError(f"{fields.name}: --mode-key needs single rollouts, and {spell(value)} holds {shape}")
    elif not (keys["size"] or options.group_size):
        raise InputError(
            f"{fields.name}: {spell(value)} holds {shape}; say of how many with --group-size or --count-key"
        )
    elif not options.count_key and not options.group_size:
        find.label("size", names.SIZES, flag="--count-key")
    if shape == "rollouts" and not fields.is_list(value):
        keys["rollout"] = find.label("rollout", names.ROLLOUTS, flag="--rollout-key", given=options.rollout_key)
        keys["part"] = find.label("part", names.PARTS)
        keys["seed"] = find.label("seed", ("seed",)) if keys["rollout"] else None
    is_verdict = fields.leaves[value] in (*names.VERDICTS, LISTED) and "value" not in format.keys
    threshold = format.threshold if options.threshold is None else options.threshold
    used = {role: key for role, key in keys.items() if key}
    return Layout(
        format.name, used, shape, fields.is_list(value), is_verdict, is_guess, threshold, listing(fields.seen)
    )
