"""The run folder, pins and drift, and redaction."""
