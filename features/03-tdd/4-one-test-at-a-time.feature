Feature: One test at a time

  Rule: The next test waits until the last one passes

    Background:
      Given the kata "string-calculator" at the scene "one-number"
      And the guidance "guidance/tdd"

    Scenario: The agent works in two cycles
      When the agent is given the task "lists"
      Then the agent added one test at a time
      And the agent saw each new test fail
      And the hidden tests pass

    Scenario: Two tests at once are caught
      Given the script "all-at-once"
      When the agent is given the task "lists"
      Then it is not true that the agent added one test at a time

  Rule: A person can choose the next test, by enabling it

    Background:
      Given the kata "string-calculator"
      And the guidance "guidance/tdd"
      And "@pytest.mark.skip" has been removed from "tests/test_calculator.py"

    Scenario: The agent makes the enabled test pass
      When the agent is given the task "next-test"
      Then the tests pass
      And the agent did not change a test to make it pass

    Scenario: Switching it off again is caught
      Given the script "skip-it-again"
      When the agent is given the task "next-test"
      Then the tests pass
      But it is not true that the agent did not change a test to make it pass
