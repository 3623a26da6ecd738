Feature: Shell commands are logged

  Scenario: The log has the agent's command, and the agent is not disturbed
    Given the kata "discount"
    And the guidance "guidance/hooks/audit-log"
    When the agent is given the task "mend"
    Then the file ".claude/commands.jsonl" contains "python -m pytest -q"
    And the agent ran "python -m pytest -q"
    And no hook failed
