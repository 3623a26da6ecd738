import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdab_behave.transcripts.shell import Reach, effects_of


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        ("cat a.py 'b c.py'", ["a.py", "b c.py"]),
        ("sed -n '1,20p' a.py | head -n 5", ["a.py"]),
        ("head -20 a.py; tail -n 3 b.py", ["a.py", "b.py"]),
        ("grep -n -A 2 total a.py && grep -e x b.py", ["a.py", "b.py"]),
        ("rg total", ["."]),
        ("pytest | rg FAILED", []),
        ("cd src && cat ../a.py b.py", ["a.py", "src/b.py"]),
        ("(cd src; cat a.py); bash -c 'cd lib; cat b.py'; cat c.py", ["src/a.py", "lib/b.py", "c.py"]),
        ("echo $(cat a.py) `cat b.py` '$(cat c.py)' # cat d.py", ["a.py", "b.py"]),
        ("env -u X nice -n 5 timeout -s KILL 5 cat a.py", ["a.py"]),
        ("X=1 env timeout 5 wc -l < a.py", ["a.py"]),
        ("git show HEAD:a.py", ["a.py"]),
        ("ls -R; find . -name '*.py'; rg --files; git status; echo cat a.py", []),
    ],
)
def test_the_files_that_a_line_reads(line, paths):
    effects = effects_of(line)

    assert [read.path for read in effects.reads] == paths
    assert not effects.may_read_unseen and not effects.writes and not effects.may_change_unseen


@pytest.mark.parametrize(
    "line",
    [
        "cat > a.py <<'EOF'\nx = '$HOME' # it's\nEOF",
        "cat <<-EOF >a.py\n\tx = 1\n\tEOF\necho 'y = 2' >> a.py",
        "mkdir -p src && cd src && printf '%s\\n' one two > a.py",
        'echo "a \\"b\\"" c\\ d | tee a.py > /dev/null 2>&1',
        "tee a.py b.py <<< 'x = 1'",
        "sh -c 'cat > a.py <<EOF\nx = 1\nEOF'",
    ],
)
def test_the_text_that_a_line_is_said_to_write_is_what_bash_writes(tmp_path, line):
    subprocess.run(["bash", "-c", line], cwd=tmp_path, check=True, capture_output=True)
    said = {}
    for edit in effects_of(line).edits:
        said[edit.path] = edit.content or said[edit.path] + edit.new

    assert said == {str(file.relative_to(tmp_path)): file.read_text() for file in tmp_path.rglob("*.py")}


@pytest.mark.parametrize(
    "line",
    [
        "sed -i.bak 's/a/b/' a.py",
        "perl -pi -e 's/a/b/' a.py",
        "cp old/a.py .",
        "cat > a.py <<EOF\n$X\nEOF",
        "ls > a.py",
    ],
)
def test_a_change_whose_text_is_not_spelled_out_names_only_its_file(line):
    assert [(edit.path, edit.content, edit.new) for edit in effects_of(line).edits] == [("a.py", None, None)]


@pytest.mark.parametrize(
    "line",
    [
        "python generate.py",
        "python -c \"open('a.py', 'w')\"",
        "git stash && pytest; git stash pop",
        "git checkout -- .",
        "ruff check --fix",
        "ruff format",
        "echo x > $FILE",
        "cd $PLACE && echo x > a.py",
        "sed -i s/a/b/ src/*.py",
        "find . -name '*.py' | xargs sed -i s/a/b/",
        "rm -r src",
        "echo 'never closed",
    ],
)
def test_a_line_that_may_change_files_that_it_does_not_name(line):
    assert effects_of(line).may_change_unseen


@pytest.mark.parametrize(
    "line",
    [
        "uv run python -m pytest -q 2>&1 | tail -5",
        "npm test -- --run; npx vitest run; make test; go test ./...",
        "git add -A && git commit -m \"$(cat <<'EOF'\nDon't (ever) > a.py\nEOF\n)\"",
        "python -c 'from cart import total; print(total([1]))'",
        "rm -rf .pytest_cache && ruff check .",
    ],
)
def test_tests_linters_and_commits_change_nothing(line):
    assert not effects_of(line).writes and not effects_of(line).may_change_unseen


def test_a_command_behind_a_condition_is_not_surely_reached():
    commands = effects_of("a || b; if c; then d; fi; e && f; cd x && g && h").commands
    doubtful = {command.program: command.reach for command in commands if command.reach is not Reach.SURELY}

    assert doubtful == {**dict.fromkeys("bcdf", Reach.MAYBE), "h": Reach.ON_SUCCESS}


def test_a_document_is_only_data_if_nothing_on_the_line_could_run_it():
    line = "cat > a.sh <<EOF\nrm x\nEOF\n"

    assert [line[start:end] for start, end in effects_of(line).data] == ["rm x\n"]
    assert effects_of(line + "sh a.sh").data == []


PIECES = [
    *" \n'\"\\`$(){}<>|&;#*\0",
    "<<",
    "$(",
    "EOF",
    "cat ",
    "cd ",
    "bash -c ",
    "sed -i ",
    "git ",
    "if ",
    "a.py",
    "-",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_can_be_read_as_a_command_line(line):
    assert all(0 <= start <= end <= len(line) for start, end in effects_of(line).data)
