"""One trial, from its order to its ending."""
