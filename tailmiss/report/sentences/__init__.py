"""The findings of each command in words. A sentence claims no more than an interval allows."""

from tailmiss.report.sentences.of_comparison import comparison
from tailmiss.report.sentences.of_diagnosis import OwnSize, diagnosis
from tailmiss.report.sentences.of_rates import pass_rates, solutions

__all__ = ["OwnSize", "comparison", "diagnosis", "pass_rates", "solutions"]
