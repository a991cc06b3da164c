"""Comparisons, what-ifs and past floods in words and tables."""
