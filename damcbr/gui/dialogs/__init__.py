"""Dialogs. They only collect values."""
