"""What the logged groups were: all wrong, mixed or all right; over time; and how a rule shares its update out."""

from __future__ import annotations

import numpy as np

from tailmiss.estimates.declines import visit_numbers
from tailmiss.estimates.groups import Groups
from tailmiss.numeric.domain import Floats
from tailmiss.numeric.rules import Rule
from tailmiss.report.analysis import Row


def histogram(groups: Groups) -> list[Row]:
    n, c, cell = groups.cells()
    entries = zip(n.tolist(), c.tolist(), np.bincount(cell).tolist(), strict=True)
    return [dict(zip(("n", "correct", "groups"), entry, strict=True)) for entry in entries]


def shares(groups: Groups) -> Row:
    kinds = {
        "all_wrong": groups.c == 0,
        "mixed": (groups.c > 0) & (groups.c < groups.n),
        "all_right": groups.c == groups.n,
    }
    if groups.is_flat is not None:
        kinds["zero_variance"] = groups.is_flat
    return {"groups": groups.n.size} | {name: float(kind.mean()) for name, kind in kinds.items()}


def shares_over_time(groups: Groups) -> list[Row]:
    visit = visit_numbers(groups)
    if groups.steps != (None,) or not visit.any():
        return [{"step": step} | shares(part) for step, part in groups.by_step()]
    places = np.split(np.argsort(visit, kind="stable"), np.cumsum(np.bincount(visit))[:-1])
    return [{"visit": number} | shares(groups.where(own)) for number, own in enumerate(places, 1)]


def revisits(groups: Groups) -> list[Row]:
    """Prompts solved at one visit and not at the last. Neighbouring visits show how much of that is sampling noise."""
    visit = visit_numbers(groups)
    order = np.lexsort((visit, groups.prompt, groups.seed_codes))
    visit, solved = visit[order], groups.c[order] > 0
    last = np.flatnonzero((np.append(visit[1:], 0) == 0) & (visit > 0))
    earlier = {"first visit": solved[last - visit[last]], "visit before the last": solved[last - 1]}
    return [
        {
            "from": name,
            "prompts": last.size,
            "lost": int((before & ~solved[last]).sum()),
            "gained": int((~before & solved[last]).sum()),
        }
        for name, before in earlier.items()
        if last.size
    ]


def pushes(groups: Groups, rule: Rule) -> Floats:
    """For each group, the sum of its advantages' sizes."""
    n, c, cell = groups.cells()
    rule.check_size(int(n.min()))
    correct, wrong = rule.sides(c, n)
    sums: Floats = (c * np.abs(correct) + (n - c) * np.abs(wrong))[cell]
    return sums


def idle_rollouts(groups: Groups, pushes: Floats) -> Row:
    """The shares of all rollouts that the rule gives no advantage, by the kind of their group."""
    is_idle = pushes == 0
    kinds = {"all_wrong": groups.c == 0, "all_right": groups.c == groups.n}
    kinds["mixed"] = ~(kinds["all_wrong"] | kinds["all_right"])
    return {name: float(groups.n[kind & is_idle].sum() / groups.n.sum()) for name, kind in kinds.items()}


@np.errstate(under="ignore", divide="ignore")
def update_shares(groups: Groups, pushes: Floats, gamma: float) -> list[Row]:
    """How the update is shared out. A group's weight is g times its push. There is no row if nothing is left."""
    log_focal = gamma * np.log1p(-groups.c / groups.n) if gamma else np.zeros(groups.n.size)
    of_all = float(np.exp(log_focal).mean())
    moved = pushes > 0
    n, c, log_focal = groups.n[moved], groups.c[moved], log_focal[moved]
    if not np.isfinite(log_focal).any():
        return []
    weight = np.exp(log_focal - log_focal.max()) * pushes[moved]
    kinds = {"hard": 3 * c <= n, "medium": (3 * c > n) & (3 * c < 2 * n), "easy": 3 * c >= 2 * n}
    row = {"gamma": gamma, "mean_weight": float(np.exp(log_focal).mean())}
    row |= {name: float(weight[kind].sum() / weight.sum()) for name, kind in kinds.items()}
    return [row | {"mean_weight_all_groups": of_all}]
