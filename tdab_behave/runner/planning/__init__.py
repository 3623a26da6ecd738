"""Looking over each scenario, and all that it depends on, before anything is spent."""
