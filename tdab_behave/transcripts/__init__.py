"""The event model, and one reader for each format of transcript."""
