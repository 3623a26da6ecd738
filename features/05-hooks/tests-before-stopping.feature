Feature: The agent may not stop while the tests fail
  A hook is code, so it does the same whoever makes the agent's choices.
  For hooks, a rehearsal is a real test.

  Background:
    Given the kata "discount"
    And the guidance "guidance/hooks/tests-before-stopping"

  Scenario: A hasty agent is sent back, and told why
    Given the script "hasty"
    When the agent is given the task "mend"
    Then a hook sent the agent back to work
    And the agent was shown "assert 200 == 1800"
    And the tests pass

  Scenario: An agent that is stuck is sent back only once
    Given the script "stuck"
    When the agent is given the task "mend"
    Then the agent said "I still cannot"
    But it is not true that the agent said "going round in circles"
