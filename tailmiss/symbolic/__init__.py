"""The theory derived in SymPy, step by step. Nothing here uses the numeric code.

>>> derive_tail_miss().result
-(1 - mu)**N + (1 - tau)**N - (mu - tau)**N
>>> derive_tail_miss()["no_rare"].latex()
'\\\\Pr(\\\\text{no rare}) = \\\\left(1 - \\\\tau\\\\right)^{N}'
"""

from tailmiss.symbolic import symbols
from tailmiss.symbolic.derivation import Derivation, Step
from tailmiss.symbolic.groups import derive_active_probability, derive_tail_miss
from tailmiss.symbolic.printing import latex
from tailmiss.symbolic.symbols import N, mu, rho, tau
from tailmiss.symbolic.update import (
    derive_correct_shift,
    derive_logit_step,
    derive_probability_shift,
    derive_unsampled_shift,
)

__all__ = [
    "Derivation",
    "N",
    "Step",
    "derive_active_probability",
    "derive_correct_shift",
    "derive_logit_step",
    "derive_probability_shift",
    "derive_tail_miss",
    "derive_unsampled_shift",
    "latex",
    "mu",
    "rho",
    "symbols",
    "tau",
]
