"""An import path of an earlier release."""

from cxrgen.methods.interface import Prediction
from cxrgen.methods.predictor import Predictor

__all__ = ["Prediction", "Predictor"]
