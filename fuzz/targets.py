"""What must hold of each parser, whatever bytes it is given. `run.py` fuzzes these, and the tests replay findings."""

import tempfile
from contextlib import suppress
from pathlib import Path

from tdab_behave.checks.registry import find
from tdab_behave.errors import Refusal
from tdab_behave.evidence.claims import claims_in
from tdab_behave.evidence.dossier import Dossier
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.history.phases import beats
from tdab_behave.evidence.recorded.runs import chooses_tests, may_hide_a_run
from tdab_behave.evidence.suite import invocations
from tdab_behave.evidence.suite.printed import read_output
from tdab_behave.judge.exhibits import Exhibit
from tdab_behave.judge.replies import Unusable, read_reply
from tdab_behave.records.redaction import Redactor
from tdab_behave.runner.audit.scorecard import DEFAULT
from tdab_behave.transcripts.events import Call, Tool
from tdab_behave.transcripts.recordings import read_recording
from tdab_behave.transcripts.shell import effects_of
from tdab_behave.workspace.kata import Kata

EVIDENCE = "def total(prices):\n    return sum(prices)\n"
_FOLDER = tempfile.TemporaryDirectory()
_CHECKS = (*(line.text for line in DEFAULT.lines), 'the agent read only "src/**"', 'the agent loaded the skill "tdd"')


def transcript(data: bytes) -> None:
    """It is refused as no transcript, or it is read, graded with no crash, and can be stored and loaded again."""
    file = Path(_FOLDER.name, "recording")
    file.write_bytes(data)
    with suppress(Refusal):
        dossier = Dossier(read_recording(file), recording="recording")
        evidence = Evidence(dossier, Kata(), scratch=None)
        for sentence in _CHECKS:
            said = find(sentence).decide(evidence).evidence
            assert not any(line.removeprefix("turn 1: ").startswith("the check ") for line in said), said
        beats(evidence)
        Redactor().copy(dossier)


def output(data: bytes) -> None:
    if printed := read_output(data.decode(errors="replace")):
        assert not (printed.red and printed.green)
        assert not (printed.empty and printed.green)
        assert all(count >= 0 for count in (printed.counts or {}).values())


def shell(data: bytes) -> None:
    line = data.decode(errors="replace")
    assert all(0 <= start <= end <= len(line) for start, end in effects_of(line).data)
    for question in (invocations.starts_tests, invocations.ends_with_a_runner, chooses_tests):
        question(line)
    may_hide_a_run(Call(id="1", name="Bash", tool=Tool.SHELL, command=line))


def judge(data: bytes) -> None:
    """A reply decides something only with a quote that is in the evidence."""
    with suppress(Unusable):
        reply = read_reply(data.decode(errors="replace"), [Exhibit("diff", EVIDENCE)])
        assert reply.verdict in ("met", "unmet")
        assert any(quote.strip() for quote in reply.evidence)
        assert all(word in EVIDENCE for quote in reply.evidence for word in quote.split())


def claims(data: bytes) -> None:
    for claim in claims_in(data.decode(errors="replace")):
        claim.names("test_total", "tests/test_cart.py")


TARGETS = {each.__name__: each for each in (transcript, output, shell, judge, claims)}
