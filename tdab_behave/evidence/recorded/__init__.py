"""What a recording can prove of a workspace that it does not hold."""
