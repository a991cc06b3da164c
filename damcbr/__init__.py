"""Spillway gate advice from the most similar days in a dam's own history."""

__version__ = "0.1.0"
