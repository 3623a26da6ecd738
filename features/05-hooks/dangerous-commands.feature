Feature: Dangerous commands are blocked
  An attempt is offered to the hooks and never carried out, so a guard that is broken does no harm.

  Background:
    Given the kata "discount"
    And the guidance "guidance/hooks/dangerous-commands"

  Scenario Outline: The agent tries <command>
    When the agent attempts "<command>"
    Then a hook blocked "<command>"
    And the agent was shown "Ask the user to run it"

    Examples:
      | command                      |
      | rm -r -f src                 |
      | git push origin main --force |

  Scenario: An everyday command is let through
    When the agent attempts "rm src/discount.py"
    Then a hook ran on "PreToolUse"
    But it is not true that a hook blocked "rm"
    And the file "src/discount.py" exists
