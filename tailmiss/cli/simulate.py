"""`tailmiss simulate`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Literal

from tailmiss.cli import arguments, output
from tailmiss.cli.arguments import Format
from tailmiss.numeric import domain


def _triple(text: str) -> tuple[int, float, bool]:
    if len(parts := text.split(":")) != 3:
        raise domain.invalid("classes", text, "count:logit:correct, such as 9999:3:1")
    count, logit, correct = parts
    return (
        arguments.integer("count", count),
        arguments.floats("logit", logit)[0],
        arguments.flags("correct", correct)[0],
    )


def simulate(
    *,
    preset: Literal["f-grpo", "brorl"] = "f-grpo",
    n: str | None = None,
    gamma: str | None = None,
    seeds: int | None = None,
    steps: int | None = None,
    objective: Literal["logprob", "prob", "distinct"] | None = None,
    optimizer: Literal["sgd", "adam", "adamw"] | None = None,
    lr: float | None = None,
    weight_decay: float | None = None,
    std: bool = False,
    classes: str | None = None,
    every: int | None = None,
    engine: Literal["auto", "fast", "reference"] = "auto",
    jobs: int | None = None,
    scheduler: str | None = None,
    out: Path | None = None,
    format: Format = "table",
) -> None:
    """Train a categorical policy on sampled groups, and measure the correct mass that it retains.

    One row for each run, at its last step. With no flags this is the F-GRPO paper's whole sweep.

    ```
    tailmiss simulate --n 2,256,131072 --gamma 0,1 --seeds 2
    tailmiss simulate --every 20 --out runs
    tailmiss simulate --n 256 --classes 1e8:3:1,9e8:0:0
    ```

    Parameters
    ----------
    preset
        The published experiment that supplies every setting you leave out.
    n
        Group sizes.
    gamma
        Focal exponents.
    seeds
        How many seeds, counted from 0.
    steps
        Updates in a run.
    objective
        What is ascended. The paper prints prob, but logprob gives its picture.
    optimizer
        sgd is plain gradient ascent.
    lr
        The learning rate.
    weight_decay
        For adamw; by default 0.01.
    std
        Divide the centred rewards by their standard deviation.
    classes
        Your own policy, as a list of count:logit:correct.
    every
        Also record every so many steps. JSON has those records under `history`, and --out saves them.
    engine
        auto takes the tuned engine if the extra `fast` is installed.
    jobs
        Processes; by default one for each core.
    scheduler
        Run on the Dask scheduler at this address.
    out
        Save each finished run in this folder, and resume from what it holds.
    format
        How to print the rows.
    """
    from tailmiss.simulation import Policy, grid, sweep

    settings = grid(
        preset,
        n=None if n is None else arguments.integers("n", n),
        gamma=None if gamma is None else arguments.floats("gamma", gamma),
        policy=None
        if classes is None
        else Policy.from_classes(list(map(_triple, arguments.items("classes", classes)))),
        seeds=seeds,
        steps=steps,
        objective=objective,
        optimizer=optimizer,
        lr=lr,
        weight_decay=weight_decay,
        std=std,
        every=every,
        engine=engine,
    )
    if every and out is None and format != "json":
        output.note("warning: the records of --every are kept only with --out or --format json")
    with output.progress_bar("simulate") as progress:
        runs = sweep(settings, out=out, jobs=jobs, scheduler=scheduler, progress=progress)
    keys = [{key: getattr(run.settings, key) for key in ("n", "gamma", "seed")} for run in runs]
    extra: dict[str, object] = {"settings": {k: v for k, v in runs[0].settings.as_dict().items() if k not in keys[0]}}
    if every:
        extra["history"] = [key | asdict(record) for key, run in zip(keys, runs, strict=True) for record in run.records]
    output.emit(format, [key | asdict(run.final) for key, run in zip(keys, runs, strict=True)], extra)
