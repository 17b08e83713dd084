"""`tailmiss table`."""

from __future__ import annotations

from pathlib import Path

from tailmiss import estimates
from tailmiss.cli import answers, arguments
from tailmiss.cli.answers import LogPath, Output, ReadingFlags, RunNames
from tailmiss.errors import DomainError


def _default_names(paths: tuple[str, ...]) -> list[str]:
    """As much of each path's end as it takes to tell them apart."""
    parts = [Path(path).absolute().parts[1:] for path in paths]
    for length in range(1, max(map(len, parts)) + 1):
        if len(set(names := ["/".join(own[-length:]) for own in parts])) == len(paths):
            return names
    raise DomainError("a log is given twice")


def table(
    *paths: LogPath,
    name: RunNames = None,
    k: str | None = None,
    step: str | None = None,
    drop_small: bool = False,
    jobs: int | None = None,
    reading: ReadingFlags = None,
    where: Output | None = None,
) -> None:
    """Several runs against benchmarks, with pass@1 and pass@k, as in a paper's main table.

    ```
    tailmiss table base/ grpo/ focal/ --names Base,GRPO,F-GRPO --by benchmark --k 256 --latex table.tex
    ```

    Parameters
    ----------
    paths
        A file, a folder or a glob in quotes for each run.
    name
        The runs' names: with commas between them, or one for each use of the flag.
    k
        The sizes beside 1; by default that of the smallest group.
    step
        The step at which to take the runs that have steps; by default the last of each.
    drop_small
        Leave out the groups with fewer than k rollouts, and do not refuse.
    jobs
        Processes that read files; by default one for each core if the log is large.
    """
    answers.check_paths(paths)
    sizes = arguments.sizes("k", k)
    names = answers.run_names(name, len(paths)) or _default_names(paths)

    def analyse() -> estimates.Analysis:
        runs = dict(zip(names, answers.read_runs(paths, reading, jobs), strict=True))
        return estimates.results_table(runs, sizes, step=step, drop_small=drop_small)

    answers.answer("table", analyse, where)
