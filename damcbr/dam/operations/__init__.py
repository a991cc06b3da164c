"""What operators do and say: moves, warnings, and their checks."""
