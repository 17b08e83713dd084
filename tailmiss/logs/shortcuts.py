"""The public functions that take a log. The reader is imported on first use."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, Unpack

from tailmiss import estimates
from tailmiss._support.progress import silent
from tailmiss.errors import DomainError
from tailmiss.estimates import Analysis, Groups
from tailmiss.estimates.diagnosis import USUAL_GAMMAS, USUAL_RHOS
from tailmiss.estimates.passk import Sizes
from tailmiss.logs.options import Keywords
from tailmiss.logs.schema import Schema
from tailmiss.numeric.named_rules import Method

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _with_keywords(function: _Function) -> _Function:
    """Let `help` and editors show each keyword, as a type checker does."""
    signature = inspect.signature(function)
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=silent if name == "progress" else None)
        for name in Keywords.__annotations__
    ]
    vars(function)["__signature__"] = signature.replace(parameters=[*signature.parameters.values()][:-1] + keywords)
    return function


def _read(log: Any, options: Keywords) -> tuple[Groups, Schema]:
    from tailmiss.logs.reader import read

    if unknown := sorted(options.keys() - Keywords.__annotations__.keys()):
        raise TypeError(
            f"there is no keyword {unknown[0]!r}; those for reading are {', '.join(Keywords.__annotations__)}"
        )
    return read(log, **options)


def _groups(log: Any, options: Keywords) -> Groups:
    if isinstance(log, Groups) and options:
        raise DomainError(f"{', '.join(options)} cannot change a log that has been read: pass it to read_log")
    return log if isinstance(log, Groups) else _read(log, options)[0]


@_with_keywords
def read_log(log: Any, **options: Unpack[Keywords]) -> Groups:
    """The groups in a log, with an account of how it was read in `.reading`.

    `log` is a path, folder or glob, or a list of them; a data frame; a list of records; `{id: [verdicts]}`; or an
    array of prompts by rollouts. The keywords are the log commands' flags. Doubts are raised as `TailmissWarning`.

    >>> groups = read_log({"a": [1, 0, 0], "b": [True, "yes", "fail"]})
    >>> groups.n.tolist(), groups.c.tolist()
    ([3, 3], [1, 2])
    """
    return _read(log, options)[0]


@_with_keywords
def describe_log(log: Any, **options: Unpack[Keywords]) -> Schema:
    """The schema by which `read_log` would read the log. Pass it back as `schema=` to read with no inference.

    >>> describe_log([{"task_id": "a", "passed": True}]).prompt
    ('task_id',)
    """
    return _read(log, options)[1]


@_with_keywords
def passk(groups: Any, k: Sizes = None, *, drop_small: bool = False, **options: Unpack[Keywords]) -> Analysis:
    """Unbiased pass@k and pass^k for each step and k, with 95% intervals over prompts.

    `groups` is anything that `read_log` takes, or its result. By default k runs over the powers of two up to the
    smallest group. `drop_small` leaves out the groups that are too small for the largest k.
    """
    return estimates.passk(_groups(groups, options), k, drop_small=drop_small)


@_with_keywords
def diagnose(
    groups: Any,
    n: Sizes = None,
    *,
    rho: Any = USUAL_RHOS,
    gamma: Any = USUAL_GAMMAS,
    seed: int = 0,
    method: Method = "grpo",
    **options: Unpack[Keywords],
) -> Analysis:
    """For each group size, the share of active groups: measured up to the logged size, and forecast above it.

    `groups` is as for `passk`. The tables are `histogram`, `shares`, `tail_miss` (at assumed values of rho), `gamma`
    and `revisits`. `method` is the advantage rule whose update the table `gamma` shares out.
    """
    return estimates.diagnose(_groups(groups, options), n, rho=rho, gamma=gamma, seed=seed, method=method)


@_with_keywords
def compare(
    base: Any,
    other: Any,
    k: Sizes = None,
    *,
    base_step: Any = None,
    other_step: Any = None,
    drop_small: bool = False,
    **options: Unpack[Keywords],
) -> Analysis:
    """pass@k of `other` less that of `base`, on the prompts that both have, with a 95% interval over prompts.

    Both are as for `passk`. A log with steps is taken at its last, or at the one given. The tables are `curve`,
    `crossings` and `changes`.
    """
    logs = _groups(base, options), _groups(other, options)
    return estimates.compare(*logs, k, base_step=base_step, other_step=other_step, drop_small=drop_small)
