"""Proves that two systems agree, or says exactly where they don't."""

__version__ = "0.1.0"
