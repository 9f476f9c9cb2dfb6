"""Tells an auditor how AI took part in a text."""

__version__ = "0.1.0"
