"""What the data says against a reading. Each finding names the field, and the option that settles it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from tailmiss._support.wording import option
from tailmiss.estimates.groups import Groups
from tailmiss.logs.audit import repeats, seeds, splits, verdicts
from tailmiss.logs.audit.case import Case
from tailmiss.logs.count import Counted
from tailmiss.logs.frame import FILE
from tailmiss.logs.infer import fields
from tailmiss.logs.options import Options
from tailmiss.logs.schema import ROW, Schema

_EXPECTED_PURE_GROUPS = 4


def _prompts_by_position(case: Case) -> Iterator[str]:
    frame, schema = case.frame, case.schema
    if schema.prompt != (ROW,):
        return
    is_lone = schema.shape == "rollouts" and not schema.in_lists and not schema.group_size
    rows_per_file = np.bincount(frame.key(FILE)[0])
    if (is_lone and rows_per_file.size == 1) or frame.distinct(FILE, ROW) < rows_per_file.size * frame.distinct(ROW):
        blocks = f", or give {option('group_size')} if a group's rows follow each other" * is_lone
        listed = fields.listing(fields.own(frame))
        raise frame.error(f"no field names the prompt; name one with {option('prompt_key')} (fields: {listed}){blocks}")
    if rows_per_file.size > 1:
        yield "no field names the prompt, so the same row of each file was taken to be the same prompt"


def _sizes(groups: Groups, schema: Schema) -> Iterator[str]:
    """Large groups are often all mixed, so the test asks how many would be pure if they were drawn again."""
    n, c = groups.n, groups.c
    if ((c > 0) & (c < n)).all():
        with np.errstate(under="ignore"):
            if np.sum((c / n) ** n + (1 - c / n) ** n) >= _EXPECTED_PURE_GROUPS:
                yield (
                    "every group is mixed, so the log may have been filtered to active groups, which "
                    "biases every estimate"
                )
    if schema.group_size and not schema.combine and (odd := int((n != schema.group_size).sum())):
        yield (
            f"{odd:,} of {n.size:,} groups do not have the {schema.group_size} scored rollouts of "
            f"{option('group_size')}"
        )


_CHECKS = (
    verdicts.second_verdict,
    verdicts.count_beside_verdict,
    verdicts.failed_rollouts,
    repeats.own_lists_and_counts,
    verdicts.scale,
    _prompts_by_position,
    repeats.copied_files,
    repeats.repeated_rows,
    repeats.repeated_files,
    repeats.resumed_run,
    repeats.steps_that_are_turns,
    repeats.lone_rollouts,
    seeds.merged,
    seeds.split,
    splits.files,
    splits.unused_fields,
    splits.training_and_evaluation,
)


def findings(counted: Counted, schema: Schema, options: Options) -> Iterator[str]:
    """Raises `InputError` where no number could be right."""
    case = Case(counted.frame, schema, options, counted.n, counted.c)
    for check in _CHECKS:
        yield from check(case)
    yield from _sizes(counted.groups, schema)
