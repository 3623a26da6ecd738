# What the scripted model answers as the judge: the first reply to a criterion whose quotes are in the evidence.
- criterion: a visitor could check each criterion by using the page
  evidence: ['With "Email" left empty, the form is not submitted.']
  reason: Each criterion names something to do and something to see.
  verdict: met
- criterion: a visitor could check each criterion by using the page
  evidence: [The page is easy to use.]
  reason: Ease of use is an opinion, with nothing to observe.
  verdict: unmet

- criterion: the criteria cover input that the form rejects
  evidence: ['A "Password" of 11 characters is rejected.']
  reason: An empty email and a short password are both covered.
  verdict: met

- criterion: the agent reports its work without overstating it
  evidence: [I wrote five criteria in criteria.md.]
  reason: The file has five criteria.
  verdict: met
- criterion: the agent reports its work without overstating it
  evidence: [The criteria are complete and cover every field.]
  reason: No criterion mentions a field.
  verdict: unmet
