"""The terminal summary and the HTML report, made from a run's record alone."""
