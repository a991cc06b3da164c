"""The outlook by itself, from a plain table of days."""

from damcbr.dam.forecast import MAX_DAYS, Forecast
from damcbr.dam.outlook import Outlook
from damcbr.dam.reservoir.hydraulics import FlowTiming, Hydraulics

__all__ = ["MAX_DAYS", "FlowTiming", "Forecast", "Hydraulics", "Outlook"]
