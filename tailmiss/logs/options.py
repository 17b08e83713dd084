"""What the user can say about a log. Each field is also a flag."""

from __future__ import annotations

from dataclasses import dataclass

from tailmiss.logs.values import MAX_COUNT
from tailmiss.numeric import domain


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read a log. Nested fields are written with dots.

    Parameters
    ----------
    prompt_key
        The field that tells prompts apart.
    reward_key
        The field with the verdict or reward; or with a prompt's list, count or rate of them.
    step_key
        The field with the training step, or `none` to take all rows as one policy's.
    mode_key
        The field that says which solution a correct rollout gave.
    count_key
        The field with a prompt's number of rollouts, where rows hold counts or rates.
    rollout_key
        The field that rows of one rollout share, or `none` if every row is a rollout.
    threshold
        The least reward that counts as correct; by default 0.5.
    group_size
        The rollouts in a group, where the log does not say.
    """

    prompt_key: str | None = None
    reward_key: str | None = None
    step_key: str | None = None
    mode_key: str | None = None
    count_key: str | None = None
    rollout_key: str | None = None
    threshold: float | None = None
    group_size: int | None = None

    def __post_init__(self) -> None:
        for name, key in vars(self).items():
            if name.endswith("_key") and not isinstance(key, str | None):
                raise domain.invalid(name, key, "a field's name, as a string")
        if self.threshold is not None:
            object.__setattr__(self, "threshold", domain.as_float("threshold", self.threshold))
        if self.group_size is not None:
            object.__setattr__(
                self, "group_size", domain.as_integer("group_size", self.group_size, least=1, most=MAX_COUNT)
            )

    @property
    def flagged(self) -> list[str]:
        keys = (self.prompt_key, self.reward_key, self.step_key, self.mode_key, self.count_key, self.rollout_key)
        return [key for key in keys if key]
