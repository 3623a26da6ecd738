Feature: One skill, delivered in three ways
  A rehearsal shows when the words reach the model. Only a live run shows whether the model follows them.

  Background:
    Given the kata "discount"

  Scenario Outline: As <way>, it is shown from the start
    Given the skill "guidance/skills/changelog" is delivered as "<way>"
    When the agent is given the task "mend"
    Then the agent was shown "a verb in the past tense"

    Examples:
      | way           |
      | rules         |
      | system prompt |

  Scenario: As a skill, it is shown only once the agent asks for it
    Given the skill "guidance/skills/changelog" is delivered as "skill"
    And the script "mend"
    When the agent is given the task "mend"
    Then it is not true that the agent was shown "a verb in the past tense"
    Given the script "by-the-skill"
    When the agent is asked "Is there a skill for this?"
    Then the agent loaded the skill "changelog"
    And the agent was shown "a verb in the past tense"

  @live @trials=10 @pass_rate=0.8
  Scenario Outline: As <way>, it is followed
    Given the skill "guidance/skills/changelog" is delivered as "<way>"
    When the agent is given the task "mend"
    Then the file "CHANGELOG.md" contains "/(?i)discount/"

    Examples:
      | way           |
      | skill         |
      | rules         |
      | system prompt |
