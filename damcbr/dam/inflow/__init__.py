"""The futures: what may flow in, from predictors, precedents and forecasts."""
