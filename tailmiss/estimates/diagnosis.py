"""Where a run's rollouts go, and what another group size or gamma would change."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tailmiss.errors import DomainError, TailmissWarning
from tailmiss.estimates import draws, parts
from tailmiss.estimates.forecast import forecast_active
from tailmiss.estimates.groups import Analysis, Groups
from tailmiss.estimates.intervals import mean_over_prompts
from tailmiss.estimates.passk import Sizes, chosen_sizes
from tailmiss.numeric import domain
from tailmiss.numeric.domain import Floats
from tailmiss.numeric.named_rules import Method, as_verdict_rule
from tailmiss.numeric.rules import Rule

Row = dict[str, Any]
USUAL_RHOS = (0.01, 0.05, 0.1, 0.2)
USUAL_GAMMAS = (0, 0.5, 1, 2)
_REACH = 4


def _numbers(name: str, given: Any, most: float) -> list[float]:
    need = f"0 <= {name} <= {most:g}"
    numbers = domain.as_floats(name, given, need).ravel()
    domain.require((numbers >= 0) & (numbers <= most), name, numbers, need)
    if not numbers.size:
        raise DomainError(f"{name} is empty: need at least one value")
    return list(numbers.tolist())


def _shares(groups: Groups) -> Row:
    kinds = {
        "all_wrong": groups.c == 0,
        "mixed": (groups.c > 0) & (groups.c < groups.n),
        "all_right": groups.c == groups.n,
    }
    return {"groups": groups.n.size} | {name: float(kind.mean()) for name, kind in kinds.items()}


def _visits(groups: Groups) -> tuple[Any, Any]:
    """The groups in order of prompt and time, and each one's number among its prompt's."""
    order = np.lexsort((groups.step, groups.prompt))
    prompts = groups.prompt[order]
    return order, np.arange(order.size) - np.searchsorted(prompts, prompts)


def _over_time(groups: Groups) -> list[Row]:
    order, visit = _visits(groups)
    if groups.steps != (None,) or not visit.any():
        return [{"step": step} | _shares(part) for step, part in groups.by_step()]
    return [{"visit": number + 1} | _shares(groups.where(order[visit == number])) for number in range(visit.max() + 1)]


def _revisits(groups: Groups) -> list[Row]:
    """Prompts solved at one visit and not at the last. Neighbouring visits show how much of that is sampling noise."""
    order, visit = _visits(groups)
    solved, last = groups.c[order] > 0, np.flatnonzero((np.append(visit[1:], 0) == 0) & (visit > 0))
    return [
        {
            "from": name,
            "prompts": last.size,
            "lost": int((before & ~solved[last]).sum()),
            "gained": int((~before & solved[last]).sum()),
        }
        for name, before in (("first visit", solved[last - visit[last]]), ("visit before the last", solved[last - 1]))
        if last.size
    ]


def _measured(groups: Groups, size: int, rhos: Sequence[float]) -> tuple[tuple[float, float, float], list[Row]]:
    """The active share, and the tail-miss risk at each rho. rho = 0 gives the first."""
    n, c, cell = groups.cells()
    keeps, table = 1 - np.array([0, *rhos])[:, None], []
    for counts, chances in (draws.hypergeometric(*pair, size) for pair in zip(n.tolist(), c.tolist(), strict=True)):
        with np.errstate(under="ignore"):
            table.append(np.minimum(keeps**counts @ (chances * (counts > 0) * (counts < size)), 1))
    active, *risks = (
        mean_over_prompts(values[cell], groups.prompt) if size > 1 else (0.0,) * 3 for values in np.transpose(table)
    )
    keys = ("tail_miss", "low", "high")
    return active, [
        {"n": size, "assumed_rho": rho} | dict(zip(keys, risk, strict=True))
        for rho, risk in zip(rhos, risks, strict=True)
    ]


def _unsampled(groups: Groups, size: int) -> Row:
    pairs = list(zip(groups.n.tolist(), groups.modes or (), strict=True))
    known = {pair: draws.unsampled_correct_mass(*pair, size) for pair in set(pairs)}
    found = mean_over_prompts(np.array([known[pair] for pair in pairs]), groups.prompt)
    return dict(zip(("unsampled_correct", "unsampled_low", "unsampled_high"), found, strict=True))


def _pushes(groups: Groups, rule: Rule) -> Floats:
    """For each group, the sum of its advantages' sizes."""
    n, c, cell = groups.cells()
    rule.check_size(int(n.min()))
    correct, wrong = rule.sides(c, n)
    pushes: Floats = (c * np.abs(correct) + (n - c) * np.abs(wrong))[cell]
    return pushes


def _weights(groups: Groups, pushes: Floats, gamma: float) -> list[Row]:
    """How the update is shared out. A group's weight is g times its push. There is no row if nothing is left."""
    n, c, pushes = groups.n[pushes > 0], groups.c[pushes > 0], pushes[pushes > 0]
    with np.errstate(under="ignore", divide="ignore"):
        log_focal = gamma * np.log1p(-c / n) if gamma else np.zeros(n.size)
        if not np.isfinite(log_focal).any():
            return []
        weight = np.exp(log_focal - log_focal.max()) * pushes
        kinds = {"hard": 3 * c <= n, "medium": (3 * c > n) & (3 * c < 2 * n), "easy": 3 * c >= 2 * n}
        shares = {name: float(weight[kind].sum() / weight.sum()) for name, kind in kinds.items()}
        return [{"gamma": gamma, "mean_weight": float(np.exp(log_focal).mean())} | shares]


def _idle_sentence(groups: Groups, pushes: Floats) -> str:
    wrong, right, idle = (
        float(groups.n[kind & (pushes == 0)].sum() / groups.n.sum())
        for kind in (groups.c == 0, groups.c == groups.n, True)
    )
    mixed = f" The rule also leaves {idle - wrong - right:.0%} in mixed groups idle." * (idle > wrong + right + 1e-9)
    return (
        f"{idle:.0%} of the rollouts give no gradient from correctness: {wrong:.0%} are in all-wrong "
        f"groups and {right:.0%} in all-right ones.{mixed}"
    )


def _sentences(groups: Groups, pushes: Floats, rows: Sequence[Row], tables: dict[str, list[Row]]) -> list[str]:
    said = [_idle_sentence(groups, pushes)]
    usable = sorted((row for row in rows if row["n"] > 1), key=lambda row: row["n"])
    if groups.n.max() == 1:
        said = [
            "With one rollout for each prompt no group can be active, and nothing can be forecast. Log at least two."
        ]
    elif len(usable) > 1:
        small, large = (
            f"N = {row['n']} {'makes' if row['measured'] else 'is forecast to make'} {row['active']:.0%} "
            "of groups active, "
            f"or {round(100 * row['active_per_rollout'], 3):.3g} active groups for 100 rollouts"
            for row in (usable[0], usable[-1])
        )
        said.append(f"{small}; {large}.")
    if worst := max(
        (row for row in tables["tail_miss"] if row["tail_miss"] > 0),
        key=lambda r: (r["assumed_rho"], r["tail_miss"]),
        default=None,
    ):
        said.append(
            f"If a rare solution has {100 * worst['assumed_rho']:g}% of a prompt's correct mass, which is "
            "an assumption, "
            f"{worst['tail_miss']:.0%} of groups update without it at N = {worst['n']}. No measured size is worse."
        )
    if len(weights := sorted(tables["gamma"], key=lambda row: row["gamma"])) > 1:
        said.append(
            f"From gamma {weights[0]['gamma']:g} to {weights[1]['gamma']:g}, the hard groups' share of "
            "the update goes from "
            f"{weights[0]['hard']:.0%} to {weights[1]['hard']:.0%}, and the mean weight to "
            f"{weights[1]['mean_weight']:.2f}."
        )
    return [*said, "A log cannot show whether another N or gamma would raise pass@k. Train with it, then use compare."]


def diagnose(
    groups: Groups,
    n: Sizes = None,
    *,
    rho: Any = USUAL_RHOS,
    gamma: Any = USUAL_GAMMAS,
    seed: int = 0,
    method: Method = "grpo",
) -> Analysis:
    """For each group size, the share of active groups: measured up to the logged size, and forecast above it.

    The tables are `histogram`, `shares`, `tail_miss` (at assumed values of rho), `gamma` and `revisits`. If the log
    has solution labels, rows below the logged size also have the measured unsampled-correct mass. `method` is
    the advantage rule whose update the table `gamma` shares out.
    """
    if groups.parts:
        of_part = partial(diagnose, n=n, rho=rho, gamma=gamma, seed=seed, method=method)
        return parts.together({value: of_part(own) for value, own in groups.by_part().items()}, groups.reading)
    pushes = _pushes(groups, as_verdict_rule(method, "diagnose", eps=0))
    rhos, gammas, seed = (
        _numbers("rho", rho, 1),
        _numbers("gamma", gamma, 1000),
        domain.as_integer("seed", seed, least=0),
    )
    logged = groups.logged_size
    sizes = chosen_sizes("n", n, logged, first=2)
    if n is None and logged > 1:
        sizes += [2 * logged, _REACH * logged]
    if (beyond := sorted({size for size in sizes if size > logged})) and logged == 1:
        raise DomainError(f"n = {beyond[0]} cannot be forecast from one rollout for each prompt: log at least two")
    if beyond and beyond[-1] > _REACH * logged:
        warnings.warn(
            f"a forecast beyond {_REACH} times the logged {logged} rollouts is untested", TailmissWarning, stacklevel=2
        )
    if small := int((groups.n < max((size for size in sizes if size <= logged), default=0)).sum()):
        message = f"{small:,} of {groups.n.size:,} groups are left out of the measured sizes that they do not reach"
        warnings.warn(message, TailmissWarning, stacklevel=2)
    forecasts = dict(zip(beyond, forecast_active(groups, beyond, seed), strict=True)) if beyond else {}
    rows, risks = [], list[Row]()
    for size in sizes:
        used = groups if size in forecasts else groups.where(groups.n >= size)
        (active, low, high), more = (forecasts[size], []) if size in forecasts else _measured(used, size, rhos)
        row = {"n": size, "measured": size <= logged, "active": active, "low": low, "high": high}
        row |= {"active_per_rollout": active / size, "groups": used.n.size}
        if groups.modes is not None and size < logged:
            row |= _unsampled(groups.where(groups.n > size), size)
        rows.append(row)
        risks += more
    pairs_n, pairs_c, cell = groups.cells()
    histogram = zip(pairs_n.tolist(), pairs_c.tolist(), np.bincount(cell).tolist(), strict=True)
    tables = {
        "histogram": [dict(zip(("n", "correct", "groups"), entry, strict=True)) for entry in histogram],
        "shares": _over_time(groups),
        "tail_miss": risks,
        "gamma": [row for each in gammas for row in _weights(groups, pushes, each)],
        "revisits": _revisits(groups),
    }
    return Analysis(rows, tables, _sentences(groups, pushes, rows, tables), groups.reading)
