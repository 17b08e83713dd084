"""`tailmiss compare`."""

from __future__ import annotations

from tailmiss import estimates
from tailmiss.cli import answers, arguments
from tailmiss.cli.answers import LogPath, Output, ReadingFlags


def compare(
    base: LogPath,
    other: LogPath,
    /,
    *,
    k: str | None = None,
    base_step: str | None = None,
    other_step: str | None = None,
    drop_small: bool = False,
    jobs: int | None = None,
    reading: ReadingFlags = None,
    where: Output | None = None,
) -> None:
    """pass@k of OTHER less that of BASE, paired by prompt, and whether it is beyond noise.

    ```
    tailmiss compare base.jsonl trained.jsonl --k 1,8
    tailmiss compare validation/ validation/ --base-step 0 --other-step 500
    ```

    Parameters
    ----------
    base
        A file, a folder or a glob in quotes.
    other
        The same for the other run.
    k
        By default the powers of two up to the smallest group.
    base_step
        The step of BASE to compare; by default its last.
    other_step
        The step of OTHER to compare; by default its last.
    drop_small
        Leave out the groups with fewer than k rollouts, and do not refuse.
    jobs
        Processes that read files; by default one for each core if the log is large.
    """
    sizes = None if k is None else arguments.integers("k", k, most_values=arguments.MAX_SIZES)

    def analyse() -> estimates.Analysis:
        logs = {path: answers.read([path], reading, jobs) for path in dict.fromkeys((base, other))}
        return estimates.compare(
            logs[base], logs[other], sizes, base_step=base_step, other_step=other_step, drop_small=drop_small
        )

    answers.answer(f"{other} against {base}", analyse, where)
