"""Advantages and losses for NumPy, PyTorch and JAX. The modules `trl` and `verl` plug them into those trainers.

See docs/training.md.
"""

from tailmiss.training.advantages import focal_weight, group_advantages
from tailmiss.training.objectives import policy_loss

__all__ = ["focal_weight", "group_advantages", "policy_loss"]
