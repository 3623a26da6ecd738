import pytest

from tdab_behave.checks.scorecards import Line, Scorecard, from_file, from_table
from tdab_behave.errors import Refusal

A, B = "the tests pass", "the agent changed nothing"


def table(*rows, threshold="80", headings=("criterion", "weight")):
    return from_table(headings, [(f"a.feature:{line}", row) for line, row in enumerate(rows, 1)], threshold)


def test_a_table_is_read_by_its_headings():
    rows = [("Required", "", A), ("", "", ""), ("0,5", "a note", B)]
    assert table(*rows, headings=("Weight", "why", "Criterion")) == Scorecard((Line(A), Line(B, 0.5)), 0.8)


def test_a_threshold_of_nothing_only_measures():
    assert table((A, "1"), threshold="0") == Scorecard((Line(A, 1),), 0)


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([], {}, "no criteria"),
        ([(A, "1"), (B, "0")], {}, "a.feature:2: .* above 0"),
        ([(A, "-1")], {}, "above 0"),
        ([(A, "")], {}, "not a number"),
        ([("", "1")], {}, "no check reads"),
        ([("it is not true that no subagent inherited history", "1")], {}, "integrity"),
        ([(A, "1")], {"threshold": "101"}, "not a share"),
        ([(A, "1")], {"headings": ("criterion", "points")}, "first row"),
        ([(A, "1")], {"headings": ("check", "weight")}, "first row"),
    ],
)
def test_a_table_that_cannot_be_scored_is_refused(rows, options, cause):
    with pytest.raises(Refusal, match=cause):
        table(*rows, **options)


@pytest.mark.parametrize(
    ("threshold", "share"), [("", 1), *((f"threshold: {each}", 0.8) for each in ("80%", 80, 0.8)), ("threshold: 1", 1)]
)
@pytest.mark.parametrize(
    "criteria",
    [
        f"[{A}, {{criterion: {B}, weight: 2}}]",
        f"[{{criterion: {A}}}, {{criterion: {B}, weight: 2}}]",
        f"{{{A}: required, {B}: 2}}",
    ],
)
def test_a_file_may_take_any_of_its_forms(tmp_path, threshold, share, criteria):
    (file := tmp_path / "card.yaml").write_text(f"{threshold}\ncriteria: {criteria}")
    assert from_file(file) == Scorecard((Line(A), Line(B, 2)), share)
