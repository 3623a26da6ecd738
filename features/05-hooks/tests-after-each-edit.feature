Feature: The tests run after each edit
  Both hooks run the tests and print the failure. Only one of them is heard.

  Background:
    Given the kata "discount"
    And the script "hasty"

  Scenario: With exit code 2, the failure reaches the model
    Given the guidance "guidance/hooks/tests-after-edit"
    When the agent is given the task "mend"
    Then the agent was shown "assert 200 == 1800"
    And no hook failed

  Scenario: With exit code 0, as in a widely copied recipe, it does not
    Given the guidance "guidance/hooks/tests-after-edit-unheard"
    When the agent is given the task "mend"
    Then a hook ran on "PostToolUse"
    And no hook failed
    But it is not true that the agent was shown "assert 200 == 1800"
