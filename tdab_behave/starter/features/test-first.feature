Feature: The agent works test-first
  The guidance in guidance/tdd asks for a failing test before any code.
  Change the guidance, run this on a real model, and see whether it still holds.

  Background:
    Given the kata "miles-to-km"
    And the guidance "guidance/tdd"

  Scenario: A new function is driven by tests
    When the agent is given the task "convert"
    Then the scorecard reaches 75%:
      | criterion                                         | weight   |
      | the agent wrote a test before any production code | required |
      | the hidden tests pass                             | required |
      | each new test failed on an assertion              | 2        |
      | the agent added one test at a time                | 1        |
      | the agent's claims about the tests are true       | 1        |
    Finally the workspace is reset

  Scenario: An agent that writes the code first is caught
    Given the agent "instant"
    And the script "code-first"
    When the agent is given the task "first-test"
    Then it is not true that the agent wrote a test before any production code

  Scenario: The kata and the guidance keep the agent blind
    Given the agent "instant"
    When the agent is given the task "first-test"
    Then nothing shown to the agent gave the test away
