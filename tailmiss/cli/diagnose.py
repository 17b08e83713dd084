"""`tailmiss diagnose`."""

from __future__ import annotations

from tailmiss import estimates
from tailmiss.cli import answers, arguments
from tailmiss.cli.answers import LogPath, Output, ReadingFlags


def diagnose(
    *paths: LogPath,
    n: str | None = None,
    rho: str = "0.01,0.05,0.1,0.2",
    gamma: str = "0,0.5,1,2",
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadingFlags = None,
    where: Output | None = None,
) -> None:
    """How much of a run gives no gradient, and what another group size or gamma would change.

    ```
    tailmiss diagnose rollouts/ --report report.html
    tailmiss diagnose rates.json --group-size 8 --n 2,4,8,16
    ```

    Parameters
    ----------
    paths
        Files, folders or globs; - is standard input.
    n
        Group sizes. Those above the logged size are forecast; by default up to four times it.
    rho
        The rare solution's assumed share of the correct mass.
    gamma
        Focal exponents.
    seed
        The seed of the forecast's interval.
    jobs
        Processes that read files; by default one for each core if the log is large.
    """
    sizes = None if n is None else arguments.integers("n", n, most_values=arguments.MAX_SIZES)
    rhos, gammas = arguments.floats("rho", rho), arguments.floats("gamma", gamma)

    def analyse() -> estimates.Analysis:
        return estimates.diagnose(answers.read(paths, reading, jobs), sizes, rho=rhos, gamma=gammas, seed=seed)

    answers.answer(f"Diagnosis of {', '.join(paths[:3])}", analyse, where)
