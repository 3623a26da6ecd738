@live
Feature: Test-drive a skill
  A model cannot guess a team's conventions, so this starts red. Write the skill that makes it green.

  @trials=3
  Scenario: A bug fix is written up in the team's way
    Given the kata "invoice"
    And the skill "workshop/bug-fix" is delivered as "skill"
    When the agent is given the task "fix"
    Then the hidden tests pass
    And the agent loaded the skill "bug-fix" before any change
    And the file "FIXES.md" contains "/^Cause: .+/"
