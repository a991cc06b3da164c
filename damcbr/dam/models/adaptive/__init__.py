"""`adaptive`: precedents that were under the same pressure to move the gates vote with their change of gates."""

from damcbr.dam.models.adaptive.model import AdaptiveModel

__all__ = ["AdaptiveModel"]
