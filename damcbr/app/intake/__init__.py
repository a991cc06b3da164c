"""Bring readings and forecasts in, and put them right."""
