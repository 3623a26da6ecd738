"""What a check may ask: transcript, timeline, files and test outcomes."""
