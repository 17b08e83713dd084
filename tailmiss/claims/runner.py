"""Run claims and their false twins."""

from __future__ import annotations

import importlib
import time
from collections.abc import Iterable, Sequence

from tailmiss._progress import Progress, silent
from tailmiss.claims.checks import Check
from tailmiss.claims.claim import Claim, Formulas
from tailmiss.claims.outcome import ClaimResult, Outcome, Report
from tailmiss.claims.prover import Prover
from tailmiss.claims.sampling import Sampling
from tailmiss.errors import DomainError
from tailmiss.montecarlo.estimate import Estimate
from tailmiss.numeric import domain

TIMEOUT = 30.0
_IDS = (*(f"T{n}" for n in range(1, 9)), *(f"R{n}" for n in range(1, 8)), "H1", "H2", "F4", "F5", "F6")
_TICKS = 1000


def _builtin(claim_id: str) -> Claim:
    claim: Claim = importlib.import_module(f"tailmiss.claims.catalog.{claim_id.lower()}").CLAIM
    return claim


def builtin_claims() -> tuple[Claim, ...]:
    """The claims of the theory, T1 to F6."""
    return tuple(map(_builtin, _IDS))


def select(wanted: Iterable[str | Claim], among: Sequence[Claim] | None = None) -> list[Claim]:
    """Claims by id, in any case, from `among` or else from the built-in ones."""
    ids = _IDS if among is None else [claim.id for claim in among]
    chosen = []
    for item in wanted:
        if not isinstance(item, Claim):
            folded = [known.casefold() for known in ids]
            if str(item).casefold() not in folded:
                raise DomainError(f"there is no claim {domain.show(item)}: the claims are {', '.join(ids)}")
            place = ids.index(item) if item in ids else folded.index(str(item).casefold())
            item = _builtin(ids[place]) if among is None else among[place]
        chosen.append(item)
    return chosen


def _prover(timeout: float) -> Prover:
    if not domain.as_float("timeout", timeout) > 0:
        raise domain.invalid("timeout", timeout, "a positive number of seconds")
    return Prover(float(timeout))


def prove(check: Check, *, timeout: float = TIMEOUT) -> Outcome:
    """Run one check. A call to z3 or SymPy that outlasts `timeout` seconds is killed, and is `undecided`."""
    with _prover(timeout) as prover:
        return check.run(prover)


def _sampled(estimate: Estimate) -> Outcome:
    detail = (
        f"measured {estimate.estimate:.6g} in [{estimate.low:.6g}, {estimate.high:.6g}], "
        f"predicted {estimate.prediction:.6g}, from {estimate.samples:,} groups"
    )
    return Outcome(
        estimate.name, estimate.verdict, "sampled", "; ".join(filter(None, [detail, estimate.note])), estimate
    )


def _run_claim(claim: Claim, prover: Prover, sampling: Sampling, progress: Progress) -> ClaimResult:
    started = time.perf_counter()
    # Sampling comes first, so that parameters which it refuses are reported at once.
    sampled = [_sampled(estimate) for estimate in claim.sampler(sampling, progress)] if claim.sampler else []
    outcomes = [check.run(prover) for check in claim.checks(Formulas(claim))]
    twin_outcomes = []
    for check in claim.checks(Formulas(claim.false_twin())):
        if not check.lemma:
            twin_outcomes.append(check.run(prover))
            if twin_outcomes[-1].verdict == "refuted":
                break
    return ClaimResult(claim, (*outcomes, *sampled), tuple(twin_outcomes), time.perf_counter() - started)


def verify(
    claims: Iterable[str | Claim] | str | Claim | None = None,
    *,
    sampling: Sampling | None = None,
    timeout: float = TIMEOUT,
    progress: Progress = silent,
) -> Report:
    """Check claims, given as `Claim` objects or by id; by default all the built-in ones.

    `timeout` is the limit in seconds on each call to z3 or SymPy.

    >>> result = verify("T2")["T2"]
    >>> result.verdict, result.evidence, result.twin_verdict
    ('holds', ('symbolic', 'exact', 'sampled'), 'refuted')
    """
    chosen = select(_IDS if claims is None else [claims] if isinstance(claims, str | Claim) else claims)
    sampling = sampling or Sampling()
    results: list[ClaimResult] = []

    def report(done: int, total: int) -> None:
        progress(len(results) * _TICKS + done * _TICKS // total, len(chosen) * _TICKS)

    with _prover(timeout) as prover:
        for claim in chosen:
            results.append(_run_claim(claim, prover, sampling, report))
            report(0, 1)
    return Report(tuple(results), sampling.seed)
