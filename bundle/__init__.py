"""Builds the offline bundles. It is no part of the installed package."""
