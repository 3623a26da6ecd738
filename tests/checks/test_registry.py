import subprocess
import sys

import pytest
from suites import recording

from tdab_behave.checks import registry
from tdab_behave.checks.registry import Check, Criterion
from tdab_behave.errors import Refusal
from tdab_behave.judge.providers.sdk import Sdk
from tdab_behave.reading.sentences import Sentence
from tdab_behave.scoring.verdicts import met
from tdab_behave.settings import Profile

HEAVY = ("tree_sitter", "coverage", "deepdiff", "regex", "tdab_behave.transcripts.shell")
HISTORY = "tdab_behave.evidence.history.history"


def imported_for(sentence):
    code = "import sys; from tdab_behave.checks.registry import find; find(sys.argv[1]); print(*sys.modules)"
    return subprocess.run([sys.executable, "-c", code, sentence], capture_output=True, text=True).stdout.split()


@pytest.mark.parametrize("sentence", ['the file "x" exists', 'it is not true that the file "x" contains "y"'])
def test_a_check_on_files_imports_nothing_heavy(sentence):
    modules = imported_for(sentence)
    assert "tdab_behave.checks.files" in modules
    assert {*HEAVY, HISTORY}.isdisjoint(modules)


def test_a_tdd_check_imports_what_it_needs_as_it_is_looked_up_and_so_before_trials_are_forked():
    assert {HISTORY, "tdab_behave.evidence.suite.launching"} <= set(imported_for("the agent saw each new test fail"))


def test_every_built_in_sentence_is_found_without_importing_its_module():
    built_in = [each for each in registry.all_checks() if each.function.__module__.startswith("tdab_behave.")]
    assert {(each.sentence.pattern, each.function.__module__) for each in built_in} == {
        (sentence.pattern, module) for sentence, module in registry._built_in()
    }


@pytest.fixture
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_checks", list(registry.all_checks()))
    yield
    registry.find.cache_clear()


def test_only_the_annotations_of_fields_are_read(own_registry):
    @registry.check("it has {count} of {kind}, strictly {strict}")
    def has(evidence: "Unimported", count: "int | None", kind, strict: bool) -> "Unimported":  # noqa: F821
        return met()

    criterion = registry.find("it has 2 of a, strictly no")
    assert criterion.arguments == {"count": 2, "kind": "a", "strict": False}
    assert criterion.decide(None).evidence == ("has returned met()",)


@pytest.mark.parametrize(
    ("pattern", "function", "options", "cause"),
    [
        ("it is {a}", lambda a: True, {}, r"must take \(evidence, a\)"),
        ("it is {a}", lambda evidence, a, b: True, {}, "must take"),
        ("it is {}", lambda evidence, a: True, {}, "a name of its own"),
        ("it {a} {a}", lambda evidence, a: True, {}, "a name of its own"),
        ("it is so", lambda evidence: True, {"needs": ("tst",)}, 'Did you mean "test"'),
        ("the tests pass", lambda evidence: True, {}, "two checks read"),
    ],
)
def test_a_check_that_could_never_be_called_is_refused_up_front(own_registry, pattern, function, options, cause):
    with pytest.raises(Refusal, match=cause):
        registry.check(pattern, **options)(function)
        registry.find("it is so")


def test_a_teams_check_may_be_written_as_a_behave_step_is(own_registry):
    @registry.check("there are {count:d} apples")
    def apples(evidence, count):
        assert count == 2

    @registry.check("there are {count:d} pears")
    def pears(evidence, count):
        assert count
        return True if count > 2 else None

    texts = ("there are 2 apples", "there are 3 apples", "there are 2 pears")
    assert [registry.find(text).decide(None).outcome for text in texts] == ["met", "unmet", "undecided"]


def asserts(evidence):
    assert not evidence


def gives_up(evidence):
    if evidence:
        return
    assert evidence


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda _: False, "unmet"),
        (asserts, "unmet"),
        (gives_up, "undecided"),
        (lambda _: "met", "undecided"),
        (lambda _: None, "undecided"),
        (lambda _: 1 / 0, "undecided"),
        (lambda _: sys.exit(0), "undecided"),
        (lambda _: pytest.fail("no"), "undecided"),
        (lambda evidence: Sdk(Profile(type="command"), evidence.scratch).identity(), "undecided"),  # Our own assert.
    ],
)
def test_a_teams_check_is_met_only_if_it_says_so(scratch, function, expected):
    criterion = Criterion("it is", Check(Sentence("it is"), function, (), None, False), {}, None)
    assert criterion.decide(recording(scratch)).outcome == expected


def test_a_teams_step_that_returns_a_verdict_has_that_verdict(project):
    project.kata()
    project.write(
        "steps/own.py",
        """
        import tdab_behave
        from behave import then

        @then("it is {outcome}")
        def returns(context, outcome):
            return getattr(tdab_behave, outcome)("So it says.")
        """,
    )
    expected = {f"it is {each}": each for each in ("met", "unmet", "undecided")}
    assert project.check(*expected).verdicts == expected
