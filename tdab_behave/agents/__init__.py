"""One module for each way to run an agent, and the scripted model."""
