"""Gherkin sentences, each of which writes a cue."""
