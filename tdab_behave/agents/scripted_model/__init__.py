"""A model on loopback whose choices come from a script, so that a real CLI can run with no key."""
