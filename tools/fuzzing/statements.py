"""Seeded statements: laws that hold only under side conditions, near misses of them, and random comparisons.

Hypotheses are drawn without regard to the law, so they are often too weak for it.
"""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp
from sympy import Abs, Max, Min, Rational, Sum, binomial, ceiling, exp, factorial, floor, log, sqrt

from tailmiss.symbolic.symbols import Expr

x, y, g, t = sp.symbols("x y g t", real=True)
n, m, k = sp.symbols("n m k", integer=True)
_HALF = Rational(1, 2)
_RELATIONS = {"=": sp.Eq, "!=": sp.Ne, "<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge}
_NEAR = {"=": ("<=", ">", "!="), "!=": (">", "<"), "<": ("<=",), "<=": ("<", "=", ">="), ">": (">=",), ">=": (">", "=")}


def _real_ranges(z: Expr) -> list[list[Expr]]:
    unit = [[z > 0, z < 1], [z >= 0, z <= 1], [z > 0, z <= 1], [z >= 0, z < 1]]
    return [*unit, *unit, [z > 0], [z > 0], [z >= 0], [z >= 1], [z > 1], [z >= -1], [z > -1, z < 1], [sp.Ne(z, 0)], []]


def _integer_ranges(z: Expr) -> list[list[Expr]]:
    return [[z >= 0], [z >= 0], [z >= 1], [z >= 1], [z >= 1], [z >= 2], [z >= -1], [z >= 0, z <= 3], []]


@dataclass(frozen=True)
class Statement:
    goal: Expr
    given: list[Expr]
    over: Expr | None

    def __str__(self) -> str:
        return f"{self.goal} given {self.given}" + (f" by induction over {self.over}" if self.over else "")


class _Parts:
    """Random pieces for a law's blanks."""

    def __init__(self, rng: random.Random) -> None:
        self.pick = lambda *choices: rng.choice(choices)
        self.a = self.pick(x, x, x, 1 - x, 1 + x, -x, x**2, x / 2, 2 * x, x - 1)
        self.b = self.pick(y, y, 1 - y, 1 - x, x * y, x + y, y - x, sp.S(2), _HALF)
        self.e = self.pick(n, n, n, n + 1, n - 1, 2 * n, g, g + 1, _HALF, Rational(3, 2), n * g, -n)
        self.d = self.pick(m, m, sp.S.One, sp.S(2), g, _HALF, -sp.S.One, n)
        self.i = self.pick(n, n, n, n + 1, n - 1, n + m, 2 * n)
        self.c = self.pick(0, 0, 1, 1, 2, -1)

    def term(self, depth: int) -> Expr:
        if depth == 0:
            return self.pick(x, x, y, 1 - x, n, sp.S.One, sp.S(2), _HALF)
        u, v = self.term(depth - 1), self.term(depth - 1)
        forms = (u + v, u - v, u * v, u / v, u**self.e, u**2, exp(u), log(u), sqrt(u), Abs(u), floor(u))
        return self.pick(*forms)

    def mean(self, term: Expr, size: Expr = n) -> Expr:
        return Sum(binomial(size, k) * x**k * (1 - x) ** (size - k) * term, (k, 0, size))


def _apart(base: Expr, exponent: Expr) -> Expr:
    return sp.Pow(base, exponent, evaluate=False)


def _limit(term: Expr) -> Expr:
    return sp.Limit(term, k, sp.oo)


_LAWS: list[Callable[[_Parts], tuple[Expr, str, Expr]]] = [
    lambda p: (sp.expand(p.a * p.b) ** p.e, "=", p.a**p.e * p.b**p.e),
    lambda p: (p.a ** (p.e + p.d), "=", sp.Mul(_apart(p.a, p.e), _apart(p.a, p.d), evaluate=False)),
    lambda p: (_apart(p.a**p.d, p.e), "=", p.a ** (p.d * p.e)),
    lambda p: ((p.a / p.b) ** p.e * p.b**p.e, "=", p.a**p.e),
    lambda p: (log(sp.expand(p.a * p.b)), "=", log(p.a) + log(p.b)),
    lambda p: (log(p.a**p.e), "=", p.e * log(p.a)),
    lambda p: (exp(p.e * log(p.a)), "=", p.a**p.e),
    lambda p: (sqrt(sp.expand(p.a**2)), "=", p.pick(p.a, Abs(p.a))),
    lambda p: (p.a ** (p.e + p.d), p.pick("<=", ">="), p.a**p.e),
    lambda p: (p.a**p.e, p.pick("<=", ">=", ">"), p.pick(p.b**p.e, 1, 0, p.a)),
    lambda p: ((1 + p.a) ** p.e, p.pick(">=", "<="), 1 + p.e * p.a),
    lambda p: ((1 - p.a) ** p.e, "<=", exp(-p.e * p.a)),
    lambda p: (log(1 + p.a), p.pick("<=", ">="), p.pick(p.a, p.a / (1 + p.a), p.a - p.a**2 / 2)),
    lambda p: (exp(p.a), ">=", 1 + p.a + p.pick(0, p.a**2 / 2)),
    lambda p: (p.a**p.e + p.b**p.e, p.pick("<=", ">="), p.pick((p.a + p.b) ** p.e, 2 * ((p.a + p.b) / 2) ** p.e)),
    lambda p: (Sum(p.a**k, (k, p.c, p.i - 1)) * (1 - p.a), "=", p.a**p.c - p.a**p.i),
    lambda p: (Sum(p.a**k, (k, p.c, p.i)), p.pick("=", "<="), (p.a**p.c - p.a ** (p.i + 1)) / (1 - p.a)),
    lambda p: (Sum(k, (k, m, p.i)), "=", (p.i - m + 1) * (p.i + m) / 2),
    lambda p: (Sum(1 / (k * (k + 1)), (k, p.c, p.i)), "=", 1 - 1 / (p.i + 1)),
    lambda p: (Sum(Abs(k - m), (k, 0, p.i)), p.pick("=", ">="), Sum(k - m, (k, 0, p.i))),
    lambda p: (Sum(1 / (k + x), (k, 1, p.i + 1)), "=", Sum(1 / (k + x), (k, 1, p.i)) + 1 / (p.i + 1 + x)),
    lambda p: (Sum(sqrt(k + 1), (k, p.c, p.i)), "=", Sum(sqrt(k), (k, p.c + 1, p.i + 1))),
    lambda p: (Sum(p.a**k / (k + 1), (k, 0, p.i)), p.pick(">", ">=", "<="), p.pick(0, 1, p.i + 1)),
    lambda p: (Sum(binomial(p.i, k) * p.a**k, (k, p.c, p.i + p.pick(0, 0, 1))), "=", (1 + p.a) ** p.i),
    lambda p: (Sum((-1) ** k * binomial(p.i, k), (k, 0, m)), "=", (-1) ** m * binomial(p.i - 1, m)),
    lambda p: (Sum(binomial(k, m), (k, p.pick(0, m), p.i)), "=", binomial(p.i + 1, m + 1)),
    lambda p: (Sum(binomial(n, k) * binomial(m, p.i - k), (k, 0, p.i)), "=", binomial(n + m, p.i)),
    lambda p: (p.mean(k, p.i), "=", p.i * x),
    lambda p: (p.mean(sp.KroneckerDelta(k, p.c)), "=", p.pick(0, binomial(n, p.c) * x**p.c * (1 - x) ** (n - p.c))),
    lambda p: (p.mean(1 / (k + 1)) * (n + 1) * x, "=", 1 - (1 - x) ** (n + 1)),
    lambda p: (p.mean(binomial(k, m)), "=", binomial(n, m) * x**m),
    lambda p: (p.mean(binomial(n - k, m) / binomial(n, m)), "=", (1 - x) ** m),
    lambda p: (binomial(p.i, m), "=", p.pick(binomial(p.i, p.i - m), binomial(p.i - 1, m) + binomial(p.i - 1, m - 1))),
    lambda p: (binomial(p.i, m), p.pick(">", ">="), p.pick(0, 1, binomial(p.i - 1, m))),
    lambda p: (factorial(p.i), p.pick("=", ">="), p.pick(p.i * factorial(p.i - 1), 2 ** (p.i - 1))),
    lambda p: (sp.Product(k + p.c, (k, 1, p.i)), "=", factorial(p.i + p.c)),
    lambda p: (sp.Product((m - k) / (n - k), (k, 0, p.pick(1, m - 1))), "=", 1 / binomial(n, m)),
    lambda p: (floor(p.a + p.b), p.pick(">=", "="), floor(p.a) + floor(p.b)),
    lambda p: (ceiling(n / 2) + floor(p.i / 2), "=", n),
    lambda p: (Max(p.a, p.b) * Min(p.a, 1), p.pick("<=", ">="), p.a * p.b),
    lambda p: ((-1) ** p.i * p.a**p.i, p.pick("=", ">="), p.pick((-p.a) ** p.i, -1)),
    lambda p: (_limit(p.a**k * p.pick(1, k, 1 / k)), "=", p.pick(0, 0, 1)),
    lambda p: (_limit((1 + p.a / k) ** k), "=", exp(p.a)),
    lambda p: (_limit((p.a * k + 1) / (p.b * k + 2)), "=", p.a / p.b),
    lambda p: (_limit(p.a**k / (p.a**k + p.b**k)), "=", p.pick(0, 1)),
    lambda p: (_limit(k**p.d * (sqrt(k + p.a) - sqrt(k))), "=", p.pick(0, p.a / 2)),
    lambda p: (sp.Integral(t**p.e, (t, 0, p.pick(1, p.a))), "=", p.pick(1, p.a ** (p.e + 1)) / (p.e + 1)),
    lambda p: (sp.Integral(1 / (t + p.c) ** 2, (t, 1, p.a)), "=", 1 / sp.S(1 + p.c) - 1 / (p.a + p.c)),
    lambda p: (sp.Derivative(p.a**p.e, x), "=", p.e * p.a ** (p.e - 1) * sp.diff(p.a, x)),
    *[lambda p: (p.term(2), p.pick("<=", ">=", "!=", ">"), p.pick(0, 1, p.term(1)))] * 6,
]


def _near_miss(law: tuple[Expr, str, Expr], rng: random.Random) -> tuple[Expr, str, Expr]:
    left, relation, right = law
    right = sp.sympify(right)
    changes = [
        (left, rng.choice(_NEAR[relation]), right),
        (left, relation, right + rng.choice((1, -1)) * Rational(1, 10**9)),
        (left, relation, right.xreplace({n: n + 1})),
        (left, relation, right.xreplace({x: 1 - x})),
    ]
    return rng.choice(changes)


def _hypotheses(symbols: set[Expr], rng: random.Random) -> list[Expr]:
    given = []
    for symbol in sorted(symbols, key=str):
        given += rng.choice(_integer_ranges(symbol) if symbol.is_integer else _real_ranges(symbol))
    for first, second in ((m, n), (x, y)):
        if {first, second} <= symbols:
            given += rng.choice([[first <= second], [first <= second], [first < second], [second <= first], []])
    return given


def statement(seed: int) -> Statement:
    rng = random.Random(seed)
    while True:
        try:
            law = rng.choice(_LAWS)(_Parts(rng))
            left, relation, right = _near_miss(law, rng) if rng.random() < 0.3 else law
            goal = _RELATIONS[relation](left, right, evaluate=False)
        except (TypeError, ValueError):  # SymPy refuses to compare a value that is not real.
            continue
        if goal.is_Relational and goal.free_symbols and not goal.has(sp.zoo, sp.nan, sp.I):
            over = n if n in goal.free_symbols and rng.random() < 0.3 else None
            return Statement(goal, _hypotheses(goal.free_symbols, rng), over)
