"""Do the verdicts mean what they were taken to mean?"""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from tailmiss._support.wording import option
from tailmiss.logs import names, values
from tailmiss.logs.audit.case import Case
from tailmiss.logs.count import is_set

_USUAL_SCORES = (-2.5, 1.5)
_FAILURE_FIELD = re.compile(r"(^|_)(err|errors?|exception|aborted|crashed|cancell?ed)(_|$)")
_OF_THE_SYSTEM = re.compile(
    r"\b(worker|abort|cancel|crash|connection|unavailable|preempt"
    r"|oom\b|out of memory|rate.?limit|api\b|50[0234]\b|429\b)",
    re.IGNORECASE,
)
_OF_THE_ANSWER = re.compile(
    r"assert|wrong|incorrect|mismatch|expected|syntax|[a-z]error\b|test|pars|time", re.IGNORECASE
)
_TALLY = re.compile(r"(^|_)(n|num|count)(_|$)")


def scale(case: Case) -> Iterator[str]:
    """Without a threshold from the user, scores that 0.5 may misjudge are refused."""
    frame, schema = case.frame, case.schema
    column = frame[schema.verdict]
    if schema.shape != "rollouts" or schema.threshold is not None or schema.correct_value or not column.levels.size:
        return
    low, high = column.levels[[0, -1]]
    if low < _USUAL_SCORES[0] or high > _USUAL_SCORES[1]:
        raise frame.error(
            f"{schema.verdict} runs from {low:g} to {high:g}, which is not a 0/1 scale: say what counts as correct "
            f"with {option('threshold')}, or give {option('count_key')} or {option('group_size')} if it is a count"
        )
    promises_verdicts = case.leaf(schema.verdict) in (*names.VERDICTS, names.LISTED) and schema.writer == "generic"
    if promises_verdicts and not schema.combine and ((column.levels > 0) & (column.levels < 1)).any():
        raise frame.error(
            f"{schema.verdict} holds fractions: give {option('group_size')} if they are pass rates, or "
            f"{option('threshold')} if they are the rewards of single rollouts"
        )
    if shaped := int(column.rows_per_code[np.isfinite(column.scores) & ~np.isin(column.scores, (0, 1, -1))].sum()):
        yield (
            f"{shaped:,} of the scores, which run from {low:g} to {high:g}, are not 0 or ±1; at least 0.5 counted as "
            f"correct, and {option('threshold')} changes that"
        )


def second_verdict(case: Case) -> Iterator[str]:
    frame, schema = case.frame, case.schema
    if case.options.reward_key or schema.shape != "rollouts" or schema.writer not in ("generic", "verifiers 0.1"):
        return
    for name in case.unused:
        column, leaf = frame[name], case.leaf(name)
        is_named = (
            names.may_hold_verdicts(leaf) and leaf not in names.HITS and not names.ABOUT_SOMETHING_ELSE.search(leaf)
        )
        is_binary = (
            not column.is_list and column.levels.size == 2 and column.levels[1] == 1 and column.levels[0] in (0, -1)
        )
        if is_named and is_binary and column.level == frame[schema.verdict].level:
            other = column.scores[column.codes]
            if differing := int((np.isfinite(other) & (case.n > 0) & ((other == 1) != (case.c > 0))).sum()):
                advice = f"choose with {option('reward_key', name)} or {option('reward_key', schema.verdict)}"
                yield f"{name} disagrees with {schema.verdict}, which was used, on {differing:,} rollouts; {advice}"


def count_beside_verdict(case: Case) -> Iterator[str]:
    """A row may be a whole prompt, whose verdict only says that some rollout was correct."""
    frame, schema = case.frame, case.schema
    if case.options.reward_key or schema.shape != "rollouts" or schema.in_lists:
        return
    for name in (name for name in case.unused if _TALLY.search(case.leaf(name)) and not frame[name].is_list):
        if frame[name].levels.size > 1 and not case.varies_in_groups(name):
            is_alone = case.groups[1] == frame.size
            says_any = np.array_equal(frame[name].scores[frame[name].codes] > 0, case.c > 0)
            if says_any if is_alone else case.leaf(name) in names.HITS:
                advice = f"pass {option('reward_key', name)} with {option('count_key')} or {option('group_size')}"
                yield (
                    f"{schema.verdict} was used, and {name} may be a prompt's count of correct rollouts; "
                    f"if so, {advice}"
                )


def _failure_rule(case: Case, name: str) -> str | None:
    """The value of `unscored` that picks the rows in which this field reports a failure of the system."""
    column = case.frame[name]
    texts = {str(values.label(value)) for value in column.objects.values() if not isinstance(value, values.Digest)}
    if _FAILURE_FIELD.search(case.leaf(name)) and column.count > 1:
        blames_answer = texts and all(_OF_THE_ANSWER.search(text) and not _OF_THE_SYSTEM.search(text) for text in texts)
        return None if blames_answer else name
    found = sorted(text for text in texts if _OF_THE_SYSTEM.search(text) or text.lower() == "error")
    return f"{name}={found[0]}" if found and column.count <= 16 and case.leaf(name) not in names.LABELS else None


def failed_rollouts(case: Case) -> Iterator[str]:
    for name in case.unused if case.schema.shape == "rollouts" and not case.schema.unscored else ():
        if (rule := _failure_rule(case, name)) is not None:
            failed = is_set(case.frame, rule) & (case.n > 0)
            if failed.any() and not case.c[failed].any() and case.c.any():
                yield (
                    f"{int(failed.sum()):,} rollouts with the field {name} "
                    f"({case.examples(name, failed)}) were counted as "
                    f"wrong; if they failed for reasons that are not the model's, pass {option('unscored', rule)}"
                )
