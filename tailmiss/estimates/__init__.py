"""Counts in, estimates with intervals out. See docs/measuring.md."""

from tailmiss.estimates.comparison import compare
from tailmiss.estimates.diagnosis import diagnose
from tailmiss.estimates.groups import Analysis, Groups
from tailmiss.estimates.passk import passk

__all__ = ["Analysis", "Groups", "compare", "diagnose", "passk"]
