"""A run's course without sampling. It is an approximation: see docs/prediction.md."""

from tailmiss.simulation.prediction.forecast import APPROXIMATION, Prediction, predict, predict_all

__all__ = ["APPROXIMATION", "Prediction", "predict", "predict_all"]
