"""What a run does with its scenarios: run, carry over, shard, resume or rescore them."""
