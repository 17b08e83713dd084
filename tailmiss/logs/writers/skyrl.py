"""SkyRL's evaluation dumps, whose score is by default a list with a reward for each token."""

from tailmiss.logs.files.batch import Row
from tailmiss.logs.writers.writer import Writer


def _total(row: Row) -> Row:
    return {"score": sum(row["score"]) if isinstance(row["score"], list) else row["score"]}


_ROLES = {"id": (), "text": ("input_prompt",), "verdict": ("score",), "count": ()}
WRITERS = (Writer("SkyRL", {"input_prompt", "output_response", "score"}, _ROLES, derive=_total),)
