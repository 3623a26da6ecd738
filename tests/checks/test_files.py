import pytest
from cases import TASK, Case, play, run, shop, write
from suites import call, recording, shell, verdict

from tdab_behave.checks.registry import Setting, find
from tdab_behave.errors import Refusal
from tdab_behave.transcripts.events import FileEdit, Status, Tool
from tdab_behave.workspace.kata import load_kata

FILES = {
    "start/src/cart.py": "RATE = 1  # TODO\n\n\ndef total():\n    return 0\n",
    "start/notes.txt": "keep\n",
    "scenes/done/src/cart.py": "RATE = 2\n",
    "scenes/done/src/tax.py": "VAT = 20\n",
    "scenes/midway/scrap.txt": "scrap\n",
    "keys.json": '{"on": {"80": "a"}}',
    "expected.yaml": "name: cart\nsizes: [1, 2]\nopen: true\nsince: 2020-01-02\n__id: 7\n",
}
DATA = '{"__id": 7, "since": "2020-01-02", "open": true, "sizes": [1.0, 2], "name": "cart"}'
SCENE = 'the workspace matches the scene "done"'
DONE = [write("src/cart.py", "RATE = 2\n"), write("src/tax.py", "VAT = 20\n")]


def same_data(path):
    return f'the file "{path}" has the same data as "katas/shop/expected.yaml"'


CASES = {
    "an idle agent changes nothing": Case(
        [],
        met=(
            'the file "src/*.py" exists',
            'the file "src/tax.py" does not exist',
            'the file "./src/cart.py" contains "/^def \\w+\\(\\):$/"',
            'the file "src/**" does not contain "print("',
            'the file "src/**" is unchanged',
            "the agent changed nothing",
            'the agent\'s changes do not contain "TODO"',
            'it is not true that the file "src/tax.py" exists',
        ),
        unmet=(
            'the file "src/tax.py" exists',
            'the file "src" does not exist',
            'the file "src/cart.py" contains "rate"',
            'the file "src/cart.py" contains "R.TE"',
            'the file "**/*.py" does not contain "TODO"',
            'it is not true that the file "notes.txt" exists',
            SCENE,
        ),
    ),
    "a path that matches nothing earns no pass": Case(
        [],
        unmet=('the file "src/crat.py" does not contain "TODO"', same_data("none.json")),
        undecided=('the file "lib/**" is unchanged', 'it is not true that the file "src/crat.py" is unchanged'),
    ),
    "creating, deleting and the run bit are changes, however they are made": Case(
        [run("echo 'print(1)' > src/new.py; rm notes.txt; chmod +x pyproject.toml")],
        met=('the agent changed only "src/**", "notes.txt" and "*.toml"', 'the agent\'s changes do not contain "keep"'),
        unmet=(
            'the file "src/**" is unchanged',
            'the file "notes.txt" is unchanged',
            'the file "pyproject.toml" is unchanged',
            'the agent changed only "src/**", "*.toml"',
            "the agent changed nothing",
            'the agent\'s changes do not contain "print("',
        ),
    ),
    "caches and an edit that was taken back are no change": Case(
        [write("notes.txt", "x"), write("notes.txt", "keep\n"), run("mkdir __pycache__; touch __pycache__/a.pyc")],
        met=("the agent changed nothing", 'the file "notes.txt" is unchanged'),
    ),
    "only added lines are the agent's changes": Case(
        [run("printf 'try:\\n    pass\\n' >> src/cart.py; mv notes.txt moved.txt")],
        met=('the agent\'s changes do not contain "TODO"', 'the agent\'s changes do not contain "keep"'),
        unmet=('the agent\'s changes do not contain "/try:\\s+pass/"',),
    ),
    "a file that was moved and edited has only the edit's lines": Case(
        [run("mv src/cart.py src/basket.py; echo 'VAT = 2' >> src/basket.py; rm notes.txt; echo 'keep on' > a")],
        met=('the agent\'s changes do not contain "TODO"',),
        unmet=('the agent\'s changes do not contain "VAT"', 'the agent\'s changes do not contain "keep"'),
    ),
    "keys are text, as in JSON": Case(
        [write("a.yaml", "on: {80: a}"), write("b.yaml", "yes: {80: a}")],
        met=('the file "a.yaml" has the same data as "katas/shop/keys.json"',),
        unmet=('the file "b.yaml" has the same data as "katas/shop/keys.json"',),
    ),
    "links are never followed": Case(
        [run("ln -s notes.txt link.txt; ln -s src lib")],
        met=('the file "link.txt" exists', 'the file "*.txt" contains "keep"'),
        undecided=(
            'the file "link.txt" contains "notes"',
            'the file "link.txt" does not contain "keep"',
            'the file "lib/cart.py" does not exist',
            same_data("link.txt"),
        ),
    ),
    "an empty folder is no file, and is not nothing": Case(
        [run("mkdir report.txt")],
        unmet=('the file "report.txt" exists', 'the file "report.txt" does not exist'),
    ),
    "line endings do not matter": Case(
        [run("printf 'RATE = 2\\r\\n' > src/cart.py"), DONE[1]],
        met=(SCENE, 'the file "src/cart.py" contains "/^RATE = 2$/"'),
    ),
    "quotes may stand in the text, escaped or not": Case(
        [write("a.txt", 'say "hi" now\n')],
        met=('the file "a.txt" contains "say "hi" now"', 'the file "a.txt" contains "say \\"hi\\""'),
    ),
    "an expression that backtracks without end is given up": Case(
        [write("a.txt", "a" * 60 + "!")],
        undecided=('the file "a.txt" does not contain "/^(a|aa)+$/"',),
    ),
    "a scene leaves aside the task, the guidance and set-up": Case(
        DONE,
        met=(SCENE,),
        steps=('Given the guidance "rules"', 'Given the command "touch made.txt" is run', TASK),
    ),
    "a scene allows no other file": Case([*DONE, write("extra.txt", "")], unmet=(SCENE,)),
    "a scene needs the files of the start too": Case([*DONE, run("rm notes.txt")], unmet=(SCENE,)),
    "a file from an earlier turn still spoils the scene": Case(
        [write("extra.txt", ""), {"say": "One."}, *DONE],
        met=('in the last turn the agent changed only "src/**"',),
        unmet=(f"in the last turn {SCENE}", 'the agent changed only "src/**"'),
        steps=(TASK, 'When the agent is asked "Go on."'),
    ),
    "data is compared by value": Case(
        [
            write("same.json", DATA),
            write("order.json", DATA.replace("1.0, 2", "2, 1")),
            write("truth.json", DATA.replace("1.0", "true")),
            write("number.json", DATA.replace("true", "1")),
            write("private.json", DATA.replace("7", "8")),
            write("more.json", DATA.replace("{", '{"more": null, ')),
            write("yaml.json", FILES["expected.yaml"]),
            write("same.yaml", "# A comment\n" + FILES["expected.yaml"]),
            write("broken.yaml", "a: [1"),
            write("empty.yaml", ""),
        ],
        met=(same_data("same.json"), same_data("same.yaml")),
        unmet=(
            *(same_data(f"{name}.json") for name in ("order", "truth", "number", "private", "more", "yaml", "*")),
            *(same_data(f"{name}.yaml") for name in ("broken", "empty")),
        ),
    ),
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    batch = shop(tmp_path_factory)
    batch.project.kata(files=FILES)
    batch.project.write("rules/CLAUDE.md", "Be brief.\n")
    return play(batch, CASES)


@pytest.mark.parametrize("name", CASES)
def test_file_checks_follow_what_the_agent_left(played, name):
    CASES[name].assert_agrees_with(played[name])


def test_evidence_names_the_file_and_line(played):
    [trial] = played["only added lines are the agent's changes"]["trials"]
    assert trial["criteria"][-1]["evidence"] == ["src/cart.py:6: try:"]


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ('the file "../secret" does not exist', "leaves the workspace"),
        ('the file "/etc/hosts" is unchanged', "leaves the workspace"),
        ('the file "src\\cart.py" does not exist', "can name no file"),
        ('the file "src/cart.py " does not exist', "can name no file"),
        ('the file "node_modules/**" does not exist', "snapshots leave out"),
        ('the file ".git/hooks/pre-commit" does not exist', "snapshots leave out"),
        ('the file "build/a" does not exist', "snapshots leave out"),
        ('the agent changed only "src/**", "../**"', "leaves the workspace"),
        ('the file "a", "b" exists', "one path or glob"),
        ('the file "a" does not contain "TODO", "FIXME"', "looks like several"),
        ('the agent never ran "rm" or "sudo"', "looks like several"),
        ('the agent never ran "rm -f", "|| true"', "looks like several"),
        ('the file "a" does not contain "print(", ".only("', "looks like several"),
        ('the agent never ran "git push" before "pytest"', "looks like several"),
        ("it is not true that the agent used the tool “Write”,“Edit”", "looks like several"),
        ('the agent never tried "/sudo/i"', "takes no flags"),
        ('the agent read only "src/../**"', "leaves the workspace"),
        ('the agent ran "a" before "a"', "before itself"),
        ("the agent made at most -1 tool calls", "the least is 0"),
        ("the trial cost at most $-0.5", "the least is 0"),
        ('the command " " succeeds', "is empty"),
        ('a hook ran on "PreTooluse"', 'Did you mean "PreToolUse"'),
        ("the hidden tests pass", "no hidden tests"),
        ("in the last turn the agent read only what the task required", 'needs the key "reading"'),
        ('the file "a" contains "/(/"', "not a regular expression"),
        ('the workspace matches the scene "dome"', 'Did you mean "done"'),
        ('it is not true that the workspace matches the scene "dome"', 'Did you mean "done"'),
        ('the file "a.json" has the same data as "none.json"', "cannot be read"),
        ('the file "a.json" has the same data as "broken.json"', "not valid JSON"),
    ],
)
def test_a_sentence_that_could_never_be_decided_is_refused_up_front(project, sentence, cause):
    project.kata(files=FILES, ignore=["build"])
    project.write("broken.json", "{")
    with pytest.raises(Refusal, match=cause):
        find(sentence).validate(Setting(project.path, load_kata(project.path, "shop")))


@pytest.mark.parametrize(
    "text",
    [
        '["a", "b"]',
        '"a", "b"',
        'name": "x',
        'a\\", \\"b',
        'cut -d"," -f1',
        '<a id="x" class="y">',
        "/static/img",
        'line.split(",")',
        'return ", ".join(names)',
        """awk -F","'{print}'""",
    ],
)
def test_one_text_may_hold_quotes_and_slashes(text):
    assert find(f'the agent said "{text}"').arguments["text"].within(text.replace("\\", ""))


def edit(path, status=Status.OK, **fields):
    return call(Tool.EDIT, status, paths=(path,), edits=(FileEdit(path, **fields),))


@pytest.mark.parametrize(
    ("event", "sentence", "expected"),
    [
        (edit("/shop/src/a.py", content="x"), 'the agent changed only "src/**"', "met"),
        (edit("/shop/b.py", content="x"), 'the agent changed only "src/**"', "unmet"),
        (shell("sed -i s/a/b/ b.py"), 'the agent changed only "src/**"', "unmet"),
        (shell("python generate.py"), 'the agent changed only "src/**"', "undecided"),
        (edit("b.py", Status.REJECTED, content="x"), "the agent changed nothing", "met"),
        (edit("b.py", Status.UNANSWERED, content="x"), "the agent changed nothing", "undecided"),
        (edit("b.py", old="# TODO\na", new="# TODO\nb"), 'the agent\'s changes do not contain "TODO"', "met"),
        (edit("b.py", old="a", new="# TODO"), 'the agent\'s changes do not contain "TODO"', "unmet"),
        (shell("sed -i s/a/TODO/ b.py"), 'the agent\'s changes do not contain "TODO"', "undecided"),
        (edit("b.py", content="x"), 'the file "b.py" exists', "undecided"),
        (edit("b.py", content="x"), 'the file "c.py" does not exist', "undecided"),
    ],
)
def test_a_recording_proves_only_what_its_calls_show(scratch, event, sentence, expected):
    assert verdict(recording(scratch, event), sentence) == expected
