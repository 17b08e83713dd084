"""NeMo-RL's training data, whose idx is only the row's number; and the rollouts of NeMo Gym."""

from tailmiss.logs.files.batch import Row
from tailmiss.logs.writers.writer import Writer


def _prompt_and_reward(row: Row) -> Row:
    """Each field is a list of one, and the content's first message is the prompt."""
    (reward,) = row["rewards"] if isinstance(row["rewards"], list) and len(row["rewards"]) == 1 else [row["rewards"]]
    messages = row["content"][0]
    return {"prompt": messages[0] if isinstance(messages, list) else messages, "rewards": reward}


_RL = {"id": (), "text": ("prompt",), "verdict": ("rewards",), "count": ()}
_GYM = {"id": ("_ng_task_index",), "text": (), "answer": (), "verdict": ("reward",), "rollout": (), "policy": ()}
WRITERS = (
    Writer("NeMo-RL", {"content", "rewards", "idx"}, _RL, lambda row: type(row["content"]) is list, _prompt_and_reward),
    Writer("NeMo Gym", {"_ng_task_index", "reward"}, _GYM),
)
