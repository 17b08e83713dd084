"""What checking found: for one check, for one claim, and for a whole run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from tailmiss.montecarlo.estimate import Estimate, Verdict

if TYPE_CHECKING:
    from tailmiss.claims.claim import Claim

Evidence = Literal["symbolic", "solver", "exact", "sampled"]


@dataclass(frozen=True)
class Outcome:
    """The result of one check. `symbolic` and `solver` evidence is proof; `exact` and `sampled` is not."""

    name: str
    verdict: Verdict
    evidence: Evidence
    detail: str
    """What was covered; or the counterexample; or why there is no decision."""
    estimate: Estimate | None = None


def combine(outcomes: Sequence[Outcome]) -> Verdict:
    """One refutation refutes. Holding takes at least one check, and all of them."""
    verdicts = {outcome.verdict for outcome in outcomes}
    return "refuted" if "refuted" in verdicts else "holds" if verdicts == {"holds"} else "undecided"


@dataclass(frozen=True)
class ClaimResult:
    """The checks of a claim, and those of its false twin."""

    claim: Claim
    outcomes: tuple[Outcome, ...]
    twin_outcomes: tuple[Outcome, ...]
    seconds: float

    @property
    def twin_verdict(self) -> Verdict:
        return combine(self.twin_outcomes)

    @property
    def verdict(self) -> Verdict:
        """Checks that let the false twin pass show nothing, so then the claim is `undecided`."""
        own = combine(self.outcomes)
        return "undecided" if own == "holds" and self.twin_verdict != "refuted" else own

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """The kinds of check that were run."""
        used = {outcome.evidence for outcome in self.outcomes}
        return tuple(kind for kind in get_args(Evidence) if kind in used)

    @property
    def problems(self) -> tuple[str, ...]:
        """One line for each reason why the verdict is not `holds`."""
        lines = [f"{o.name}: {o.verdict}: {o.detail}" for o in self.outcomes if o.verdict != "holds"]
        if not self.outcomes:
            lines.append("the claim has no checks")
        if self.twin_verdict != "refuted":
            lines.append(f"the false twin ({self.claim.twin.description}) was not refuted")
        return tuple(lines)


@dataclass(frozen=True)
class Report:
    """The results in the order asked for. Index by a claim's id."""

    results: tuple[ClaimResult, ...]
    seed: int

    @property
    def passed(self) -> bool:
        return bool(self.results) and all(result.verdict == "holds" for result in self.results)

    def __bool__(self) -> bool:
        return self.passed

    @property
    def false_alarm(self) -> float:
        """A bound on the chance that sampling refutes any correct claim of this run."""
        return sum(o.estimate.false_alarm for r in self.results for o in r.outcomes if o.estimate)

    def __iter__(self) -> Iterator[ClaimResult]:
        return iter(self.results)

    def __getitem__(self, claim_id: str) -> ClaimResult:
        return {result.claim.id: result for result in self.results}[claim_id]

    def to_junit(self) -> str:
        """JUnit XML with one test case for each claim. `refuted` and `undecided` are both failures."""
        from tailmiss.claims.junit import to_junit

        return to_junit(self)
