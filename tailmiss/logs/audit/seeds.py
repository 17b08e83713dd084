"""Were the rollouts of several training seeds merged? They come from different policies, which inflates pass@k."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from tailmiss._support.wording import option
from tailmiss.logs import paths
from tailmiss.logs.audit.case import Case

_SEED = re.compile(r"(^|_)seed($|_)")
_OF_TRAINING = re.compile(r"(^|_)(train(ing)?|run|model|init|rl)_")


def may_name_seeds(case: Case, name: str) -> bool:
    if name == "@seed" or _SEED.search(case.leaf(name)):
        return name in case.frame.columns
    return name.startswith("@") and paths.are_seeds(map(str, case.frame[name].distinct()[1:]))


def advice(name: str) -> str:
    return (
        f"if they are training seeds, which are different policies, pass {option('seed_key', name)}; "
        f"if they only seed the sampling, {option('seed_key', 'none')}"
    )


def _looks_trained(case: Case, name: str) -> bool:
    """A seed for sampling usually has a file of its own, or gives each prompt one rollout."""
    frame = case.frame
    if name == "@seed":
        return frame.determines(["@folder"], name)
    rollouts = np.bincount(frame.key(*case.merged_by, name)[0], case.n)
    return bool(_OF_TRAINING.search(case.leaf(name)) or np.median(rollouts) > 1)


def _are_merged(case: Case, name: str) -> bool:
    is_named = name in case.frame.columns and (name == "@seed" or bool(_SEED.search(case.leaf(name))))
    return is_named and case.varies_in_groups(name) and _looks_trained(case, name)


def is_settled(case: Case, name: str) -> bool:
    """Whether other checks can leave this field alone, since `merged` reports it or the user has confirmed it."""
    is_confirmed = (case.options.seed_key or "").lower() == "none"
    return _are_merged(case, name) or (is_confirmed and name in case.frame.columns and may_name_seeds(case, name))


def merged(whole: Case) -> Iterator[str]:
    case = whole.sample
    if (case.options.seed_key or "").lower() == "none":
        return
    if name := next((name for name in (*case.unused, "@seed") if _are_merged(case, name)), None):
        what = "folders that are named as seeds" if name == "@seed" else f"different values of {name}"
        yield f"rollouts from {what} ({case.examples(name)}) were taken as one policy's; {advice(name)}"


def split(whole: Case) -> Iterator[str]:
    """As when the folders seed0/aime and seed0/math are taken as two seeds."""
    frame, seed = whole.frame, whole.schema.seed
    is_of_paths = "@seed" in frame.columns and any(name.startswith("@") for name in seed)
    if is_of_paths and not frame.determines(["@seed"], *seed):
        yield (
            f"the values of {', '.join(seed)} ({whole.sample.examples(seed[0])}) were taken as seeds, but several "
            f"name the same seed; pass {option('seed_key', '@seed')}"
        )
