"""The water: the dam's physics, an ensemble of inflows, and the levels that they would bring under a plan."""

from damcbr.dam.projection.backtest import LevelSkill, backtest_levels, score_levels
from damcbr.dam.projection.ensemble import Ensemble, Outlook
from damcbr.dam.projection.forecasts import MAX_DAYS, Forecast
from damcbr.dam.projection.hydraulics import HM3_A_DAY, FlowTiming, Hydraulics
from damcbr.dam.projection.outlook import Projection, fit_projection
from damcbr.dam.projection.physics import Physics
from damcbr.dam.projection.replay import Replay
from damcbr.dam.projection.water import Water

__all__ = [
    "HM3_A_DAY",
    "MAX_DAYS",
    "Ensemble",
    "FlowTiming",
    "Forecast",
    "Hydraulics",
    "LevelSkill",
    "Outlook",
    "Physics",
    "Projection",
    "Replay",
    "Water",
    "backtest_levels",
    "fit_projection",
    "score_levels",
]
