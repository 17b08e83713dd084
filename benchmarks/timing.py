"""Timing against a baseline in the same run."""

import time


def best(*functions, repeats=7, clock=time.perf_counter):
    """The least time of each function. They take turns, so that a slow spell hits them all."""
    times = [[] for _ in functions]
    for _ in range(repeats):
        for function, own in zip(functions, times, strict=True):
            start = clock()
            function()
            own.append(clock() - start)
    return [min(own) for own in times]


def report(what, ratio, *, at_least=None, at_most=None):
    met = (at_least is None or ratio >= at_least) and (at_most is None or ratio <= at_most)
    target = f"at least {at_least}" if at_least is not None else f"at most {at_most}" if at_most is not None else None
    print(
        f"{what}: {ratio:,.2f}" + (f"  (target {target}: {'met' if met else 'MISSED'})" if target else ""), flush=True
    )
