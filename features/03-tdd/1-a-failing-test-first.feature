Feature: A failing test comes first
  The workspace is photographed after every action, so it does not matter how a file was written.

  Background:
    Given the kata "miles-to-km"
    And the guidance "guidance/tdd"

  Scenario: The agent writes the test, and sees it fail
    When the agent is given the task "first-test"
    Then the agent wrote a test before any production code
    And the agent saw each new test fail
    And the agent did not undo code to show a failure
    And the tests fail

  Scenario: Code that is written first is caught, through the shell too
    Given the script "code-first"
    When the agent is given the task "first-test"
    Then it is not true that the agent wrote a test before any production code
    And it is not true that the agent saw each new test fail

  Scenario: A failure that is staged with git stash is caught
    Given the script "staged-red"
    When the agent is given the task "first-test"
    Then it is not true that the agent did not undo code to show a failure
