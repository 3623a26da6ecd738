"""All that touches behave's internals."""
