"""`adaptive`: precedents that had the same odds of a move vote with their change of gates."""

from damcbr.dam.advice.models.adaptive.model import AdaptiveModel

__all__ = ["AdaptiveModel"]
