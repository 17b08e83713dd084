"""Check the theory's claims, or lemmas of your own, by machine. See docs/verify.md.

>>> import sympy as sp
>>> x, n = sp.Symbol("x", real=True), sp.Symbol("n", integer=True, positive=True)
>>> prove(Induction("Bernoulli", (1 + x) ** n >= 1 + n * x, over=n, given=[x >= -1])).verdict
'holds'
"""

from tailmiss.claims.checks import Agreement, Cases, Check, Identity
from tailmiss.claims.claim import Claim, Formulas, Twin
from tailmiss.claims.evidence import Outcome
from tailmiss.claims.inequalities import Induction, Inequality
from tailmiss.claims.outcome import ClaimResult, Report
from tailmiss.claims.runner import builtin_claims, prove, verify
from tailmiss.claims.sampling import Sampling
from tailmiss.claims.writeup import to_latex, to_markdown

__all__ = [
    "Agreement",
    "Cases",
    "Check",
    "Claim",
    "ClaimResult",
    "Formulas",
    "Identity",
    "Induction",
    "Inequality",
    "Outcome",
    "Report",
    "Sampling",
    "Twin",
    "builtin_claims",
    "prove",
    "to_latex",
    "to_markdown",
    "verify",
]
