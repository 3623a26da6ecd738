"""Verdicts, scorecard arithmetic and statistics, as pure functions."""
