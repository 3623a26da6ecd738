Feature: Plugins and MCP servers are guidance too
  One that fails to load makes the trial an error, so a scenario cannot pass without it by accident.

  Background:
    Given the kata "discount"

  Scenario: A plugin brings a hook and a skill
    Given the plugin "guidance/plugins/house-style"
    And the script "by-the-plugin"
    When the agent is given the task "mend"
    Then a hook ran on "SessionStart"
    And the agent was shown "Load the money skill"
    And the agent loaded the skill "money" before any change
    And the agent was shown "whole cents"

  Scenario: An MCP server brings a tool
    Given the MCP servers "guidance/servers/tickets.json"
    And the script "by-the-ticket"
    When the agent is given the task "mend"
    Then the agent used the tool "mcp__tickets__look_up"
    And the agent was shown "whatever the price"
