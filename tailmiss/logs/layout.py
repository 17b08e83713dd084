"""Decide which field plays which role in a file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from tailmiss.errors import InputError
from tailmiss.logs import names, values
from tailmiss.logs.documents import LISTED
from tailmiss.logs.fields import Fields, Key, listing, spell
from tailmiss.logs.formats import GENERIC, Format
from tailmiss.logs.options import Options
from tailmiss.logs.verdicts import NoVerdicts, find_verdicts

Shape = Literal["rollouts", "counts", "rates"]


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
    doubts: list[str]
    rivals: list[Key]
    """Unused fields of text that repeats as a prompt's name would."""

    def name(self, role: str) -> str:
        return spell(self.keys[role])


class _Finder:
    def __init__(self, fields: Fields, format: Format, options: Options) -> None:
        self.fields, self.format, self.options = fields, format, options
        self.doubts: list[str] = []

    def label(self, role: str, *tiers: tuple[str, ...], flag: str = "", given: str | None = None) -> Key | None:
        """With no flag, the first name that occurs wins; with one, two names of a tier are for the user to settle."""
        if given is not None:
            key = None if given.lower() == "none" and role != "id" else self.fields.flagged(flag, given)
            if key in self.fields.in_list:
                raise InputError(f"{self.fields.name}: {flag} {spell(key)} lies in a list that holds no verdicts")
            return key
        if role in self.format.keys:
            return self.fields.first_of(self.format.keys[role])
        for tier in tiers:
            found = [key for key in self.fields.named(tier) if self.fields.is_label(key)]
            if role in ("text", "answer"):
                found = [key for key in self.fields.named(tier) if key not in self.fields.in_list]
            if found:
                distinct = list({repr(self.fields.seen[key]): key for key in reversed(found)}.values())[::-1]
                return self.fields.only(distinct, f"be the {role}", flag) if flag else min(found, key=len)
        return None

    def check_id(self, chosen: Key, step: Key | None, is_rollout: bool) -> None:
        """A loose name such as `group`, `uid` or `idx` may be a topic, a rollout or a sample's number."""
        fields, at = self.fields, [step] if step else []
        plain, task = (next((key for key in fields.named([name]) if len(key) == 1), None) for name in ("id", "task"))
        rival = None
        if plain and plain != chosen and fields.is_label(plain):
            is_loose = len(chosen) > 1 or fields.leaves[chosen] in ("group", "uid")
            ours, theirs, both = (fields.distinct([*at, *keys]) for keys in ([chosen], [plain], [chosen, plain]))
            finer = ours < theirs == both and (theirs < len(fields.sample) or (is_loose and not is_rollout))
            rival = plain if finer or (is_loose and theirs < ours == len(fields.sample)) else None
        elif task and fields.is_label(task) and fields.leaves[chosen] in names.PLAIN_IDS and is_rollout:
            crossed = fields.repeats([*at, chosen]) and not fields.repeats([*at, chosen, task])
            rival = task if crossed else None
        if rival:
            raise fields.ambiguous([chosen, rival], "be the id", "--prompt-key")

    def _list_shape(self, value: Key, fractional: bool) -> Shape:
        fields, size = self.fields, self.options.group_size
        if fields.leaves[value] != LISTED or not size:
            return "rates" if fields.leaves[value] in names.RATES else "rollouts"
        lengths = [len(cell) for cell in fields.seen[value] if isinstance(cell, list)]
        if not fractional and 2 * lengths.count(size) >= len(lengths):
            return "rollouts"
        if not fractional:
            self.doubts.append(f"{fields.name}: the lists were read as pass rates; for verdicts, drop --group-size")
        return "rates"

    def _are_shares(self, value: Key, size: Key) -> bool:
        scores, sizes = self.fields.scores(value), self.fields.scores(size)
        pairs = zip(scores, sizes, strict=False)
        return len(scores) == len(sizes) and all(abs(share * n - round(share * n)) < 1e-6 for share, n in pairs)

    def shape(self, value: Key, size: Key | None, identity: list[Key]) -> tuple[Shape, bool]:
        fields, options = self.fields, self.options
        leaf, scores = fields.leaves[value], fields.scores(value)
        fractional = any(0 < score < 1 for score in scores) and all(0 <= score <= 1 for score in scores)
        numeric = not any(isinstance(cell, bool) or str(cell).lower() in values.WORDS for cell in fields.cells(value))
        once_each = not (identity and fields.repeats(identity))
        is_tally = size and leaf in names.HITS + names.RATES and options.reward_key is None
        if (options.threshold is not None and not is_tally) or not numeric or "value" in self.format.keys:
            return "rollouts", False
        if options.threshold is not None:
            self.doubts.append(f"{fields.name}: {spell(value)} is of several rollouts, so --threshold was not used")
        if fields.is_list(value):
            return self._list_shape(value, fractional), False
        if once_each and fractional and size and leaf in names.SCORES and self._are_shares(value, size):
            return "rates", False
        if leaf in names.HITS and (size or options.group_size or leaf != "c"):
            return "counts", False
        if leaf == "pass@1" and not fractional and not size and not options.group_size:
            return "rollouts", False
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


def _rivals(fields: Fields, used: dict[str, Key]) -> list[Key]:
    spare = [key for key in fields.seen if not (key[1:] or key in used.values() or fields.scores(key))]
    return [key for key in spare if fields.is_label(key) and 1 < fields.distinct([key]) <= len(fields.sample) / 2]


def find_layout(fields: Fields, format: Format, options: Options, step_in_path: bool) -> Layout:
    find = _Finder(fields, format, options)
    value, text = find_verdicts(fields, format, options), find.label("text", names.TEXTS)
    steps = (names.STEPS,) if step_in_path else (names.STEPS, ("epoch",), (names.SECTION,))
    keys = {
        "value": value,
        "text": text,
        "answer": find.label("answer", names.ANSWERS),
        "set": find.label("set", names.SETS),
        "step": find.label("step", *steps, flag="--step-key", given=options.step_key),
        "policy": find.label("policy", names.POLICIES),
        "aside": find.label("aside", names.ASIDES) if options.step_key is None else None,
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
        keys["group"] = keys["group"] if "group" in format.keys else None
    if keys["policy"] == keys["step"] or options.step_key == "none":
        keys["policy"] = None
    if keys["group"] == keys["id"]:
        keys["group"] = None
    if keys["step"] and not keys["group"] and not options.group_size and format is GENERIC:
        # A step can start again in each epoch, and a flag can name another field than the step.
        others = [key for key in fields.named((*names.STEPS, "epoch", names.SECTION)) if key != keys["step"]]
        keys["group"] = next((key for key in others if len(key) == 1 and fields.is_label(key)), None)
    identity = [key for role in ("step", "set", "id", "text") if (key := keys[role])] if keys["id"] or text else []
    shape, is_guess = find.shape(value, keys["size"], identity)
    if (chosen := keys["id"]) and options.prompt_key is None and not text and format is GENERIC:
        find.check_id(chosen, keys["step"], shape == "rollouts" and not fields.is_list(value))
        if (task := find.label("set", ("task",))) and fields.distinct([chosen, task]) > fields.distinct([chosen]):
            keys["set"] = keys["set"] or task
    if shape == "rollouts":
        keys["size"] = None
    elif keys["mode"]:
        raise InputError(f"{fields.name}: --mode-key needs single rollouts, and {spell(value)} holds {shape}")
    elif not (keys["size"] or options.group_size or keys["id"] or text or fields.is_list(value)):
        raise NoVerdicts(
            f"{fields.name}: {spell(value)} is a summary; per-rollout verdicts cannot be recovered from it"
        )
    elif not (keys["size"] or options.group_size):
        raise InputError(
            f"{fields.name}: {spell(value)} holds {shape}; say of how many with --group-size or --count-key"
        )
    elif not options.count_key and not options.group_size:
        find.label("size", names.SIZES, flag="--count-key")
    if shape == "rollouts" and not fields.is_list(value):
        keys["rollout"] = find.label("rollout", names.ROLLOUTS, flag="--rollout-key", given=options.rollout_key)
        keys["part"] = find.label("part", names.PARTS)
        keys["seed"] = find.label("seed", ("seed", "run", "run_id")) if keys["rollout"] else None
        unnumbered = not (keys["rollout"] or keys["part"] or options.rollout_key or options.group_size)
        keys["serial"] = find.label("serial", names.SERIALS) if unnumbered else None
    is_verdict = fields.leaves[value] in (*names.VERDICTS, LISTED) and "value" not in format.keys
    threshold = format.threshold if options.threshold is None else options.threshold
    used = {role: key for role, key in keys.items() if key}
    rivals = _rivals(fields, used) if format is GENERIC and options.prompt_key is None else []
    is_list, listed = fields.is_list(value), listing(fields.seen)
    return Layout(format.name, used, shape, is_list, is_verdict, is_guess, threshold, listed, find.doubts, rivals)
