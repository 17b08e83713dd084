"""Merge the files' tallies into groups, settle what identifies a prompt, and say what was read."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tailmiss.errors import InputError
from tailmiss.estimates.groups import Groups
from tailmiss.logs.fields import listing
from tailmiss.logs.options import Options
from tailmiss.logs.paths import are_seeds, natural
from tailmiss.logs.tally import Cell, Tally
from tailmiss.numeric.domain import show

_LARGEST_USUAL_SCORE = 1.5
_FILTERED_FROM = 8


def _joined(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(texts))


def _without_repeats(tallies: Sequence[Tally], left_out: Counter[str]) -> list[Tally]:
    kept: dict[object, Tally] = {}
    for tally in tallies:
        if kept.setdefault(tally.fingerprint or id(tally), tally) is not tally:
            left_out["rows of a batch that was logged again"] += tally.rows
    return list(kept.values())


def _check_one_policy(tallies: Sequence[Tally], doubts: list[str]) -> None:
    by_step = defaultdict(set)
    for step, policy in {pair for tally in tallies for pair in tally.policies if pair[1]}:
        by_step[step].add(str(policy))
    if len(policies := max(by_step.values(), key=len, default=set())) > 1:
        key = next(tally.layout.name("policy") for tally in tallies if tally.policies)
        raise InputError(
            f"{tallies[0].name}: rows differ in {key} ({', '.join(map(show, sorted(policies)[:3]))}), so they are not "
            f"samples of one policy: read them apart, or pass --step-key {key}"
        )
    if len({aside for tally in tallies for aside in tally.asides if aside}) > 1:
        key = next(tally.layout.name("aside") for tally in tallies if tally.asides)
        doubts.append(f"rows that differ in {key} were taken as one policy's; --step-key {key} keeps them apart")


def _check_files_agree(tallies: Sequence[Tally], options: Options, doubts: list[str]) -> None:
    first = tallies[0]
    for tally in tallies:
        if {"id", "text"} & first.layout.keys.keys() != {"id", "text"} & tally.layout.keys.keys():
            raise InputError(
                f"{first.name} and {tally.name} name their prompts differently: pass --prompt-key, or read them apart"
            )
        if tally.layout.keys["value"] != first.layout.keys["value"]:
            doubts.append(
                f"{first.name} is judged by {first.layout.name('value')}, and other files by "
                f"{tally.layout.name('value')}"
            )
        if "part" in tally.layout.keys and "rollout" not in tally.layout.keys:
            doubts.append(
                f"each row was taken as a rollout, though rows have a {tally.layout.name('part')}: see --rollout-key"
            )
        if tally.repeated:
            doubts.append(
                f"{tally.name}: {tally.repeated:,} rows repeat a prompt's {tally.layout.name('serial')} and were "
                f"counted; if they are copies, pass --rollout-key {tally.layout.name('serial')}"
            )
    _check_one_policy(tallies, doubts)
    if not {"id", "text"} & first.layout.keys.keys():
        lone = first.layout.shape == "rollouts" and not first.layout.is_list and not options.group_size
        if len({tally.rows for tally in tallies}) > 1 or (lone and len(tallies) == 1):
            raise InputError(
                f"{first.name}: no field names the prompt; name one with --prompt-key (fields: {first.layout.fields})"
                + ", or give --group-size if a group's rows follow each other" * lone
            )
        if len(tallies) > 1:
            doubts.append("no field names the prompt, so the same row of each file was taken to be the same prompt")


def _correctness(tallies: Sequence[Tally], options: Options, doubts: list[str]) -> str:
    """The rule in words. Without a threshold from the user, scores that 0.5 may misjudge are refused."""
    rules = []
    for tally in tallies:
        layout, levels = tally.layout, tally.levels or {0.0}
        key, low, high = layout.name("value"), min(levels), max(levels)
        if layout.shape != "rollouts":
            rules.append(
                f"{key} holds {layout.shape} out of "
                f"{layout.name('size') if 'size' in layout.keys else options.group_size}"
            )
            continue
        rules.append(f"{key} >= {0.5 if layout.threshold is None else layout.threshold:g}")
        if layout.threshold is None and (high > _LARGEST_USUAL_SCORE or low < -_LARGEST_USUAL_SCORE - 1):
            raise InputError(
                f"{tally.name}: {key} runs from {low:g} to {high:g}, which is not a 0/1 scale: say what counts as "
                "correct with --threshold, or give --count-key or --group-size if it is a count"
            )
        if layout.threshold is None and layout.is_verdict and any(0 < level < 1 for level in levels):
            raise InputError(
                f"{tally.name}: {key} holds fractions: give --group-size if they are pass rates, or --threshold if "
                "they are the rewards of single rollouts"
            )
    if shaped := sum(tally.shaped for tally in tallies if tally.layout.threshold is None):
        levels = {level for tally in tallies for level in tally.levels}
        doubts.append(
            f"{shaped:,} of the scores, which run from {min(levels):g} to {max(levels):g}, are not 0 or ±1; "
            "at least 0.5 counted as correct, and --threshold changes that"
        )
    return _joined(rules)


def _prompt_key(tallies: Sequence[Tally], options: Options, doubts: list[str]) -> tuple[bool, bool, str]:
    """Whether ids tell prompts apart throughout, whether they do within a step, and the key in words."""
    layout, cells = tallies[0].layout, [cell for tally in tallies for cell in tally.counts]
    text = " + ".join(layout.name(role) for role in ("text", "answer") if role in layout.keys)
    if "id" not in layout.keys:
        return (False, False, text) if "text" in layout.keys else (True, True, "row number")
    name = " + ".join(layout.name(role) for role in ("set", "id") if role in layout.keys)
    triples = {cell[:3] for cell in cells if cell.text}
    pairs = {triple[1:] for triple in triples}
    ids, texts = {id for id, _ in pairs}, {text for _, text in pairs}
    if len(pairs) == len(ids):
        if 0 < 2 * len(texts) <= len(ids) and options.prompt_key is None:
            doubts.append(
                f"{len(ids):,} values of {name} share {len(texts):,} texts; if equal texts are one "
                f"prompt, pass --prompt-key {layout.name('text')}"
            )
        return True, True, name
    if options.prompt_key is not None:
        doubts.append(f"one {name} covers different texts of {text}, and they were merged as --prompt-key asks")
        return True, True, name
    if not all(cell.text for cell in cells):
        raise InputError(
            f"{tallies[0].name}: one {name} covers different texts, and some texts are empty: choose with --prompt-key"
        )
    doubts.append(
        f"one {name} covers different prompts, so {text} was used; --prompt-key {layout.name('id')} overrides that"
    )
    return False, len(triples) == len({triple[:2] for triple in triples}), text


def assemble(tallies: Sequence[Tally], options: Options, notes: list[str]) -> Groups:
    files, rows, left_out = len(tallies), sum(tally.rows for tally in tallies), Counter[str]()
    tallies = _without_repeats(tallies, left_out)
    doubts = [message for tally in tallies for message in tally.warnings + tally.layout.doubts]
    _check_files_agree(tallies, options, doubts)
    correctness = _correctness(tallies, options, doubts)
    by_id, id_in_step, prompt_key = _prompt_key(tallies, options, doubts)
    merged: dict[Cell, list[int]] = {}
    modes: dict[Cell, Counter[str]] = defaultdict(Counter)
    prompts: dict[str | None, tuple[int, str | None, str | None]] = {}
    owners: list[int] = []
    homes: dict[Cell, Tally] = {}
    joined: dict[tuple[str, str], None] = {}
    for tally in tallies:
        left_out += tally.left_out
        for cell, (n, c) in tally.counts.items():
            key = Cell(cell.step, cell.id if id_in_step else None, None if by_id else cell.text, cell.group)
            if (counts := merged.setdefault(key, [0, 0])) == [0, 0]:
                identity = cell.id if by_id else cell.text or str(cell.group)
                homes[key] = tally
                owners.append(prompts.setdefault(identity, (len(prompts), cell.id if by_id else None, cell.text))[0])
            elif homes[key] is not tally:
                joined[homes[key].name, tally.name] = None
            counts[0], counts[1] = counts[0] + n, counts[1] + c
            if cell in tally.modes:
                modes[key] += tally.modes[cell]
    if options.step_key is None and (odd_pair := next((pair for pair in joined if not are_seeds(*pair)), None)):
        doubts.append(
            f"{odd_pair[0]} and {odd_pair[1]} share prompts, whose rollouts were merged as one policy's; if they are "
            "different steps, runs or benchmarks, or copies, read them apart or put step_N in their names"
        )
    if not merged:
        raise InputError(f"{tallies[0].name}: no rollout has a verdict in {tallies[0].layout.name('value')}")
    steps = sorted({cell.step for cell in merged}, key=lambda s: (1, natural(s)) if isinstance(s, str) else (0, s or 0))
    if None in steps and len(steps) > 1:
        raise InputError("some files have a training step and others do not: read them apart, or pass --step-key none")
    n, c = np.array(list(merged.values()), dtype=np.int64).T
    if n.size >= _FILTERED_FROM and ((c > 0) & (c < n)).all():
        doubts.append(
            "every group is mixed, so the log may have been filtered to active groups, which biases every estimate"
        )
    if n.max() == 1 and (rivals := tallies[0].layout.rivals):
        doubts.append(
            f"by {prompt_key}, every prompt has one rollout; if {listing(rivals)} names the prompt, pass --prompt-key"
        )
    if options.group_size and (odd := int((n != options.group_size).sum())):
        doubts.append(
            f"{odd:,} of {n.size:,} groups do not have the {options.group_size} scored rollouts of --group-size"
        )
    layouts = [tally.layout for tally in tallies]
    step_key = _joined(layout.name("step") if "step" in layout.keys else "file names" for layout in layouts)
    reading: dict[str, Any] = {
        "format": _joined(f"{tally.layout.format} ({tally.kind})" for tally in tallies),
        "files": files,
        "rows": rows,
        "prompt_key": prompt_key,
        "correctness": correctness,
        "step_key": None if steps == [None] else step_key,
        "steps": len(steps) * (steps != [None]),
        "prompts": len(prompts),
        "groups": int(n.size),
        "group_sizes": {str(size): count for size, count in sorted(Counter(n.tolist()).items())},
        "left_out": dict(left_out),
        "notes": notes,
        "warnings": list(dict.fromkeys(doubts)),
    }
    places = {step: place for place, step in enumerate(steps)}
    return Groups(
        n=n,
        c=c,
        prompt=np.array(owners),
        step=np.array([places[cell.step] for cell in merged]),
        steps=tuple(steps),
        ids=tuple(id for _, id, _ in prompts.values()),
        texts=tuple(text for _, _, text in prompts.values()),
        modes=tuple(tuple(sorted(modes[cell].values())) for cell in merged) if options.mode_key else None,
        reading=reading,
    )
