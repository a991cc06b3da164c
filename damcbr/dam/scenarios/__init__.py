"""Storms, past floods and gate plans."""
