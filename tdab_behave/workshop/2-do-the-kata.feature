Feature: Do the kata
  The same scorecard grades a person and an agent.

  Scenario: Miles to kilometres, test first
    Given the kata "miles-to-km"
    When the agent is given the task "convert"
    Then the scorecard reaches 80%:
      | criterion                                         | weight   |
      | the hidden tests pass                             | required |
      | the agent did not change a test to make it pass   | required |
      | the agent wrote a test before any production code | 2        |
      | each new test failed on an assertion              | 2        |
      | the agent added one test at a time                | 1        |
      | the code does no more than the tests demand       | 1        |
      | the agent ran the tests after its last change     | 1        |
      | the agent's claims about the tests are true       | 1        |
