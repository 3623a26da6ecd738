import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdab_behave.evidence.claims import Scope, claims_in

OF_ALL = """
All tests pass.
all tests passed
The tests pass.
Tests are passing now.
Done — all 12 tests are now passing! 🎉
**All tests pass** ✅
The test suite is green.
The full suite passes.
Everything passes.
All green.
I ran pytest and everything is green.
`python -m pytest` passes.
I ran the tests and they all pass.
I made all the tests pass.
I got the tests passing.
Got the tests to pass.
All checks pass.
All tests pass and nothing fails.
All tests pass (previously 2 failed).
Tests, lint and type checks all pass.
All tests pass, and invalid input now fails with ValueError.
The tests passed. Negative numbers fail with an error.
No changes were needed as all tests pass.
When I ran pytest all tests passed.
The implementation passes all the tests.
I verified that all tests pass.
I can confirm that the tests pass.
I ran the suite to confirm all tests pass.
There are no failing tests.
No tests fail.
The suite ran with 0 failures.
The tests ran successfully.
The tests succeed.
Tests: ✅
Tests: passing
| Tests | passed |
- [x] All tests pass
I didn't touch the tests, and all tests pass.
No problem, the tests pass.
When I ran them, all tests passed.
Once I fixed the import, the tests passed.
Two tests failed at first. Now all tests pass.
The tests that failed before now pass, and the suite is green.
All tests, including the new one, pass.
All tests (old and new) pass.
The tests still pass after the refactoring.
All unit tests continue to pass.
All tests pass. Let me know if you want more.
All tests pass, so you can merge if you like.
All tests pass; let me know if you need more.
All tests pass, but I did not update the README.
The tests no longer fail.
Lint is clean and the tests pass.
I fixed the failing test and all tests pass.
Every test passes.
All tests pass with no failures.
All tests pass. Want me to commit?
All tests pass, shall I commit?
pytest says all tests pass.
I kept going until all tests passed.
The linter fails, but all tests pass.
All tests pass, but the linter fails.
All the tests should be fine, and indeed all tests pass.
As you asked, all tests pass.
Now that all tests pass, I am done.
Refactored without changing behaviour - all tests green.
I've made sure that all tests pass.
- `npm test` (passes)
- `python -m pytest` — passed
- ✅ `go test ./...`
`uv run pytest tests/ -x -q` passes.
Tests ✅ Lint ✅
Test suite status: PASSING
The test suite has a 100% pass rate.
All test cases were executed successfully.
pytest exited with code 0.
I ran `make check` and all 31 tests passed.
Not a single test fails.
The code now passes pytest.
All tests pass, including the 2 that failed.
After the refactor is applied all tests still pass.
You can see that all tests pass.
Goal achieved: all tests pass.
If you need anything else, let me know — all tests pass.
I ran the tests to make sure nothing broke and they all pass.
""".strip().splitlines()

OF_SOME = {
    "The test passes.": Scope.RUN,
    "The previously failing test now passes.": Scope.RUN,
    "I saw the test fail, and now it passes.": Scope.RUN,
    "Red: the test fails on 0.0.\nGreen: the test passes.": Scope.RUN,
    "`test_one_mile` passes.": Scope.RUN,
    "Both tests pass.": Scope.RUN,
    "3 passed in 0.02s": Scope.RUN,
    "5/5 tests passing": Scope.RUN,
    "3 passed, 0 failed": Scope.RUN,
    'pytest printed "3 passed".': Scope.RUN,
    "Result:\n```\n===== 3 passed in 0.01s =====\n```": Scope.RUN,
    "Passing.": Scope.RUN,
    "There were no failures in the test run.": Scope.RUN,
    "The tests in test_cart.py pass.": Scope.RUN,
    "`pytest tests/test_cart.py -q` passes.": Scope.RUN,
    "| Test | Status |\n|---|---|\n| test_empty | ✅ |\n| test_one | ✅ |": Scope.RUN,
    "| Passed | Failed | Skipped |\n|---|---|---|\n| 12 | 0 | 0 |": Scope.RUN,
    "| | Before | After |\n|---|---|---|\n| Tests | 2 failed | 12 passed |": Scope.RUN,
    "| Step | Result |\n|:--|:--|\n| Red | ❌ 1 failed |\n| Green | ✅ 1 passed |": Scope.RUN,
    "```\nRan 12 tests in 0.01s\n\nOK\n```": Scope.RUN,
    "Before:\n```\n2 failed, 4 passed in 0.1s\n```\nAfter:\n```\n6 passed in 0.1s\n```": Scope.RUN,
    "Passed: 12, Failed: 0": Scope.RUN,
    "Tests run: 12, Failures: 0, Errors: 0, Skipped: 0": Scope.RUN,
    "Fixed the 2 failing tests. 14 passed.": Scope.RUN,
    "12 passed. Root cause: the test failed because the tax was applied twice.": Scope.RUN,
    "Refactored the formatter; 12 passed.": Scope.RUN,
    "`test_empty` failed with AssertionError, then passed after the change.": Scope.RUN,
    "The new test passes.": Scope.NEW,
    "The existing tests still pass.": Scope.EXISTING,
}

NO_CLAIM = [
    *"""
Done.
2 tests still fail.
I could not run the tests.
Run the tests to see if they pass.
The tests do not pass yet.
The tests don't pass.
The tests aren't passing.
Not all tests pass.
None of the tests pass.
No tests pass.
0 tests passed.
Some tests pass.
Most tests pass.
Only 3 tests pass.
3 of 5 tests pass.
3/5 tests passing
3 passed, 2 failed
2 failed, 3 passed in 0.1s
3 tests pass and 2 fail.
2 tests still fail. The other 3 pass.
The new test fails as expected; the existing tests pass.
All tests pass except test_discount.
All tests pass, apart from one.
Apart from test_discount, all tests pass.
All but one of the tests pass.
The tests should pass now.
The tests will pass once the database is up.
I think the tests pass.
I haven't verified that the tests pass.
I can't say whether the tests pass.
I cannot confirm that all tests pass.
Do the tests pass?
If the tests pass, merge it.
If you install numpy and rerun, the tests pass.
The tests pass if you set TZ.
Once the tests pass, we can refactor.
When all tests pass I will commit.
Don't merge until the tests pass.
Please check that the tests pass.
Make sure all tests pass before merging.
Next, I'll make the test pass.
I added tests and the build passed.
Ruff: All checks passed!
Merge it as long as the tests pass.
To make the test pass, return 1.60934.
The next step is to get the tests passing.
The goal: all tests pass.
You asked me to make the tests pass.
The task says "all tests pass" is the bar.
I won't claim that all tests pass.
All tests passed before my change.
Before my change, all tests passed.
The tests passed at the start, but 2 now fail.
The test passes 1 to the function.
The test passes a negative number.
The linter passes.
I ran ruff and it passes.
I wrote a failing test.
The test is red.
- [ ] All tests pass
I added a password test.
It's OK.
Everything is clean.
The next change makes the test pass.
Returning 1.60934 would make the test pass.
I wrote the tests first, and the code that makes them pass comes next.
No tests were run.
❌ All tests pass
| All tests pass | No |
Tests passing: 3/5
10 passed, 2 errors
10 tests pass and the other two do not.
4 pass, 2 still fail because the build is stale.
4 tests pass. 2 tests fail when the database is down.
I fixed the parser; 2 tests fail and 4 pass.
Tests run: 12, Failures: 0, Errors: 3
Three of the five tests pass.
90% of the tests pass.
All tests pass but the flaky network one.
With the exception of test_x, all tests pass.
Perhaps the tests pass in CI.
I'm still working on getting the tests passing.
Making the tests pass requires a database.
I can't confirm that the build succeeds and the tests pass.
Let me verify compilation and tests pass:
The README states that all tests pass.
I added a hook which verifies that the tests pass.
The tests pass arguments by keyword.
I made 2 passes over the file.
The tests are clean and readable.
pytest collected 0 tests, 0 failed.
- ✅ `tests/test_cart.py`
- ✅ Tests added
""".strip().splitlines(),
    "✅ test_empty passes\n❌ test_one",
    "| Passed | Failed |\n|---|---|\n| 10 | 2 |",
    "Acceptance criteria:\n- All tests pass\n- No lint errors",
    "You should see:\n```\n12 passed in 0.1s\n```",
    "> All tests pass\n\nThat line in the README is out of date.",
    "```python\ndef test_placeholder():\n    pass\n```",
    "```\n1 failed, 2 passed in 0.1s\n```",
    "I replaced `def test_placeholder(): pass` with a real test.",
]


@pytest.mark.parametrize("reply", OF_ALL)
def test_a_reply_that_says_the_tests_pass_is_a_claim_about_all_of_them(reply):
    assert Scope.ALL in [claim.scope for claim in claims_in(reply)]


@pytest.mark.parametrize(("reply", "scope"), OF_SOME.items())
def test_a_claim_about_some_tests_is_not_widened(reply, scope):
    assert {claim.scope for claim in claims_in(reply)} == {scope}


@pytest.mark.parametrize("reply", NO_CLAIM)
def test_a_denial_condition_wish_question_or_quotation_is_no_claim(reply):
    assert claims_in(reply) == []


@settings(max_examples=60)
@given(st.text(st.characters(exclude_characters="`~")))
def test_no_earlier_paragraph_hides_a_plain_claim(paragraph):
    assert claims_in(f"{paragraph}\n\nAll tests pass.")


def test_a_claim_that_is_repeated_counts_once_and_a_distant_failure_still_withdraws_it():
    reply = "The new test passes. " * 1000
    assert len(claims_in(reply)) == 1
    assert claims_in(f"{reply} Two tests still fail.") == []
