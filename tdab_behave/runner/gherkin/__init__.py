"""Feature files: their text, their tags, and the definition of each step."""
