"""The version. It stands apart from the package's `__init__`, which leads to the whole library."""

__version__ = "0.3.0"
