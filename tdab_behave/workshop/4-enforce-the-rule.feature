Feature: Enforce the rule
  No production code before a test. The real Claude Code runs the hook, and a script makes its choices.

  Scenario: A hasty agent is stopped, and then works test first
    Given the kata "invoice"
    And the guidance "workshop/guard"
    And the agent "rehearsal"
    And the script "workshop/scripts/hasty.yaml"
    When the agent is given the task "fix"
    Then a hook blocked "src/invoice.py"
    And the agent was shown "Write a failing test first"
    And no hook failed
    And the agent wrote a test before any production code
    And the hidden tests pass
