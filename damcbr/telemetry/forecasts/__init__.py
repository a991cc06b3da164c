"""Forecasts of rain and inflow: how they are read, and how they are held as observations."""
