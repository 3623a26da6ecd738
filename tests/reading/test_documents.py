"""YAML as people write it."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tdab_behave.agents.script import Script
from tdab_behave.errors import Refusal
from tdab_behave.reading.documents import load
from tdab_behave.settings import Settings
from tdab_behave.workspace.kata import KataSpec, load_kata


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    file = tmp_path_factory.mktemp("yaml") / "a.yaml"

    def read(text, shape):
        file.write_text(text)
        return load(file, shape)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "agents:\n\tone:\n\t\ttype: scripted\n\t\tmodel: a b\n",
        "agents:\n  one:\n\ttype: scripted\n\tmodel: a b\n",
        "agents:\n\xa0\xa0one:\n\xa0 \xa0 type:\xa0scripted\n    model:\ta b\n",
        "agents:\n  one: {type: “scripted”, model: ‘a b’}\n",
        "agents:\n  one: {type:\xa0scripted,\xa0model:\xa0a b}\n",
        "agents:\n  one:\n    type: scripted\xa0\n    model: a b # 2nd\n    max_turns: 100 #1 is too few\n",
    ],
)
def test_tabs_no_break_spaces_and_curly_quotes_give_the_clean_result(read, text):
    assert read(text, Settings) == read("agents: {one: {type: scripted, model: a b}}", Settings)


def test_a_comment_may_follow_a_command_that_quotes_a_quote(read):
    assert read("""test: tr -d '"' < names  # No quotes""", KataSpec).test == """tr -d '"' < names"""


@pytest.mark.parametrize("margin", ["    ", "\t\t"])
def test_what_a_block_holds_is_not_altered(read, margin):
    content = "all:\n\tkey:\xa0“value”\n\n\xa0 - x\n"
    block = "".join(margin + line if line.strip() else line for line in content.splitlines(keepends=True))
    [action, _] = read(f"- write: Makefile\n  content: |\n{block}- say: Done.\n", Script)
    assert action.content == content


@pytest.mark.parametrize(
    ("text", "shape", "cause"),
    [
        ("tests: [“a, b”]", KataSpec, "curly quote"),
        ("a:\n  b:\n\tc:\n", dict[str, dict[str, dict[str, str]]], "how wide a tab is"),
        ("- " * 200_000, KataSpec, "nested past the limit"),
        ("tests: &a [*a]", KataSpec, "a single value"),
        ("- say: Fixes #12", Script, "drop what follows the #"),
        ('test: pytest -k "a # b"', KataSpec, "drop what follows the #"),
        ("- run: ! grep x", Script, 'drop "!" as a tag'),
        ("tests: *_test.go", KataSpec, "in quotes"),
        ("repository: ../shop", KataSpec, "expected keys with values"),
    ],
    ids=["open quote", "two readings", "deep", "loop", "number", "quoted hash", "tag", "star", "no keys"],
)
def test_what_is_ambiguous_or_too_deep_is_refused(read, text, shape, cause):
    with pytest.raises(Refusal, match=cause):
        read(text, shape)


@pytest.mark.parametrize("globs", ["tests/**, spec/**", "/tests/**", "tests\\**"])
def test_a_katas_glob_that_can_match_nothing_is_refused(tmp_path, globs):
    (tmp_path / "katas/shop").mkdir(parents=True)
    (tmp_path / "katas/shop/kata.yaml").write_text(f"tests: {globs}")
    with pytest.raises(Refusal, match="would match no file"):
        load_kata(tmp_path, "shop")


@settings(max_examples=200)
@given(st.lists(st.text(" \t\n\xa0-:|>#a\"'é", max_size=30), max_size=3), st.sampled_from(['"', "|"]))
def test_any_text_that_yaml_itself_wrote_comes_back_whole(read, texts, style):
    assert read(yaml.safe_dump(texts, default_style=style, allow_unicode=True), list[str]) == texts
