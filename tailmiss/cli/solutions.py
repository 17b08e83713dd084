"""`tailmiss solutions`."""

from __future__ import annotations

from tailmiss import estimates
from tailmiss.cli import answers, arguments
from tailmiss.cli.answers import LogPath, Output, ReadingFlags


def solutions(
    *paths: LogPath,
    k: str | None = None,
    drop_small: bool = False,
    jobs: int | None = None,
    reading: ReadingFlags = None,
    where: Output | None = None,
) -> None:
    """How many different correct solutions a policy has, and which ones training lost.

    ```
    tailmiss solutions rollouts/ --mode-key method --k 2,8
    tailmiss solutions rollouts/ --mode-key method --tables lost --format csv
    ```

    Parameters
    ----------
    paths
        Files, folders or globs; - is standard input.
    k
        By default the powers of two up to the smallest group.
    drop_small
        Leave out the groups with fewer than k rollouts, and do not refuse.
    jobs
        Processes that read files; by default one for each core if the log is large.
    """
    sizes = arguments.sizes("k", k)

    def analyse() -> estimates.Analysis:
        return estimates.solutions(answers.read(paths, reading, jobs), sizes, drop_small=drop_small)

    answers.answer("solutions", analyse, where)
