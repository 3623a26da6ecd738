"""`tdab audit`: one scorecard over many recordings, with no feature file and no agent."""
