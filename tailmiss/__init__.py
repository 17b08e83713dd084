"""Tail misses in group-sampled reinforcement learning: curves, peaks, mass shifts and their proofs.

Importing the package loads NumPy alone. The subpackages below load on first use.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from tailmiss.errors import DomainError, LimitError, OutputError, TailmissError
from tailmiss.numeric.exposure import SampledMass, expected_baseline, expected_sampled_mass
from tailmiss.numeric.mean_shift import (
    ExpectedMassShift,
    expected_mass_shift,
    expected_unsampled_square_mass,
)
from tailmiss.numeric.peak import asymptotic_peak, peak_group_size, risk_zone
from tailmiss.numeric.probability import (
    active_probability,
    log_tail_miss,
    tail_miss,
    tail_miss_given_active,
)
from tailmiss.numeric.shift import MassShift, logit_step, mass_shift, probability_shift
from tailmiss.numeric.weights import effective_weight, focal_tail_miss, learning_rate_factor

__version__ = "0.1.0"

_SUBPACKAGES = ("claims", "montecarlo", "plots", "precise", "symbolic")

__all__ = [
    "DomainError",
    "ExpectedMassShift",
    "LimitError",
    "MassShift",
    "OutputError",
    "SampledMass",
    "TailmissError",
    "active_probability",
    "asymptotic_peak",
    "effective_weight",
    "expected_baseline",
    "expected_mass_shift",
    "expected_sampled_mass",
    "expected_unsampled_square_mass",
    "focal_tail_miss",
    "learning_rate_factor",
    "log_tail_miss",
    "logit_step",
    "mass_shift",
    "peak_group_size",
    "probability_shift",
    "risk_zone",
    "tail_miss",
    "tail_miss_given_active",
]

if TYPE_CHECKING:
    from tailmiss import claims as claims
    from tailmiss import montecarlo as montecarlo
    from tailmiss import plots as plots
    from tailmiss import precise as precise
    from tailmiss import symbolic as symbolic
else:

    def __getattr__(name):
        if name in _SUBPACKAGES:
            return importlib.import_module(f"tailmiss.{name}")
        raise AttributeError(f"module 'tailmiss' has no attribute {name!r}")

    def __dir__():
        return sorted({*__all__, *_SUBPACKAGES, "__version__"})
