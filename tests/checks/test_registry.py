import subprocess
import sys

import pytest

from tdab_behave.checks import registry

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


def test_a_teams_check_may_be_written_as_a_behave_step_is(monkeypatch):
    monkeypatch.setattr(registry, "_checks", list(registry.all_checks()))

    @registry.check("there are {count:d} apples")
    def apples(evidence, count):
        assert count == 2

    @registry.check("there are {count:d} pears")
    def pears(evidence, count):
        assert count
        return True if count > 2 else None

    texts = ("there are 2 apples", "there are 3 apples", "there are 2 pears")
    assert [registry.find(text).decide(None).outcome for text in texts] == ["met", "unmet", "undecided"]
