"""Checks of any comparison, or of `And`, `Or`, `Not` and `Implies` of comparisons."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from tailmiss.claims.checks import Lemmas, Proof, drafts
from tailmiss.claims.evidence import Evidence
from tailmiss.proving.theorems import Draft
from tailmiss.symbolic.symbols import Expr


@dataclass(frozen=True)
class Inequality(Proof):
    """`goal` has a value and is true wherever `given` holds.

    The checks in `using` are proved first, and the prover is then told what they state. `coordinates` maps fresh
    symbols to expressions, for the solver to use in their place. The symbols' own assumptions play no part.
    """

    goal: Expr
    given: Sequence[Expr] = ()
    using: Lemmas = ()
    coordinates: Mapping[Expr, Expr] = field(default_factory=dict)
    evidence: ClassVar[Evidence] = "solver"

    def draft(self) -> Draft:
        return Draft(self.name, self.goal, self.given, drafts(self.using), coordinates=self.coordinates)


@dataclass(frozen=True)
class Induction(Proof):
    """Like `Inequality`, by a base case and an induction step over the integer `over`.

    The base case is the least value that the symbol's assumptions and bounds such as `n >= 3` allow.
    `invariants` are proved along with the goal and strengthen the step. `hints` follow from the induction
    hypothesis, each from the ones before, and split a step that is too hard for the solver in one piece.
    """

    goal: Expr
    over: Expr
    given: Sequence[Expr] = ()
    invariants: Sequence[Expr] = ()
    hints: Sequence[Expr] = ()
    coordinates: Mapping[Expr, Expr] = field(default_factory=dict)
    using: Lemmas = ()
    evidence: ClassVar[Evidence] = "solver"

    def draft(self) -> Draft:
        lemmas = drafts(self.using)
        return Draft(self.name, self.goal, self.given, lemmas, self.over, self.invariants, self.hints, self.coordinates)
