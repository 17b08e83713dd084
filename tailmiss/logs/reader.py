"""Files or Python objects in, one table of counts out."""

from __future__ import annotations

import filecmp
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from tailmiss._executor import run_all
from tailmiss._progress import Progress, silent
from tailmiss.errors import InputError, TailmissWarning
from tailmiss.estimates.groups import Groups
from tailmiss.logs import containers, documents, formats, paths, values
from tailmiss.logs.assemble import assemble
from tailmiss.logs.fields import Fields
from tailmiss.logs.jsonl import TOO_DEEP
from tailmiss.logs.layout import find_layout
from tailmiss.logs.options import Options
from tailmiss.logs.reshape import reshaped
from tailmiss.logs.source import Source
from tailmiss.logs.table import Table
from tailmiss.logs.tally import Counting, Tally
from tailmiss.logs.verdicts import NoVerdicts

_MOST_RESHAPES = 3
_PARALLEL_BYTES = 200 * 2**20
"""Below this, starting the workers takes longer than they save."""


def _count(table: Table, source: Source, options: Options, step: int | None = None, is_bare: bool = False) -> Tally:
    """`step` is what the file's path gives, and `is_bare` that it is a number with no word."""
    if not (sample := table.sample()):
        raise NoVerdicts(f"{source.name}: it holds no rows")
    format, fields = formats.recognise(sample), Fields(sample, source.name)
    if format.prepare:
        table = format.prepare(table, source, options)
        fields = Fields(table.sample(), source.name)
    for _ in range(_MOST_RESHAPES * (format is formats.GENERIC)):
        if (flatter := reshaped(table, fields, options)) is table:
            break
        table, fields = flatter, Fields(flatter.sample(), source.name)
    if is_bare and any(set(map(values.label, fields.seen[key])) == {str(step)} for key in fields.named(["seed"])):
        step = None
    layout = find_layout(fields, format, options, step is not None)
    tally = Tally(source.name, table.kind, layout, fingerprint=source.fingerprint)
    unstepped = "step" not in layout.keys and options.step_key is None
    Counting(tally, options).read(table, step if unstepped else None, unstepped and "step" not in format.keys)
    tally.warnings += source.warnings
    if is_bare and unstepped and step is not None:
        tally.warnings.append("the numbers in the paths were taken as steps; if they are seeds, pass --step-key none")
    return tally


def _count_file(task: tuple[Source, Options, int | None, bool]) -> Tally | InputError:
    """An error is returned, so that the first file's is reported whichever worker ends first."""
    source, options, step, is_bare = task
    try:
        return _count(containers.open_table(source, options), source, options, step, is_bare)
    except InputError as error:
        return error
    except RecursionError:
        return source.error(TOO_DEEP)
    except OSError as error:
        return source.error(f"cannot read it: {error.strerror or error}")


def _copies(sources: Sequence[Source]) -> list[str]:
    by_size: dict[int, Source] = {}
    return [
        f"{source.name} has the same bytes as {first.name}; both were counted, so remove one if it is a copy"
        for source in sources
        if (first := by_size.setdefault(source.path.stat().st_size, source)) is not source
        and filecmp.cmp(first.path, source.path, shallow=False)
    ]


def _count_files(
    given: Sequence[str], options: Options, jobs: int | None, progress: Progress, notes: list[str]
) -> list[Tally]:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            sources = paths.find_sources(given, Path(scratch), notes)
            sizes, copies = [source.path.stat().st_size for source in sources], _copies(sources)
        except OSError as error:
            raise InputError(f"cannot read {error.filename!r}: {error.strerror}") from error
        steps, is_bare = paths.steps_in_names(sources)
        tasks = [(source, options, step, is_bare) for source, step in zip(sources, steps, strict=True)]
        results: dict[int, Tally | InputError] = {}
        for place, result in run_all(
            _count_file, tasks, jobs=1 if jobs is None and sum(sizes) < _PARALLEL_BYTES else jobs
        ):
            results[place] = result
            progress(len(results), len(tasks))
    tallies = [result for _, result in sorted(results.items()) if isinstance(result, Tally)]
    for place, source in enumerate(sources):
        if isinstance(result := results[place], InputError):
            if not (tallies and isinstance(result, NoVerdicts) and (not source.named or not sizes[place])):
                raise result
            tallies[0].warnings.append(f"{source.name} has no verdicts, and was left out")
    tallies[0].warnings += copies * (tallies[0].fingerprint is None)
    return tallies


def read_log(log: Any, *, jobs: int | None = None, progress: Progress = silent, **options: Any) -> Groups:
    """The groups in a log, with an account of how it was read in `.reading`.

    `log` is a path, folder or glob, or a list of them; a data frame; a list of records; `{id: [verdicts]}`; or an
    array of prompts by rollouts. The options are the log commands' flags: `prompt_key`, `reward_key`, `step_key`,
    `mode_key`, `count_key`, `rollout_key`, `threshold` and `group_size`. Doubts are raised as `TailmissWarning`.

    >>> groups = read_log({"a": [1, 0, 0], "b": [True, "yes", "fail"]})
    >>> groups.n.tolist(), groups.c.tolist()
    ([3, 3], [1, 2])
    """
    settings, notes = Options(**options), list[str]()
    log = list(log) if isinstance(log, Iterator) else log
    given = [log] if isinstance(log, str | PathLike) else log
    if isinstance(given, list | tuple) and given and all(isinstance(item, str | PathLike) for item in given):
        tallies = _count_files(list(map(fspath, given)), settings, jobs, progress, notes)
    else:
        source = Source(Path(), "the data")
        table = containers.of_document(documents.plain(log), "Python", source.name, settings)
        tallies = [_count(table, source, settings)]
    groups = assemble(tallies, settings, notes)
    for message in groups.reading["warnings"]:
        warnings.warn(message, TailmissWarning, stacklevel=2)
    return groups
