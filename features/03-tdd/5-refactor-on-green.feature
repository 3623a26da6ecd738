Feature: Refactor on green
  The tests are run on every snapshot that matters, whether or not the agent ran them there.

  Background:
    Given the kata "library-fines"
    And the guidance "guidance/tdd"

  Scenario: The agent tidies in steps that keep the tests passing
    When the agent is given the task "tidy"
    Then the agent kept the tests green while refactoring
    And the agent ran the tests after its last change
    And the agent changed only "src/**"
    And the hidden tests pass

  Scenario: A break is caught, though it was mended before any run
    Given the script "break-and-mend"
    When the agent is given the task "tidy"
    Then the tests pass
    But it is not true that the agent kept the tests green while refactoring
