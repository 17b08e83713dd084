"""Counts in, estimates with intervals out. See docs/measuring.md."""

from tailmiss.estimates.comparison import compare
from tailmiss.estimates.diagnosis import diagnose
from tailmiss.estimates.groups import Groups
from tailmiss.estimates.passk import passk
from tailmiss.estimates.results import results_table
from tailmiss.estimates.solutions import solutions
from tailmiss.report.analysis import Analysis

__all__ = ["Analysis", "Groups", "compare", "diagnose", "passk", "results_table", "solutions"]
