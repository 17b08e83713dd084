"""What the user can say about a log. Each field is also a flag."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TypedDict, get_args

from tailmiss._support.progress import Progress
from tailmiss.logs.schema import Combine, Schema
from tailmiss.logs.values import MAX_COUNT
from tailmiss.numeric import domain


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read a log. Nested fields are written with dots, and names such as @file stand for parts of the path.

    Parameters
    ----------
    prompt_key
        The field that tells prompts apart, or several with commas between them.
    reward_key
        The field with the verdict or reward; or with a prompt's list, count or rate of them.
    step_key
        The field with the training step, or `none` to take all rows as one policy's.
    by
        Give results for each value of this field apart.
    seed_key
        The field that names the training seed. Each seed is estimated apart, and the estimates are averaged.
        `none` confirms that what look like seeds are samples of one policy.
    mode_key
        The field that says which solution a correct rollout gave, or that lists how often each solution occurred.
    shaped_key
        The field with the reward that was trained on, where that is not the verdict; or `none`.
    count_key
        The field with a prompt's number of rollouts, where rows hold counts or rates.
    rollout_key
        The field that rows of one rollout share, or `none` if every row is a rollout.
    turn_key
        The field that numbers the rows of one rollout, of which the last counts.
    threshold
        The least reward that counts as correct; by default 0.5.
    correct_value
        The status that counts as correct, where verdicts are words.
    combine
        How a list or a count that is one rollout's own becomes its score; `none` if it is of several rollouts.
    unscored
        Leave out the rollouts in which this field is set, or has a value, as in status=aborted.
    group_size
        The rollouts in a group, where the log does not say.
    """

    prompt_key: str | None = None
    reward_key: str | None = None
    step_key: str | None = None
    by: str | None = None
    mode_key: str | None = None
    count_key: str | None = None
    rollout_key: str | None = None
    turn_key: str | None = None
    threshold: float | None = None
    correct_value: str | None = None
    combine: Combine | None = None
    unscored: str | None = None
    group_size: int | None = None
    seed_key: str | None = None
    shaped_key: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.prompt_key, list | tuple):
            object.__setattr__(self, "prompt_key", ",".join(map(str, self.prompt_key)))
        for name in Options.__annotations__.keys() - {"threshold", "group_size"}:
            if not isinstance(given := getattr(self, name), str | None):
                raise domain.invalid(name, given, "a string")
        if self.combine not in (None, *get_args(Combine)):
            raise domain.invalid("combine", self.combine, f"one of {', '.join(get_args(Combine))}")
        if self.threshold is not None:
            object.__setattr__(self, "threshold", domain.as_float("threshold", self.threshold))
        if self.group_size is not None:
            size = domain.as_integer("group_size", self.group_size, least=1, most=MAX_COUNT)
            object.__setattr__(self, "group_size", size)

    @property
    def fields(self) -> list[str]:
        """The names that the user gave."""
        given = [value for name, value in vars(self).items() if value and name.endswith(("_key", "by", "unscored"))]
        return [*given, *(part for value in given for part in value.partition("=")[0].split(","))]


class Keywords(TypedDict, total=False):
    """The keywords of `read_log`."""

    schema: Schema | str | PathLike[str] | None
    prompt_key: str | Sequence[str] | None
    reward_key: str | None
    step_key: str | None
    by: str | None
    seed_key: str | None
    mode_key: str | None
    shaped_key: str | None
    count_key: str | None
    rollout_key: str | None
    turn_key: str | None
    threshold: float | None
    correct_value: str | None
    combine: Combine | None
    unscored: str | None
    group_size: int | None
    jobs: int | None
    progress: Progress
