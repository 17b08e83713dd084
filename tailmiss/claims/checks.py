"""Checks that need no solver: identities, finite cases, and the tie between a formula and code."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import sympy as sp

from tailmiss.claims import points as at
from tailmiss.claims.outcome import Evidence, Outcome
from tailmiss.claims.prover import Prover, Undecided
from tailmiss.montecarlo.estimate import Verdict
from tailmiss.symbolic.algebra import Point, evaluate, vanishes
from tailmiss.symbolic.symbols import Expr


@dataclass(frozen=True)
class Check(ABC):
    """One step of evidence. If a `lemma` is false, its claim is left undecided and is not refuted."""

    name: str
    _: KW_ONLY
    lemma: bool = False
    evidence: ClassVar[Evidence]

    @abstractmethod
    def _decide(self, prover: Prover) -> tuple[Verdict, str]:
        """The verdict and its detail. May raise `Undecided`."""

    def run(self, prover: Prover) -> Outcome:
        try:
            verdict, detail = self._decide(prover)
        except Undecided as reason:
            verdict, detail = "undecided", str(reason)
        except Exception as error:
            verdict, detail = "undecided", f"the check failed: {type(error).__name__}: {error}"
        if self.lemma and verdict == "refuted":
            verdict, detail = "undecided", f"this step of the proof is false: {detail}"
        return Outcome(self.name, verdict, self.evidence, detail)


def _decide_identity(equation: Expr, given: Sequence[Expr]) -> tuple[Verdict, str]:
    if equation in (sp.true, sp.false):
        return ("holds" if equation else "refuted"), f"SymPy evaluates the equation to {equation}"
    if not isinstance(equation, sp.Eq):
        raise Undecided(f"an identity needs sympy.Eq(left, right), not {equation}")
    if equation.has(sp.Float):
        raise Undecided("an identity cannot be proved with floats in it: use sympy.Rational")
    if counterexample := at.find_difference(equation.lhs, equation.rhs, given):
        return "refuted", counterexample
    if vanishes(equation.lhs - equation.rhs):
        names = ", ".join(sorted(map(str, equation.free_symbols)))
        return "holds", f"proved for symbolic {names}" if names else "proved"
    raise Undecided("SymPy could not reduce the difference to 0, and no counterexample was found")


@dataclass(frozen=True)
class Identity(Check):
    """An equation that SymPy proves wherever both sides are defined.

    The proof uses the symbols' own assumptions only. `given` confines the search for a counterexample;
    for an equation that needs its hypotheses, use `Inequality`.
    """

    equation: Expr
    given: Sequence[Expr] = ()
    evidence: ClassVar[Evidence] = "symbolic"

    def _decide(self, prover: Prover) -> tuple[Verdict, str]:
        if isinstance(self.equation, bool):
            raise Undecided("`==` compares two expressions' spelling: write sympy.Eq(left, right)")
        return prover.call(_decide_identity, self.equation, self.given)


@dataclass(frozen=True)
class Cases(Check):
    """A formula, in exact arithmetic, at those of finitely many points that meet `given`. This is no proof."""

    formula: Expr
    points: Sequence[Point]
    given: Sequence[Expr] = ()
    evidence: ClassVar[Evidence] = "exact"

    def _decide(self, prover: Prover) -> tuple[Verdict, str]:
        exact = [at.exactly(point) for point in self.points]
        relevant = [point for point in exact if all(at.is_true(h, point) for h in self.given)]
        if not relevant:
            raise Undecided("no point meets the hypotheses")
        for point in relevant:
            if not at.is_true(self.formula, point):
                return "refuted", f"false at {at.describe(point)}"
        return "holds", f"at {len(relevant)} point{'s' * (len(relevant) > 1)} only"


@dataclass(frozen=True)
class Agreement(Check):
    """Code against a formula at finitely many points: `function(*arguments)` against the exact value.

    They may differ by `tolerance` times the exact value, plus `absolute`.
    """

    expression: Expr
    function: Callable[..., Any]
    arguments: Sequence[Expr]
    points: Sequence[Point]
    tolerance: float = 1e-12
    absolute: float = 0.0
    evidence: ClassVar[Evidence] = "exact"

    def _decide(self, prover: Prover) -> tuple[Verdict, str]:
        if not self.points:
            raise Undecided("there are no points")
        for point in self.points:
            wanted = evaluate(self.expression, at.exactly(point))
            wanted = wanted if wanted.is_Rational else wanted.evalf(60)
            if not (wanted.is_Number and wanted.is_finite):
                raise Undecided(f"the formula has no real value at {at.describe(point)}")
            found = self.function(*(point[argument] for argument in self.arguments))
            allowed = at.exactly(self.tolerance) * abs(wanted) + at.exactly(self.absolute)
            if not sp.sympify(found).is_finite or abs(sp.Rational(found) - wanted) > allowed:
                values = f"the code gives {float(found)!r} and the formula {float(wanted)!r}"
                return "refuted", f"at {at.describe(point)} {values}"
        closeness = f"to {self.tolerance:g}" if self.tolerance else "exactly"
        return "holds", f"at {len(self.points)} point{'s' * (len(self.points) > 1)} only, {closeness}"
