"""One module for each way to ask a judge."""
