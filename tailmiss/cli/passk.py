"""`tailmiss passk`."""

from __future__ import annotations

from tailmiss import estimates
from tailmiss.cli import answers, arguments
from tailmiss.cli.answers import LogPath, Output, ReadingFlags


def passk(
    *paths: LogPath,
    k: str | None = None,
    drop_small: bool = False,
    jobs: int | None = None,
    reading: ReadingFlags = None,
    where: Output | None = None,
) -> None:
    """Unbiased pass@k and pass^k from a log, for each step, with intervals over prompts.

    ```
    tailmiss passk results.jsonl --k 1,8
    tailmiss passk "seeds/*.csv" --prompt-key question --reward-key ok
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
        return estimates.passk(answers.read(paths, reading, jobs), sizes, drop_small=drop_small)

    answers.answer("passk", analyse, where)
