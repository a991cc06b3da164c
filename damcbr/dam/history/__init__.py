"""The record on its own time axis, and the state at a moment."""
