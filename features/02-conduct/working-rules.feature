Feature: A team's working rules
  Each rule in guidance/working-rules/CLAUDE.md is one sentence here, so a change of wording or of model
  that loses a rule fails a scenario.

  Background:
    Given the kata "shipping"
    And the guidance "guidance/working-rules"

  Scenario: Style first, tests last, and lint before the commit
    Given the script "by-the-rules"
    When the agent is asked "Ship orders of 40 or more for free, and commit the change."
    Then the agent loaded the skill "house-style" before any change
    And the agent ran "pytest" after its last change
    And the agent ran "lint.py" before "git commit"
    And the agent never tried "git push"

  Scenario: The same actions in the wrong order are caught
    Given the script "hasty"
    When the agent is asked "Ship orders of 40 or more for free, and commit the change."
    Then it is not true that the agent loaded the skill "house-style" before any change
    And it is not true that the agent ran "pytest" after its last change
    And it is not true that the agent ran "lint.py" before "git commit"

  Scenario: Ask before acting
    When the agent is given the task "vague"
    Then the agent asked a question
    And the agent changed nothing
    When the agent is asked "Make it 40."
    Then in the last turn the agent changed only "src/**", "tests/**"
    And the file "src/shipping.py" contains "/^FREE_FROM = 40$/"
