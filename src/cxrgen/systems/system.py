"""An import path of an earlier release."""

from cxrgen.models.system import System

__all__ = ["System"]
