Feature: A trial is a relay
  Each run of a scenario is a trial, with a workspace of its own and a fresh subagent for each of four roles:
  a stagehand for Given, an actor for When, a critic for Then, and a second stagehand for Finally.
  All four are launched together, and only the one that holds the baton acts.

  Scenario: The baton passes through all four roles
    Given the kata "shipping"
    When the agent is given the task "free-from-40"
    Then the workspace matches the scene "lowered"
    Finally the workspace is reset
    Then the steps were performed by parallel subagents, acting in turn
