"""Checks that z3 proves for every value of an integer exponent."""

from __future__ import annotations

import itertools
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import sympy as sp

from tailmiss.claims import smt
from tailmiss.claims.checks import Check
from tailmiss.claims.outcome import Evidence
from tailmiss.claims.prover import Prover, Undecided
from tailmiss.montecarlo.estimate import Verdict
from tailmiss.symbolic.symbols import Expr

_MAX_ASSIGNMENTS = 64


def _integer_assignments(formulas: Sequence[Expr]) -> Iterator[dict[Expr, int]]:
    """Small values for the integer symbols, and values next to the bounds that the formulas put on them."""
    symbols = sorted({s for formula in formulas for s in formula.free_symbols if s.is_integer}, key=str)
    bounds = {
        abs(int(number)) + shift
        for formula in formulas
        for relation in formula.atoms(sp.Rel)
        if relation.free_symbols <= set(symbols)
        for number in relation.atoms(sp.Integer)
        for shift in (0, 1)
    }
    values = sorted({*range(9), 12, 16, -1, -2, *bounds}, key=abs)
    choices = [
        [v for v in values if all(getattr(sp.Integer(v), f"is_{k}") == holds for k, holds in s.assumptions0.items())]
        for s in symbols
    ]
    first = itertools.islice(itertools.product(*choices), _MAX_ASSIGNMENTS**2)
    for chosen in sorted(first, key=lambda values: sum(map(abs, values)))[:_MAX_ASSIGNMENTS]:
        yield dict(zip(symbols, chosen, strict=True))


def _find_instance(formulas: Sequence[Expr]) -> str | None:
    """A real model: the integers are given values first, so each power is the polynomial that it is."""
    for assignment in _integer_assignments(formulas):
        try:
            concrete = [formula.subs(assignment) for formula in formulas]
        except TypeError:  # A comparison with a value that is undefined here.
            continue
        if sp.false not in concrete and (model := smt.find_model(concrete)) is not None:
            return ", ".join(filter(None, [*(f"{s} = {v}" for s, v in assignment.items()), model])) or "any point"
    return None


@dataclass(frozen=True)
class _SolverCheck(Check):
    goal: Expr
    evidence: ClassVar[Evidence] = "solver"

    @abstractmethod
    def _hypotheses(self) -> list[Expr]: ...

    @abstractmethod
    def _prove(self, prover: Prover) -> str:
        """How the goal was proved. Raises `Undecided` if it was not."""

    def _decide(self, prover: Prover) -> tuple[Verdict, str]:
        hypotheses, goal = self._hypotheses(), sp.sympify(self.goal)
        conditions = [goal.args[0]] if isinstance(goal, sp.Implies) else []
        witness = prover.call(_find_instance, [*hypotheses, *conditions])
        if witness is None:
            raise Undecided("no point that meets the hypotheses was found, so a proof would say nothing")
        try:
            return "holds", f"{self._prove(prover)}; the hypotheses hold at {witness}"
        except Undecided as reason:
            # A failed proof refutes nothing. Only a point with real powers does.
            try:
                counterexample = prover.call(_find_instance, [*hypotheses, sp.Not(goal)])
            except Undecided as second:
                raise Undecided(f"{reason}; in the search for a counterexample, {second}") from None
            if counterexample:
                return "refuted", f"false at {counterexample}"
            raise Undecided(f"{reason}; no counterexample was found at small integers") from None


@dataclass(frozen=True)
class Induction(_SolverCheck):
    """`goal` for every value of the integer `over` that meets `given`, by a base case and an induction step.

    The base case is the least value that the symbol's assumptions and bounds such as `n >= 3` allow.
    `invariants` are proved along with the goal and strengthen the step. `hints` follow from the induction
    hypothesis, each from the ones before, and split a step that is too hard for the solver in one piece.
    `coordinates` maps fresh symbols to expressions in the powers, for the solver to use in their place.
    """

    over: Expr
    given: Sequence[Expr] = ()
    invariants: Sequence[Expr] = ()
    hints: Sequence[Expr] = ()
    coordinates: Mapping[Expr, Expr] = field(default_factory=dict)

    def _hypotheses(self) -> list[Expr]:
        if not (self.over.is_Symbol and self.over.is_integer and self.over.is_nonnegative):
            raise Undecided(f"declare {self.over} as sympy.Symbol(..., integer=True, nonnegative=True)")
        return list(map(sp.sympify, self.given))

    def _lower_bound(self, hypothesis: Expr) -> int | None:
        if not (isinstance(hypothesis, sp.Ge | sp.Gt | sp.Le | sp.Lt) and hypothesis.gts == self.over):
            return None
        if not hypothesis.lts.is_Rational:
            return None
        return int(
            sp.floor(hypothesis.lts) + 1 if isinstance(hypothesis, sp.Gt | sp.Lt) else sp.ceiling(hypothesis.lts)
        )

    def _prove(self, prover: Prover) -> str:
        n = self.over
        bounds = {hypothesis: self._lower_bound(hypothesis) for hypothesis in self._hypotheses()}
        start = max([1 if n.is_positive else 0, *(bound for bound in bounds.values() if bound is not None)])
        given, in_range = [hypothesis for hypothesis, bound in bounds.items() if bound is None], n >= start
        fixed = [hypothesis for hypothesis in given if not hypothesis.has(n)]
        # A hypothesis about n may hold at n + 1 and not at n, so it has to travel with the goal.
        goal = sp.Implies(sp.And(*(hypothesis for hypothesis in given if hypothesis.has(n))), self.goal)
        facts = [*self.invariants, goal]
        for fact in facts:
            if not prover.call(smt.follows, fixed, fact.subs(n, start), {}):
                raise Undecided(f"the base case of {fact} was not proved")
        known = [*fixed, in_range, *facts]
        for wanted in [*self.hints, *(fact.subs(n, n + 1) for fact in facts)]:
            if not prover.call(smt.follows, known, wanted, self.coordinates):
                raise Undecided(f"the induction step does not give {wanted}")
            known = [*known, wanted] if wanted in self.hints else known
        return f"proved for every {n} >= {start} by base case and induction step"


@dataclass(frozen=True)
class Inequality(_SolverCheck):
    """`goal` wherever `given` holds, in one step: each power is a free real of which only the sign is known.

    The checks in `using` are proved first, and the solver is then told what they state.
    """

    given: Sequence[Expr] = ()
    using: Sequence[Induction | Inequality] = ()
    coordinates: Mapping[Expr, Expr] = field(default_factory=dict)

    def _hypotheses(self) -> list[Expr]:
        return list(map(sp.sympify, self.given))

    def _prove(self, prover: Prover) -> str:
        known = self._hypotheses()
        for lemma in self.using:
            lemma._prove(prover)
            condition = sp.And(*(h for h in lemma._hypotheses() if h not in known))
            known.append(sp.Implies(condition, lemma.goal))
        if not prover.call(smt.follows, known, sp.sympify(self.goal), self.coordinates):
            raise Undecided("the goal does not follow when the powers are free reals")
        names = ", ".join(sorted(str(s) for s in sp.sympify(self.goal).free_symbols if s.is_integer))
        lemmas = f", from {' and '.join(lemma.name for lemma in self.using)} by induction" if self.using else ""
        if not all(isinstance(lemma, Induction) for lemma in self.using):
            lemmas = lemmas.removesuffix(" by induction")
        return f"proved{f' for every {names}' if names else ''}{lemmas}"
