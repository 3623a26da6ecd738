"""Conversions between units of distance."""
