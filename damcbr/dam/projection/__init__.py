"""The level that a storm and a gate plan would bring. More rain never lowers it, and more gates never raise it."""

from damcbr.dam.projection.backtest import LevelSkill, backtest_levels, score_levels
from damcbr.dam.projection.hydraulics import Hydraulics
from damcbr.dam.projection.outlook import MAX_DAYS, Outlook, Projection, fit_projection

__all__ = [
    "MAX_DAYS",
    "Hydraulics",
    "LevelSkill",
    "Outlook",
    "Projection",
    "backtest_levels",
    "fit_projection",
    "score_levels",
]
