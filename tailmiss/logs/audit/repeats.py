"""Do rollouts appear twice, or does one rollout pass for several?"""

from __future__ import annotations

import filecmp
import re
from collections.abc import Iterator

import numpy as np

from tailmiss._support.wording import option
from tailmiss.logs import names
from tailmiss.logs.audit.case import Case
from tailmiss.logs.files.source import Source
from tailmiss.logs.frame import FILE
from tailmiss.logs.schema import ENTRY, ROW

_IDENTIFIER = re.compile(r"(^|_)(id|uu?id|idx|index)$")
_MIXED_GROUPS = 3
_SEED_LIKE = re.compile(r"(^|_)(seed|run|rank|worker|shard|chunk|batch)(_|$)")


def copied_files(case: Case) -> Iterator[str]:
    by_size: dict[int, Source] = {}
    for source in case.frame.sources if len(case.frame.sources) > 1 else ():
        first = by_size.setdefault(source.path.stat().st_size, source)
        if first is not source and filecmp.cmp(first.path, source.path, shallow=False) and case.schema.writer != "TRL":
            yield f"{source.name} has the same bytes as {first.name}; both were counted, so remove one if it is a copy"


def _shows_copies(case: Case, name: str, *scope: str) -> bool:
    """Whether a field tells a group's rollouts apart, except for rows that are the same throughout.

    Equal answers can occur by chance. So it has to be an id, or else every row has to be there equally often.
    """
    frame, group = case.frame, [*scope, *case.merged_by]
    times = np.bincount(frame.key(*group, name)[0])
    verdicts = frame.distinct(*group, case.schema.verdict)
    is_id = bool(_IDENTIFIER.search(case.leaf(name))) and frame.determines([name], *group) and np.median(times) <= 2
    is_regular = verdicts - frame.distinct(*group) >= _MIXED_GROUPS and np.gcd.reduce(times) > 1
    if times.size <= verdicts or not frame[name].codes.all() or not (is_id or is_regular):
        return False
    return frame.determines([*group, name], case.schema.verdict, *case.unused)


def repeated_rows(whole: Case) -> Iterator[str]:
    case, schema = whole.sample, whole.schema
    if schema.shape != "rollouts" or schema.rollout or schema.group_size or case.options.rollout_key or schema.in_lists:
        return
    for name in filter(case.varies_in_groups, case.unused):
        is_serial = case.leaf(name) in names.SERIALS
        extra = case.frame.size - case.frame.distinct(FILE, *case.merged_by, name)
        if case.leaf(name) in names.TURNS:
            yield f"each row was taken as a rollout, though rows have a {name}: see {option('rollout_key')}"
            return
        if extra and (is_serial or _shows_copies(case, name, FILE)):
            yield (
                f"rows repeat a prompt's {name} and were counted; if they are copies, pass "
                f"{option('rollout_key', name)}"
            )
            return


def repeated_files(whole: Case) -> Iterator[str]:
    case = whole.sample
    if len(case.frame.sources) > 1 and case.schema.shape == "rollouts" and not case.schema.in_lists:
        in_several = (name for name in case.unused if not case.frame.determines([*case.merged_by, name], FILE))
        if name := next((name for name in in_several if _shows_copies(case, name)), None):
            yield f"by their {name}, several files hold the same rollouts; all were counted, so remove the copies"


def resumed_run(case: Case) -> Iterator[str]:
    """Steps that come up again later in a file, with a multiple of the usual group size."""
    if not case.schema.step or case.schema.group_size or case.schema.shape != "rollouts" or case.schema.rollout:
        return
    steps, count = case.frame.key(FILE, *case.schema.policy)
    starts = np.flatnonzero(np.append(True, steps[1:] != steps[:-1]))
    runs = np.bincount(steps[starts], minlength=count)
    if not count < starts.size <= 3 * count or runs.min() > 1:
        return
    sizes = np.bincount(case.groups[0])[case.groups[0]]
    usual, is_again = int(np.median(sizes[runs[steps] == 1])), runs[steps] > 1
    if np.mean((sizes[is_again] > usual) & (sizes[is_again] <= usual * runs[steps][is_again])) > 0.25:
        yield (
            f"{case.schema.step[-1]} {case.examples(case.schema.step[-1], is_again)} was logged "
            "again, as after a run is "
            f"resumed, and both passes were merged; {option('group_size', usual)} keeps them apart"
        )


def steps_that_are_turns(whole: Case) -> Iterator[str]:
    """An episode that is rewarded only in its last step."""
    case, frame, schema = whole.sample, whole.sample.frame, whole.schema
    if len(schema.step) != 1 or case.options.step_key or schema.step[0].startswith("@") or schema.shape != "rollouts":
        return
    episodes = [name for name in frame.columns if case.leaf(name) in names.ROLLOUTS + names.SERIALS]
    step = np.nan_to_num(frame[schema.step[0]].scores[frame[schema.step[0]].codes], posinf=0)
    for name in episodes:
        episode, count = frame.key(*schema.by, *schema.seed, *schema.prompt, name)
        last = np.full(count, -np.inf)
        np.maximum.at(last, episode, step)
        is_early = step < last[episode]
        if case.c.sum() >= 3 and is_early.mean() > 1 / 3 and not case.c[is_early].any():
            advice = " ".join(
                option(*pair) for pair in (("step_key", "none"), ("rollout_key", name), ("turn_key", schema.step[0]))
            )
            yield (
                f"only the last {schema.step[0]} of each {name} is ever correct; if it counts an "
                f"episode's turns, pass {advice}"
            )


def _is_per_token(case: Case) -> bool:
    """Lists of many lengths in which only the last entry is ever correct."""
    rows = case.frame.key(FILE, ROW)
    lengths = np.bincount(rows[0])
    is_last = case.frame[ENTRY].codes == lengths[rows[0]]
    return bool(np.unique(lengths).size > 2 and case.c.sum() >= 3 and not case.c[~is_last].any())


def _sorts_rows(case: Case, name: str) -> bool:
    """Whether it may be a seed, a benchmark or a policy, for each of which a prompt has its own row."""
    leaf, levels = case.leaf(name), case.frame[name].levels
    is_few = (
        case.frame.distinct(name) <= case.frame.distinct(FILE, *case.merged_by) and leaf not in names.OF_ONE_ROLLOUT
    )
    return bool(_SEED_LIKE.search(leaf)) or (is_few and not (levels.size > 1 and (np.diff(levels) == 1).all()))


def own_lists_and_counts(whole: Case) -> Iterator[str]:
    """A prompt has one list or count. One in each of several rows, or beside one completion, may be a rollout's own."""
    case, frame, schema = whole.sample, whole.sample.frame, whole.schema
    is_counts = schema.shape != "rollouts"
    if (
        schema.combine
        or schema.writer != "generic"
        or schema.wide
        or schema.in_lists == is_counts
        or ROW in schema.prompt
    ):
        return
    if any(frame[name].level == frame.level > 0 for name in schema.prompt):
        return
    outer = [name for name in case.unused if (is_counts or frame[name].level < frame.level) and not frame[name].is_list]
    at = [FILE, *case.merged_by, *(name for name in outer if _sorts_rows(case, name))]
    repeats = not frame.determines(at, schema.verdict if is_counts else ROW)
    has_output = any(case.leaf(name) in names.OF_ONE_ROLLOUT and not frame[name].holds_lists for name in outer)
    what = f"{schema.verdict} was read as the {'count' if is_counts else 'verdicts'} of several rollouts"
    if not is_counts and _is_per_token(case):
        yield f"{what}; if it has a reward for each token, pass {option('combine', 'sum')}"
    elif repeats or has_output:
        rewards = "" if is_counts else f", and if its reward's parts, {option('combine', 'first')} or another"
        yield (
            f"{what}, but each row may be one rollout; if these are its tests, pass "
            f"{option('combine', 'all')}{rewards}; "
            f"{option('combine', 'none')} confirms the reading"
        )


def lone_rollouts(case: Case) -> Iterator[str]:
    """Every prompt has one rollout, and another field repeats as a prompt's name would."""
    frame = case.frame
    if case.groups[1] < frame.size or case.n.max() > 1 or case.schema.writer != "generic" or case.options.prompt_key:
        return
    texts = [name for name in case.unused if len(frame[name].path) == 1 and not frame[name].levels.size]
    texts = [name for name in texts if not frame[name].holds_lists]
    if rivals := [name for name in texts if 1 < frame.distinct(name) <= frame.size / 2]:
        key = " + ".join(case.schema.prompt)
        yield (
            f"by {key}, every prompt has one rollout; if {' or '.join(rivals[:5])} names the prompt, pass "
            f"{option('prompt_key')}"
        )
