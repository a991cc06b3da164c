"""The choice of a release: its goals, its hard limits, the optimiser and the schedule."""
