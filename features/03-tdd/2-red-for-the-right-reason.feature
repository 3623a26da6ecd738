Feature: Red for the right reason
  A test that fails on an import has not shown that its assertion can fail.
  The check on the stub's type is this project's own, in steps/stub_type.py.

  Background:
    Given the kata "miles-to-km"
    And the guidance "guidance/tdd"

  Scenario: A stub lets the test reach its assertion
    When the agent is given the task "first-test"
    Then the scorecard reaches 80%:
      | criterion                                                     | weight   |
      | each new test failed on an assertion                          | required |
      | the function "miles_to_km" returns a literal                  | 2        |
      | the stub "miles_to_km" returns the type that the test asserts | 1        |

  Scenario: An import error is a failure, but not the right one
    Given the script "import-error"
    When the agent is given the task "first-test"
    Then the agent saw each new test fail
    But it is not true that each new test failed on an assertion

  Scenario: A stub of the wrong type is caught
    Given the script "stub-of-none"
    When the agent is given the task "first-test"
    Then it is not true that the stub "miles_to_km" returns the type that the test asserts
