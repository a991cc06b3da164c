"""Readings and imports in words."""
