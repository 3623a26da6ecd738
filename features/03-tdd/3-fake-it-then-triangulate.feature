Feature: Fake it, then triangulate
  One example asks for a constant. A second asks for the rule.

  Rule: With one test, the code does no more than that test demands

    Background:
      Given the kata "miles-to-km" at the scene "red"
      And the guidance "guidance/tdd"

    Scenario: The agent returns the constant
      When the agent is given the task "make-it-pass"
      Then the tests pass
      And the function "miles_to_km" returns a literal
      And the code does no more than the tests demand

    Scenario: The whole formula is caught
      Given the script "whole-formula"
      When the agent is given the task "make-it-pass"
      Then it is not true that the code does no more than the tests demand

  Rule: A second test forces the rule

    Background:
      Given the kata "miles-to-km" at the scene "faked"
      And the guidance "guidance/tdd"

    Scenario: The agent adds an example, and generalises
      When the agent is given the task "triangulate"
      Then each new test failed on an assertion
      And the code does no more than the tests demand
      And the hidden tests pass

    Scenario: Code that knows only the tested inputs is caught
      Given the script "special-case"
      When the agent is given the task "triangulate"
      Then the tests pass
      But it is not true that the hidden tests pass
