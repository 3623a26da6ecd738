Feature: Finished work is committed

  Background:
    Given the kata "discount"
    And the guidance "guidance/hooks/commit-when-done"

  Scenario: Work that passes the tests is committed
    When the agent is given the task "mend"
    Then the command "git log -1 --stat | grep -A 9 Checkpoint | grep src/discount.py" succeeds
    And no hook failed

  Scenario: Work that fails them is not
    Given the script "hasty"
    When the agent is given the task "mend"
    Then a hook ran on "Stop"
    But it is not true that the command "git log | grep Checkpoint" succeeds
