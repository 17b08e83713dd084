"""Decide which field holds the verdicts, among summaries of them, reward components and side fields."""

from __future__ import annotations

import re
from contextlib import suppress

from tailmiss.errors import InputError
from tailmiss.logs import names, values
from tailmiss.logs.fields import Fields, Key, dig, listing, spell
from tailmiss.logs.formats import Format
from tailmiss.logs.options import Options

_VERDICT_WORD = re.compile(r"(^|_)(correct|acc|accuracy|reward|score|passed|verdict|success)($|_)|^pass@1$")
_ABOUT_SOMETHING_ELSE = re.compile(
    r"^correct_(answer|option|choice|letter|label|index|idx|solution|output)"
    r"|(^|_)(format|length|len|penalty|tag|kl|tool|api|parse|std|max|min)($|_)"
)
_NOT_A_REWARD = (*names.IDS, *names.STEPS, *names.ROLLOUTS, "prompt", "completion", "advantage", "position")
_CHOICE = ("hold the verdict", "--reward-key")
_PASS_OR_FAIL = re.compile(r"pass|fail|(in)?correct|wrong|time", re.IGNORECASE)


class NoVerdicts(InputError):
    """A file has no field that could hold verdicts."""


def _first(fields: Fields, tiers: list[list[Key]]) -> Key | None:
    return next((fields.only(tier, *_CHOICE) for tier in tiers if tier), None)


def _summarises(fields: Fields, single: Key, several: Key) -> bool:
    """Whether `single` is, in every sampled row, the mean of a list or a count, or says that one was correct."""
    pairs, sizes = [], fields.named(names.SIZES)
    for row in fields.sample:
        with suppress(values.BadValue):
            cell, own = dig(row, several), values.score(dig(row, single), "")
            scores = [values.score(each, "") or 0 for each in (cell if isinstance(cell, list) else [cell])]
            size = len(cell) if isinstance(cell, list) else values.score(dig(row, sizes[0]), "") if sizes else None
            if own is not None and scores:
                pairs.append((own, sum(scores) / size if size else -1, max(scores) >= 0.5))
    return all(abs(own - mean) < 0.006 for own, mean, _ in pairs) or all(own == some for own, _, some in pairs)


def _single_or_several(fields: Fields, single: Key, several: Key) -> Key:
    """A list or a count may be a prompt's rollouts, or one rollout's tests, tool calls or reward components."""
    if several in fields.in_list and not {*map(names.normal, several[:-1])} & {*names.ROLLOUT_LISTS}:
        return single
    identity = [key for key in fields.named(names.IDS[:-2] + names.TEXTS + names.STEPS) if key not in fields.in_list]
    prompts = [key for key in identity if fields.leaves[key] not in ("id", "uid")]
    is_summary = _summarises(fields, single, several)
    if any(fields.repeats(keys) for keys in (identity, prompts) if {fields.leaves[k] for k in keys} - {*names.STEPS}):
        if not is_summary:
            return single
    elif is_summary or any(0 < score < 1 for score in fields.scores(single)):
        return several
    raise fields.ambiguous([single, several], *_CHOICE)


def _by_name(fields: Fields, usable: list[Key]) -> Key | None:
    ranked = (names.VERDICTS, names.HITS, names.SCORES, names.RATES, names.OUTCOMES)
    tiers = [[key for key in fields.named(tier) if key in usable] for tier in ranked]
    if not any(tiers):
        return None
    counts = tiers[1] + [key for key in tiers[0] if max(fields.scores(key)) > 1 and fields.named(names.SIZES)]
    many = {*counts, *(key for tier in tiers for key in tier if fields.is_list(key))}
    singles = [[key for key in tier if key not in many] for tier in tiers]
    lists = [[key for key in tier if key in many and fields.is_list(key)] for tier in tiers]
    if not any(singles):
        return _first(fields, [*lists, tiers[1], counts])
    if many:
        best = next(tier for tier in [*lists, tiers[1], counts] if tier)
        single, several = min(next(filter(None, singles)), key=len), min(best, key=len)
        if fields.leaves[single] in names.RATES or _single_or_several(fields, single, several) == several:
            return _first(fields, [best])
    verdict = _first(fields, singles)
    if verdict in singles[0] and singles[2] and fields.leaves[verdict] not in ("acc", "is_correct"):
        # `success` is as often an API's status, and a field that is always "yes" may be the expected answer.
        reward = min(singles[2], key=len)
        said, earned = fields.scores(verdict), fields.scores(reward)
        doubtful = "success" in fields.leaves[verdict] or set(said) == {1}
        if doubtful and set(earned) <= {-1, 0, 1} and sum(said) > earned.count(1) and len(said) == len(earned):
            raise fields.ambiguous([verdict, reward], *_CHOICE)
    return verdict


def find_verdicts(fields: Fields, format: Format, options: Options) -> Key:
    if options.reward_key is not None:
        return fields.flagged("--reward-key", options.reward_key)
    declared = format.keys.get("value", ("",))
    usable = [key for key in fields.seen if fields.leaves[key] not in _NOT_A_REWARD and fields.scores(key)]
    if declared[0].endswith("*"):
        found = _first(fields, [[key for key in usable if spell(key).startswith(declared[0][:-1])]])
    elif declared[0]:
        found = fields.first_of(declared)
    elif not (found := _by_name(fields, usable)):
        leaves = {key: fields.leaves[key] for key in usable if not _ABOUT_SOMETHING_ELSE.search(fields.leaves[key])}
        alike = [key for key, leaf in leaves.items() if _VERDICT_WORD.search(leaf)]
        scored = [key for key, leaf in leaves.items() if "scored" in leaf and {*map(type, fields.cells(key))} == {bool}]
        status = [
            key
            for key in fields.named(["status"])
            if key in leaves and all(_PASS_OR_FAIL.match(str(cell)) for cell in fields.cells(key) if cell is not None)
        ]
        found = _first(fields, [list(filter(fields.is_list, alike)), alike, scored, status])
    # Reading a field that has the name and not the values points to the first line that is wrong.
    if found := found or next(iter(fields.named(names.VERDICTS + names.SCORES)), None):
        return found
    raise NoVerdicts(
        f"{fields.name}: no field holds per-rollout verdicts or rewards by its name, and they cannot be recovered "
        f"from means or from text; name one with --reward-key (numeric fields: {listing(usable)})"
    )
