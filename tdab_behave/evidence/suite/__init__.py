"""What the tests really did: on any snapshot, and in the runs that the agent made."""
