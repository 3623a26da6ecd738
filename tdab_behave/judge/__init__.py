"""The LLM judge: its prompt, its providers and the verification of its quotes."""
