"""The director, the baton and the subagents of one trial."""
