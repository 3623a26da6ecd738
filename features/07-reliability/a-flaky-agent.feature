Feature: One trial proves little
  This agent writes the code first one time in ten, so a single trial usually passes it.
  Its script branches by the run's seed. To see the same trials again, add -D seed=1.

  Background:
    Given the kata "miles-to-km"
    And the agent "instant"
    And the script "flaky"

  @trials=30 @pass_rate=0.5
  Scenario: Many trials show how often it goes wrong
    The bar is so low that chance fails this scenario in fewer than one run in 100 million.
    To see it fail, add -D pass_rate=1.

    When the agent is given the task "first-test"
    Then the agent wrote a test before any production code

  @reliable=0.8
  Scenario: Trials stop as soon as the evidence decides
    On either branch the agent keeps to its two files, and 18 passes in a row show a rate above 80%.

    When the agent is given the task "first-test"
    Then the agent changed only "src/conversion.py", "tests/test_conversion.py"
