"""Loops over trials: compare, ablate, bisect and calibrate."""
