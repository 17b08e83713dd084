"""`passk`, `diagnose` and `compare` on anything that `read_log` takes."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from tailmiss import estimates
from tailmiss.estimates import Analysis, Groups


def _reading(function: Callable[..., Analysis], *logs: str) -> Callable[..., Analysis]:
    @functools.wraps(function)
    def answer(*given: Any, **named: Any) -> Analysis:
        from tailmiss.logs.reader import read_log

        call = inspect.signature(function).bind(*given, **named)
        for name in logs:
            if not isinstance(call.arguments[name], Groups):
                call.arguments[name] = read_log(call.arguments[name])
        return function(*call.args, **call.kwargs)

    answer.__module__ = __name__
    return answer


passk = _reading(estimates.passk, "groups")
diagnose = _reading(estimates.diagnose, "groups")
compare = _reading(estimates.compare, "base", "other")
