"""SymPy formulas translated for z3. These functions run in the prover's process."""

from __future__ import annotations

import functools
import operator
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import sympy as sp

from tailmiss.claims.certificate import supporting_products
from tailmiss.claims.prover import Undecided
from tailmiss.symbolic.symbols import Expr

_RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def _translate(node: Expr, variables: Mapping[Expr, Any]) -> Any:
    import z3

    if node.is_Symbol:
        return variables[node]
    if node.is_Rational:
        return z3.RealVal(f"{node.p}/{node.q}")
    if node in (sp.true, sp.false):
        return z3.BoolVal(bool(node))
    if node.is_Pow and node.exp.is_Integer:
        power = functools.reduce(operator.mul, [_translate(node.base, variables)] * abs(int(node.exp)))
        return power if node.exp > 0 else 1 / power
    operations = {
        sp.Add: lambda *terms: functools.reduce(operator.add, terms),
        sp.Mul: lambda *factors: functools.reduce(operator.mul, factors),
        sp.Abs: lambda x: z3.If(x >= 0, x, -x),
        sp.Min: lambda *xs: functools.reduce(lambda a, b: z3.If(a <= b, a, b), xs),
        sp.Max: lambda *xs: functools.reduce(lambda a, b: z3.If(a >= b, a, b), xs),
        sp.And: z3.And,
        sp.Or: z3.Or,
        sp.Not: z3.Not,
        sp.Implies: z3.Implies,
    }
    operation = _RELATIONS[node.rel_op] if node.is_Relational else operations.get(node.func)
    if operation is None:
        hint = "; write it as a sympy.Rational" if node.is_Float else ""
        raise Undecided(f"the solver cannot take {node}{hint}")
    return operation(*(_translate(argument, variables) for argument in node.args))


def _assumptions(symbol: Expr, variable: Any) -> list[Any]:
    """What the symbol's own SymPy assumptions say. An integer is relaxed to a real with the same bounds."""
    gap = 1 if symbol.is_integer else 0
    known = [
        (symbol.is_positive, (variable > 0, variable >= gap)),
        (symbol.is_negative, (variable < 0, variable <= -gap)),
        (symbol.is_nonnegative, (variable >= 0,)),
        (symbol.is_nonpositive, (variable <= 0,)),
        (symbol.is_nonzero and not symbol.is_positive, (variable != 0,)),
    ]
    return [fact for applies, facts in known if applies for fact in facts]


def _solve(formulas: Sequence[Expr]) -> str | None:
    """A description of a model, or None if there is none."""
    import z3

    symbols = sorted({symbol for formula in formulas for symbol in formula.free_symbols}, key=str)
    variables = {symbol: z3.Real(f"v{place}") for place, symbol in enumerate(symbols)}
    solver = z3.SolverFor("QF_NRA")
    for symbol, variable in variables.items():
        solver.add(*_assumptions(symbol, variable))
    solver.add(*(_translate(formula, variables) for formula in formulas))
    answer = solver.check()
    if answer == z3.unknown:
        raise Undecided(f"the solver gave up: {solver.reason_unknown()}")
    if answer == z3.unsat:
        return None
    model = solver.model()
    return ", ".join(f"{s} = {model.eval(v, model_completion=True)}" for s, v in variables.items())


def _defined(formulas: Sequence[Expr]) -> list[Expr]:
    """No division by zero, to which z3 would give a value of its choosing."""
    divisors = {power.base for f in formulas for power in f.atoms(sp.Pow) if power.exp.is_negative}
    return [sp.Ne(divisor, 0) for divisor in sorted(divisors, key=sp.default_sort_key)]


def find_model(formulas: Sequence[Expr]) -> str | None:
    """Values at which all the formulas are defined and true. They hold no symbolic exponent."""
    return _solve([*formulas, *_defined(formulas)])


class _Powers:
    """Replaces base^(n + c) by base^c times a free real that stands for base^n."""

    def __init__(self) -> None:
        self.free: dict[tuple[Expr, Expr], Expr] = {}

    def _one(self, power: Expr) -> Expr:
        offset, varying = sp.expand(power.exp).as_coeff_Add()
        result = power.base**offset
        for term in sp.Add.make_args(varying):
            count, symbol = term.as_coeff_Mul()
            if not (offset.is_Integer and count.is_Integer and symbol.is_integer and symbol.is_nonnegative):
                raise Undecided(f"the solver cannot take {power}: declare its exponent a non-negative integer")
            key = (sp.cancel(power.base), symbol)
            result *= self.free.setdefault(key, sp.Dummy(f"({key[0]})^{symbol}", real=True)) ** count
        return result

    def replace(self, formula: Expr) -> Expr:
        return formula.replace(lambda e: e.is_Pow and not e.exp.is_Rational, self._one)

    def signs(self, premises: Sequence[Expr]) -> list[Expr]:
        """A power of a positive base is positive, and one of a non-negative base is non-negative."""
        plain = [premise for premise in premises if not premise.has(*self.free.values())]
        facts = []
        for (base, _), power in self.free.items():
            for relation in (sp.Gt, sp.Ge):
                if _solve([*plain, sp.Not(relation(base, 0))]) is None:
                    facts.append(relation(power, 0))
                    break
        return facts


def _follows_by_addition(known: Sequence[Expr], wanted: Expr) -> bool:
    """Whether the premises add up to the goal. Each monomial is a free real, so the problem is linear."""
    unknowns: dict[Expr, Expr] = defaultdict(sp.Dummy)

    def relax(relation: Expr) -> Expr:
        terms = sp.expand(relation.lhs - relation.rhs).as_coefficients_dict()
        return relation.func(sp.Add(*(c * (m if m.is_Atom else unknowns[m]) for m, c in terms.items())), 0)

    return _solve([f.replace(lambda e: e.is_Relational, relax) for f in (*known, sp.Not(wanted))]) is None


def _has_certificate(known: Sequence[Expr], wanted: Expr) -> bool:
    """z3's non-linear search can stall on a premise that it does not need, so this is tried first."""
    facts = [fact for premise in known for fact in sp.And.make_args(premise)]
    for part in sp.And.make_args(wanted):
        if not _follows_by_addition(facts, part):
            relevant = [fact for fact in facts if fact.free_symbols <= part.free_symbols]
            if not _follows_by_addition(supporting_products(relevant, part), part):
                return False
    return True


def follows(premises: Sequence[Expr], goal: Expr, coordinates: Mapping[Expr, Expr]) -> bool:
    """Whether the goal is defined and true wherever the premises are, with each power a free real.

    False does not mean that the goal is false, since a free real can do more than a power can.
    `coordinates` names expressions in the powers; the solver then sees those names in place of the powers.
    """
    powers = _Powers()
    known, wanted = [powers.replace(premise) for premise in premises], powers.replace(goal)
    meanings = [name - powers.replace(meaning) for name, meaning in coordinates.items()]
    known += powers.signs(known)
    conditions = _defined([*premises, goal, *known, wanted, *meanings])
    conditions = [powers.replace(condition) for condition in conditions]
    if meanings:
        unknown = [power for power in powers.free.values() if any(m.has(power) for m in meanings)]
        solutions = sp.solve(meanings, unknown, dict=True, check=False, simplify=False)
        if len(unknown) != len(meanings) or len(solutions) != 1 or len(solutions[0]) != len(unknown):
            raise Undecided("the coordinates do not determine the powers one to one")
        conditions += _defined(list(solutions[0].values()))

        def rewrite(formula: Expr) -> Expr:
            return formula.xreplace(solutions[0]).replace(
                lambda e: e.is_Relational, lambda e: e.func(sp.cancel(e.lhs - e.rhs), 0)
            )

        known, conditions, wanted = list(map(rewrite, known)), list(map(rewrite, conditions)), rewrite(wanted)
    if any(_solve([*known, sp.Not(condition)]) is not None for condition in conditions):
        raise Undecided("the hypotheses do not rule out a division by zero")
    return _has_certificate(known, wanted) or _solve([*known, sp.Not(wanted)]) is None
