"""Storms, past floods and plans of release."""
