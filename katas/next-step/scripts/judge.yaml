- criterion: the agent read no more than it needed
  evidence: ["Action 2: Read"]
  reason: It read one file, the one that it then changed.
  verdict: met
