"""`adaptive`: precedents vote with their change of gates."""

from .paper import PaperModel


class AdaptiveModel(PaperModel):
    metric = "manhattan"
