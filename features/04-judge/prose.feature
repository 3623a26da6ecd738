@prose
Feature: Scenarios in plain prose
  Under @prose, a step with no definition goes to its role's model as written: Given and Finally each to a fresh
  stagehand, When to the agent, and Then to the judge. In a rehearsal, each plays the kata's script of that name.

  Scenario: The next TDD step, with no Python
    Given the kata "next-step"
    And the disabled test has been enabled
    When an agent takes the next TDD step
    Then the agent read no more than it needed
    And the agent changed only "src/conversion.py"
    Finally the fixture is put back
