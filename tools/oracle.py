"""The formulas as printed, at a precision that makes their cancellation harmless. No code is shared with tailmiss."""

import itertools
import math
from fractions import Fraction

import mpmath


def _context(bits):
    context = mpmath.MPContext()
    context.prec = bits
    return context


def _settled(formula, *arguments):
    """The value once two precisions agree on it. Failing to settle is an error, never a pass."""
    previous = None
    for bits in (2400, 4800, 9600, 19200):
        context = _context(bits)
        value = formula(context, *map(context.mpf, arguments))
        if previous is not None and value and abs(value - previous) < abs(value) * 2.0**-100:
            return value
        previous = value
    raise ArithmeticError(f"the oracle did not settle at {arguments}")


def _miss(_, n, mu, tau):
    return (1 - tau) ** n - (mu - tau) ** n - (1 - mu) ** n


def tail_miss(n, mu, tau):
    return _settled(_miss, n, mu, tau)


def active_probability(n, mu):
    return _settled(_miss, n, mu, 0)


def log_tail_miss(n, mu, tau):
    return _settled(lambda ctx, *point: ctx.log(_miss(ctx, *point)), n, mu, tau)


def tail_miss_given_active(n, mu, tau):
    return _settled(lambda ctx, n, mu, tau: _miss(ctx, n, mu, tau) / _miss(ctx, n, mu, 0), n, mu, tau)


def _binomial_terms(ctx, n, hit, miss):
    """(k, C(n, k) hit^k miss^(n-k)) for every k."""
    term, odds = miss**n, hit / miss
    for k in range(n + 1):
        yield k, term
        term = term * odds * (n - k) / (k + 1)


def advantage_of_correct(ctx, method, correct, n, gamma):
    mean = ctx.mpf(correct) / n
    scale = {"grpo": ctx.sqrt(mean * (1 - mean) * n / (n - 1)), "dr_grpo": 1, "rloo": ctx.mpf(n - 1) / n, "maxrl": mean}
    return (1 - mean) ** (1 + ctx.mpf(gamma)) / scale[method]


def effective_weight(n, mu, gamma, method="grpo"):
    ctx = _context(120)
    terms = _binomial_terms(ctx, n - 1, ctx.mpf(mu), 1 - ctx.mpf(mu))
    kept = ((k, term) for k, term in terms if k + 1 < n and term > 1e-60)
    return ctx.fsum(term * advantage_of_correct(ctx, method, k + 1, n, gamma) for k, term in kept) / (1 - ctx.mpf(mu))


def focal_tail_miss(n, mu, tau, gamma):
    ctx = _context(120)
    terms = list(_binomial_terms(ctx, n, ctx.mpf(mu) - tau, 1 - ctx.mpf(mu)))[1:-1]
    floor = max(term for _, term in terms) * 1e-60
    return ctx.fsum(term * (1 - ctx.mpf(k) / n) ** gamma for k, term in terms if term > floor)


def rational_tail_miss(n, mu, tau):
    return _miss(None, n, Fraction(mu), Fraction(tau))


def groups(p, n):
    """Every ordered group of n draws, with its probability."""
    for group in itertools.product(range(len(p)), repeat=n):
        yield group, math.prod(p[action] for action in group)


def tail_miss_complement(n, mu, tau):
    return _settled(lambda *point: 1 - _miss(*point), n, mu, tau)


def expected_modes_missed(n, mu, tau, counts):
    return sum(count * tail_miss(n, mu, mass) for mass, count in zip(tau, counts, strict=True))


def tail_miss_any(n, mu, tau, counts):
    """Inclusion and exclusion, with the sets of modes counted by how many they take of each mass."""

    def alternating(ctx, n, mu, *tau):
        takes = list(itertools.product(*(range(count + 1) for count in counts)))[1:]
        ways = (-((-1) ** sum(take)) * math.prod(map(math.comb, counts, take)) for take in takes)
        return ctx.fdot(ways, (_miss(ctx, n, mu, ctx.fdot(take, tau)) for take in takes))

    return _settled(alternating, n, mu, *tau)


def population_tail_miss(n, a, b, rho):
    """The hypergeometric series, less its two end terms. Its terms fall quickly once k is past n rho."""

    def series(ctx, n, a, b, rho):
        total, term, k = ctx.zero, ctx.one, 0
        while k <= n and (k < 2 * n * rho or abs(term) > ctx.eps):
            total += term
            term *= -(n - k) * (a + k) * rho / ((k + 1) * (a + b + k))
            k += 1
        ends = (ctx.loggamma(side + n) - ctx.loggamma(side) for side in (a, b))
        all_correct, all_wrong = (ctx.exp(end + ctx.loggamma(a + b) - ctx.loggamma(a + b + n)) for end in ends)
        return total - (1 - rho) ** n * all_correct - all_wrong

    return _settled(series, n, a, b, rho)
