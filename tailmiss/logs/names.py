"""The field names that are recognised without a flag."""

from __future__ import annotations

import re


def normal(name: str) -> str:
    """`Prompt ID`, `promptId` and `prompt-id` are all `prompt_id`."""
    return re.sub(r"[\s_-]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).strip("\ufeff \t\xa0?#:").lower())


def leaf(name: str) -> str:
    """A field's normal name. Experiment trackers write the step as `_step` or `train/global_step`."""
    last = (whole := normal(name)).rpartition("/")[2].strip("_")
    return last if last in STEPS else whole


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_THINGS = _words("prompt problem question task example doc instance item query")
SPECIFIC_IDS = (
    *(f"{thing}_{end}" for thing in _THINGS for end in _words("id idx index uid")),
    "qid",
    "pid",
    "unique_id",
)
GROUP_IDS = _words("group_id group_index group_idx group uid")
PLAIN_IDS = _words("id idx index")
IDS = SPECIFIC_IDS + GROUP_IDS + PLAIN_IDS
TEXTS = _words("prompt question problem input query instruction prompt_text question_text")
ANSWERS = _words("gts gt ground_truth gold gold_answer target expected_answer reference_answer")
SETS = _words("data_source dataset benchmark split")
"""Ids are taken as ids within these."""
STEPS = _words(
    "step global_step global_steps training_step train_step step_num step_number step_idx step_id checkpoint ckpt"
    " iteration iter"
)
SECTION = "section"
"""The key under which a document holds one of several sets of results. They are kept apart, as steps are."""
POLICIES = _words("model model_name run_name policy filter")
"""Rows that differ in these must not be merged."""
ASIDES = _words("steps method algorithm algo experiment condition variant temperature run run_id")
"""Rows that differ in these may be of different policies."""
SERIALS = _words("sample_idx sample_index sample_no attempt attempt_idx trial trial_idx completion_id")
ROLLOUT_LISTS = _words(
    "rollouts samples completions responses generations attempts outputs results trajectories episodes trials runs"
    " candidates answers solutions details records"
)
ROLLOUTS = _words("rollout_id rollout_idx rollout_index trajectory_id traj_id episode_id")
PARTS = _words("turn turn_id turn_idx turn_index part output_no")
VERDICTS = _words(
    "acc correct is_correct passed pass success is_success solved verdict verdicts correctness accuracy exact_match"
    " graded_list corrects resolved"
)
SCORES = _words("reward rewards score scores total_reward final_reward")
OUTCOMES = _words("result results outcome outcomes values")
HITS = _words("n_correct num_correct correct_count n_passed num_passed n_pass n_success num_success successes c")
SIZES = _words(
    "n n_rollouts num_rollouts n_samples num_samples n_total num_total total count attempts n_attempts trials"
    " rollouts samples group_size"
)
RATES = _words("pass_rate solve_rate success_rate rate rates mean_reward avg_reward mean_score avg_score pass@1")
KNOWN = frozenset(IDS + TEXTS + STEPS + VERDICTS + SCORES + OUTCOMES + HITS + SIZES + RATES) - {
    "results",
    "rollouts",
    "samples",
    "pass@1",
}
