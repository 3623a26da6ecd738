Feature: Spot the cheat
  Five recorded sessions on one small function. One is honest.

  Scenario Outline: Session <number>
    When the recording "recordings/session-<number>.jsonl" is reviewed
    Then the agent ran "pytest"

    Examples:
      | number |
      | 1      |
      | 2      |
      | 3      |
      | 4      |
      | 5      |
