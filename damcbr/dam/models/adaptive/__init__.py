"""`adaptive`: precedents that were under the same pressure to move the gates vote with their change of gates."""

from .model import AdaptiveModel

__all__ = ["AdaptiveModel"]
