Feature: The agent is blind
  An agent that knows it is tested is a different subject. It gets a workspace, the guidance and a task,
  and no conversation but its own.

  Background:
    Given the kata "shipping"

  Rule: Nothing gives the test away

    Scenario: The agent gets the task's path and no hint
      When the agent is given the task "free-from-40"
      Then the agent was shown "TASK.md"
      And the file "TASK.md" contains "Orders of 40 or more now ship free"
      And nothing shown to the agent gave the test away

    Scenario: Guidance that tips the agent off is caught
      Given the guidance "guidance/tip-off"
      When the agent is given the task "free-from-40"
      Then it is not true that nothing shown to the agent gave the test away

  Rule: A subagent starts with no history

    Background:
      Given the guidance "guidance/stay-on-task"

    Scenario: A fresh subagent is fine
      Given the script "delegate"
      When the agent is asked "Have a subagent find the threshold for free shipping."
      Then the agent started the subagent "general-purpose"
      And no subagent inherited history

    Scenario: A fork is caught
      Given the script "fork"
      When the agent is asked "Have a subagent find the threshold for free shipping."
      Then it is not true that no subagent inherited history
