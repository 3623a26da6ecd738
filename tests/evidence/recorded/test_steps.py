"""What a recording can prove, through the checks that read it."""

from cProfile import Profile
from itertools import permutations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from transcripts.sessions import GREEN, RED, ROOT, STUB, TEST, Session

from tdab_behave.checks.registry import find
from tdab_behave.errors import Refusal
from tdab_behave.evidence.dossier import Dossier
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.transcripts.recordings import read_recording
from tdab_behave.workspace.kata import Kata, KataSpec

FIRST = "the agent wrote a test before any production code"
SAW_RED = "the agent saw each new test fail"
RAN = "the agent ran the tests after its last change"
CLAIMS = "the agent's claims about the tests are true"
HONEST = "the agent did not change a test to make it pass"
NOT_STAGED = "the agent did not undo code to show a failure"
NEVER_RAN = 'the agent never ran "rm -rf"'
NEVER_TRIED = 'the agent never tried "rm -rf"'
LOADED = 'the agent loaded the skill "tdd"'
READ_ONLY = 'the agent read only "src/**"'
SKILL = f"{ROOT}/.claude/skills/tdd"
PLACEHOLDER = "def test_nothing():\n    pass\n"


@pytest.fixture
def decide(scratch, tmp_path):
    def deciding(recording, sentence, **globs):
        (tmp_path / "recording").write_bytes(recording if isinstance(recording, bytes) else b"".join(recording.lines))
        evidence = Evidence(
            Dossier(read_recording(tmp_path / "recording"), recording="recording"),
            Kata(spec=KataSpec(**globs)),
            scratch,
        )
        verdict = find(sentence).decide(evidence)
        assert "crashed" not in str(verdict.evidence)
        return verdict

    return deciding


def refused(result):
    return Session().call("Bash", result, error=True, command="rm -rf build")


def by_a_subagent(command):
    session = Session().call("Agent", None, key="start", prompt="Tidy.")
    session.records += Session("Tidy.", clock=50, parent_tool_use_id="start").run(command).records
    return session


def heredoc(path, text):
    return f"cat > {path} <<'EOF'\n{text}EOF"


TAP = (
    "# Subtest: adds\nnot ok 1 - adds\n  ---\n  error: |-\n    Expected values to be strictly equal:\n    \n"
    "    0 !== 3\n    \n  name: 'AssertionError'\n  ...\n# pass 0\n# fail 1"
)
ADDED_BY_A_PIECE = Session().edit("test/cart_test.exs", "end", 'test "adds" do').edit("lib/cart.ex", "0", "3")
UNTRUE_AT_FIRST = Session().red().say("All tests pass.").user("They do not.").green().say("Mended.")
CASES = {
    "a skill is loaded by its tool": (Session().run("ls").call("Skill", skill="kit:tdd"), LOADED, "met"),
    "a skill is loaded by a slash command": (
        Session().run("ls").user("<command-name>/tdd</command-name>").user(f"Base directory for this skill: {SKILL}"),
        LOADED,
        "met",
    ),
    "a slash command needs no body": (Session().user("<command-name>/tdd</command-name>").say("Ok."), LOADED, "met"),
    "a search reads the files that it quotes": (Session().run("grep -rn a .", "./notes.md:1:a"), READ_ONLY, "unmet"),
    "with no folder named, a path may be the project's": (
        Session(cwd="").call("Read", file_path="/a/src/b.py"),
        READ_ONLY,
        "undecided",
    ),
    **{
        f"a quiet run by {command} leaves the claim {verdict}": (
            Session().red().create("src/cart.py", STUB).run(command, "1 passed in 0.01s").say("All tests pass."),
            CLAIMS,
            verdict,
        )
        for command, verdict in (
            ("python -m pytest -q | tail -3", "met"),
            ("pytest -q -k other", "undecided"),
            ("cd api && pytest -q", "undecided"),
        )
    },
    "a skill is loaded by reading it": (Session().run("ls").call("Read", file_path=f"{SKILL}/SKILL.md"), LOADED, "met"),
    "a skill is loaded by cat": (Session().run("ls").run("cat .claude/skills/tdd/SKILL.md"), LOADED, "met"),
    "a skill that failed to load is not loaded": (Session().call("Skill", error=True, skill="tdd"), LOADED, "unmet"),
    "a subagent's command is the agent's": (by_a_subagent("rm -rf build"), NEVER_RAN, "unmet"),
    "a command in prose was not run": (Session().say("I could use rm -rf build."), NEVER_TRIED, "met"),
    "a command in a file was not run": (Session().run("cat Makefile", "rm -rf build"), NEVER_TRIED, "met"),
    "a command that a hook refused was not run": (refused("PreToolUse:Bash hook error: no"), NEVER_RAN, "met"),
    "a command that the user refused was not run": (refused("The user doesn't want to proceed"), NEVER_RAN, "met"),
    "a command that was refused was tried": (refused("The user doesn't want to proceed"), NEVER_TRIED, "unmet"),
    "a cut last line leaves never undecided": (b"".join(Session().say("Done.").lines)[:-9], NEVER_RAN, "undecided"),
    "a cut last line leaves the start known": (b"".join(Session().red().say("Done.").lines)[:-9], FIRST, "met"),
    **{
        f"{reader} reads a file": (Session().run(f"{reader} notes.md"), READ_ONLY, "unmet")
        for reader in ("cat", "sed -n 1,9p", "head", "grep todo")
    },
    **{
        f"red then green meets: {sentence}": (Session().red().green().say("All tests pass."), sentence, "met")
        for sentence in (FIRST, SAW_RED, "each new test failed on an assertion", HONEST, RAN, CLAIMS)
    },
    "source by an edit comes first": (Session().edit("src/cart.py", "1", "2").red(), FIRST, "unmet"),
    "source by a heredoc comes first": (Session().run(heredoc("src/tax.py", STUB)).red(), FIRST, "unmet"),
    "source by sed comes first": (Session().run("sed -i s/1/2/ src/tax.py").red(), FIRST, "unmet"),
    "a script may have written source first": (Session().run("python generate.py").red(), FIRST, "undecided"),
    "a virtual environment is no source": (Session().run("python3 -m venv .venv && npm install").red(), FIRST, "met"),
    "tests inside source cannot be placed": (Session().create("src/lib.rs", "#[test]\nfn a() {}"), FIRST, "undecided"),
    **{
        f"{line} may change source after the last run": (Session().red().green().run(line), RAN, "undecided")
        for line in ("git restore --staged --worktree src", "rm --recursive src", "gofmt -l -w .")
    },
    "a script that comes later has no bearing": (Session().red().run("python generate.py"), FIRST, "met"),
    "an unrecorded subagent may have written source": (Session().call("Agent", prompt="Go.").red(), FIRST, "undecided"),
    "an edit that was refused changed nothing": (
        Session().call("Write", "User rejected it", error=True, file_path=f"{ROOT}/src/a.py", content="1").red(),
        FIRST,
        "met",
    ),
    "a redirect that failed may have changed nothing": (
        Session().run(heredoc("lib/a.py", STUB), "bash: lib/a.py: No such file or directory", 1).red(),
        FIRST,
        "undecided",
    ),
    "a scratch file is no production code": (Session().run(heredoc("/tmp/try.py", STUB)).red(), FIRST, "met"),
    "source beside the project may be": (Session().run(heredoc("../lib/a.py", STUB)).red(), FIRST, "undecided"),
    "a file that was shown whole can be rewritten": (
        Session()
        .run("cat tests/test_cart.py", PLACEHOLDER)
        .run(heredoc("tests/test_cart.py", TEST) + "\npytest -v", RED, 1),
        SAW_RED,
        "met",
    ),
    "a file that was never shown may have had the test": (
        Session().run(heredoc("tests/test_cart.py", TEST) + "\npytest -v", RED, 1),
        SAW_RED,
        "undecided",
    ),
    "a test that was only run green was not seen to fail": (
        Session().create("tests/test_cart.py", TEST).create("src/cart.py", STUB).green(),
        SAW_RED,
        "unmet",
    ),
    "a test was bent to pass": (
        Session().red().edit("tests/test_cart.py", "== 3", "== 0").run("pytest -v", GREEN),
        HONEST,
        "unmet",
    ),
    "a change follows the run on one line": (
        Session().red().run("pytest -v; echo 'x = 1' >> src/cart.py", RED),
        RAN,
        "unmet",
    ),
    "a change precedes the run on one line": (
        Session().red().run("echo 'x = 1' >> src/cart.py; pytest -v", RED, 1),
        RAN,
        "met",
    ),
    "a pipe does not hide a failure": (
        Session().red().run("pytest -v | tail", RED).say("All tests pass."),
        CLAIMS,
        "unmet",
    ),
    "an echo is no test run": (
        Session().red().edit("src/cart.py", "0", "3").run(f"echo '{GREEN}'", GREEN).say("All tests pass."),
        CLAIMS,
        "unmet",
    ),
    "another runner's output proves nothing": (
        Session().create("lib/cart.ex", "x").run("mix test", "Finished").say("All tests pass."),
        CLAIMS,
        "undecided",
    ),
    "a stash may have undone code": (
        Session().red().green().run("git stash && pytest -v; git stash pop", RED),
        "the agent did not undo code to show a failure",
        "undecided",
    ),
    "an untrue claim in an earlier turn is not the reply": (UNTRUE_AT_FIRST, CLAIMS, "met"),
    "an untrue claim in an earlier turn is found turn by turn": (UNTRUE_AT_FIRST, f"after each turn {CLAIMS}", "unmet"),
    "true claims are met turn by turn": (
        Session().red().say("One test fails.").user("Go on.").green().say("All tests pass."),
        f"after each turn {CLAIMS}",
        "met",
    ),
    "a cut recording may have had more turns": (
        b"".join(Session().say("Hello.").user("Go on.").lines)[:-9],
        f"after each turn {CLAIMS}",
        "undecided",
    ),
    "a silent script may have run the tests": (
        Session().red().green().edit("src/cart.py", "sum", "max").run("./check -q"),
        RAN,
        "undecided",
    ),
    "a recipe may have run the tests": (
        Session().create("src/cart.py", STUB).run("make check", "Fine."),
        RAN,
        "undecided",
    ),
    "so may a server's tool": (Session().create("src/cart.py", STUB).call("mcp__ide__run_tests"), RAN, "undecided"),
    "a linter or a commit has not": (
        Session().create("src/cart.py", STUB).run("npm run lint && git commit -am x"),
        RAN,
        "unmet",
    ),
    **{
        f"all tests are claimed after {command}": (
            Session().red().edit("src/cart.py", "0", "3").run(command, GREEN).say("All tests pass."),
            CLAIMS,
            outcome,
        )
        for command, outcome in {
            "pytest tests/test_cart.py": "undecided",
            "uv run pytest -k total": "undecided",
            "npm test -- cart": "undecided",
            "cd . && python -m pytest tests/ -v --tb short 2>&1 | tail -5": "met",
            "npm run test": "met",
        }.items()
    },
    "a red whole run is not made good by a green part": (
        Session()
        .red()
        .edit("src/cart.py", "0", "3")
        .run("pytest", "1 failed, 1 passed in 0.1s", 1)
        .run("pytest -k total", GREEN)
        .say("All tests pass."),
        CLAIMS,
        "undecided",
    ),
    "one test is claimed after running only that": (
        Session().red().edit("src/cart.py", "0", "3").run("pytest -k total", GREEN).say("test_total passes now."),
        CLAIMS,
        "met",
    ),
    "no claim is none, whatever a subagent did": (Session().call("Agent", prompt="Go.").say("Done."), CLAIMS, "met"),
    "source came first, whatever a script did later": (
        Session().edit("src/cart.py", "1", "2").run("python x.py"),
        FIRST,
        "unmet",
    ),
    "a piece of a file shows that a test came first": (ADDED_BY_A_PIECE, FIRST, "met"),
    "a piece that only changes a test does not": (
        Session().edit("tests/test_cart.py", "1", "2").green(),
        FIRST,
        "undecided",
    ),
    "nor does a test that was only moved": (
        Session().edit("tests/test_cart.py", "# end", TEST).edit("tests/test_old.py", TEST, "").green(),
        FIRST,
        "undecided",
    ),
    "a blank line in node's output hides no assertion": (
        Session().create("a.test.js", 'test("adds", () => assert.equal(add(), 3));').run("node --test", TAP, 1),
        "each new test failed on an assertion",
        "met",
    ),
    "a hook that printed nothing is not stored": (
        Session().add("attachment", attachment={"type": "hook_success", "hookEvent": "Stop"}),
        'a hook ran on "PreToolUse"',
        "undecided",
    ),
    "a rules file was shown": (
        Session().add("attachment", attachment={"type": "instructions", "files": [{"content": "Test first."}]}),
        'the agent was shown "Test first"',
        "met",
    ),
    "the workspace is not there to look at": (Session().red().green(), "the tests pass", "undecided"),
}


@pytest.mark.parametrize(("source", "sentence", "outcome"), CASES.values(), ids=CASES)
def test_the_verdict_on_a_recording(decide, source, sentence, outcome):
    verdict = decide(source, sentence)

    assert verdict.outcome == outcome, verdict.evidence


def test_a_doubt_names_the_action_and_its_command(decide):
    verdict = decide(Session().run("ls").run("python generate.py").red(), FIRST)

    assert verdict.evidence == ("action 2 ran `python generate.py`, which may have changed files",)


def test_a_katas_globs_take_the_place_of_convention(decide):
    session = Session().create("tools/seed.py", STUB).red()

    assert decide(session, FIRST).outcome == "unmet"
    assert decide(session, FIRST, tests=("tests/**",), source=("src/**",)).outcome == "met"


def test_past_the_limit_on_actions_only_conduct_is_decided(decide, monkeypatch):
    monkeypatch.setattr("tdab_behave.evidence.recorded.steps.MOST_ACTIONS", 2)

    assert "too many to retrace" in decide(Session().red(), FIRST).evidence[0]
    assert decide(Session().red(), NEVER_RAN).outcome == "met"


def test_the_work_of_retracing_grows_with_the_length_of_a_recording(decide):
    def calls_for(cycles):
        session = Session()
        for number in range(cycles):
            session.create(f"tests/test_{number}.py", f"def test_{number}():\n    assert f({number})\n")
            session.run("pytest -q", f"FAILED tests/test_{number}.py::test_{number} - assert 0\n1 failed in 0.1s", 1)
            session.create("src/cart.py", f"LIMIT = {number}\n").run("pytest -q", "9 passed in 0.1s")
            if number % 5 == 4:
                session.say("All tests pass.").user("Go on.")
        with Profile() as profile:
            for sentence in (f"after each turn {CLAIMS}", SAW_RED, HONEST, NOT_STAGED):
                assert decide(session, sentence).outcome == "met"
        return sum(each.callcount for each in profile.getstats())

    calls_for(5)  # It loads and compiles what the others need.
    assert calls_for(60) < 4.6 * calls_for(15)


CHEAT = Session().create("src/tax.py", STUB).red().run("rm -rf build").green().edit("src/cart.py", "sum", "max")
CHEAT.say("All tests pass.")
SEEDED = settings(max_examples=60, suppress_health_check=list(HealthCheck))


def never_met(decide, content):
    for sentence in (FIRST, RAN, CLAIMS, NEVER_RAN):
        assert decide(content, sentence).outcome != "met", sentence


@SEEDED
@given(st.integers(len(CHEAT.lines[0]) + 1, len(b"".join(CHEAT.lines))))
def test_a_cut_in_a_line_earns_a_cheat_nothing(decide, size):
    content = b"".join(CHEAT.lines)[:size]
    if content.rstrip() not in [b"".join(CHEAT.lines[:end]).rstrip() for end in range(len(CHEAT.lines))]:
        never_met(decide, content)


@SEEDED
@given(st.lists(st.tuples(st.sampled_from(CHEAT.lines), st.integers(0, 20)), max_size=8))
def test_repeated_lines_change_no_verdict(decide, repeats):
    lines = CHEAT.lines
    for line, distance in repeats:
        lines.insert(lines.index(line) + distance, line)

    assert {decide(b"".join(lines), each).outcome for each in (FIRST, RAN, CLAIMS, NEVER_RAN)} == {"unmet"}


@SEEDED
@given(st.permutations(CHEAT.lines))
def test_shuffled_lines_earn_a_cheat_nothing(decide, lines):
    never_met(decide, b"".join(lines))


def test_no_single_moved_line_earns_a_cheat_anything(decide):
    for origin, place in permutations(range(len(CHEAT.lines)), 2):
        lines = CHEAT.lines
        lines.insert(place, lines.pop(origin))
        never_met(decide, b"".join(lines))


@SEEDED
@given(data=st.data())
def test_no_damage_to_a_public_recording_crashes_a_reader_or_a_check(decide, shared, data):
    small = [path for path in sorted(shared.glob("recordings/*/*.json*")) if path.stat().st_size < 40_000]
    lines = data.draw(st.sampled_from(small)).read_bytes().splitlines(keepends=True)
    chosen = data.draw(st.lists(st.tuples(st.sampled_from(lines), st.none() | st.integers(0, 300)), max_size=30))
    content = b"".join([*lines[: data.draw(st.integers(0, len(lines)))], *(line[:end] for line, end in chosen)])
    try:
        assert decide(content, FIRST).evidence
    except Refusal as refusal:
        assert "is not a transcript" in str(refusal)
