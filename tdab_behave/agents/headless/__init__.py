"""What the agents that run a CLI over pipes have in common."""
