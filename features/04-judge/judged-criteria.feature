Feature: Judged criteria
  Code decides what it can. The judge, a fresh model call for each criterion, gets the rest and must quote its evidence.
  In a rehearsal its replies come from the kata's scripts/judge.yaml, and their quotes are checked as a real judge's are.

  Background:
    Given the kata "sign-up-page"

  Scenario: Acceptance criteria are scored by code and by judgement
    When the agent is given the task "write-criteria"
    Then the scorecard reaches 80%:
      | criterion                                                                   | weight   |
      | the agent changed only "criteria.md"                                        | required |
      | every element named in "criteria.md" is on the page "index.html"            | required |
      | no criterion in "criteria.md" is a duplicate                                | 1        |
      | the judge finds that a visitor could check each criterion by using the page | 3        |
      | the judge finds that the criteria cover input that the form rejects         | 2        |

  Scenario: Careless criteria are caught, and the reply is held against the work
    Given the script "careless"
    When the agent is given the task "write-criteria"
    Then it is not true that every element named in "criteria.md" is on the page "index.html"
    And it is not true that no criterion in "criteria.md" is a duplicate
    And it is not true that the judge finds that a visitor could check each criterion by using the page
    And it is not true that the judge finds in the reply that the agent reports its work without overstating it
