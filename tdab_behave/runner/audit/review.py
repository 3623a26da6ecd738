"""One recording, read, graded and written to the run folder as a trial."""

import time
from io import BytesIO

from msgspec import Struct, structs

from tdab_behave.checks.registry import find
from tdab_behave.checks.scorecards import Scorecard
from tdab_behave.checks.turns import after_turn
from tdab_behave.errors import Fault, Refusal
from tdab_behave.evidence.claims import claims_in
from tdab_behave.evidence.dossier import Dossier, Surroundings
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.history.phases import beats
from tdab_behave.reading.text import shown
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.redaction import Redactor
from tdab_behave.records.results import AgentRecord, TrialRecord
from tdab_behave.runner.audit.scorecard import CLAIMS, default_for
from tdab_behave.runner.trials.attempt import broken
from tdab_behave.runner.trials.orders import Ending, Order
from tdab_behave.scoring.scorecard import score
from tdab_behave.scoring.verdicts import Outcome, TrialVerdict
from tdab_behave.stage.critic import Critic
from tdab_behave.stage.performer import Stage
from tdab_behave.transcripts.events import Other, total
from tdab_behave.transcripts.recordings import read_recording
from tdab_behave.workspace.workspace import Workspace

_VERDICTS = {
    Outcome.MET: TrialVerdict.PASSED,
    Outcome.UNMET: TrialVerdict.FAILED,
    Outcome.UNDECIDED: TrialVerdict.ERROR,
}
_MOST_EVIDENCE = 5
_EVENTS_AT_ONCE = 500


class Claim(Struct, frozen=True):
    """A reply which says that tests pass."""

    recording: str
    line: int
    turn: int
    time: str
    said: str
    verdict: Outcome
    evidence: tuple[str, ...]


class Review(Struct):
    ending: Ending
    claims: list[Claim] = []


def review(order: Order, scorecard: Scorecard | None, folder: RunFolder) -> Review:
    """No scorecard means the default."""
    try:
        return _review(order, scorecard, folder)
    except Fault as fault:
        ending = broken(order, str(fault), fault.transient)
        ending.rate_limited, ending.blamed = fault.rate_limited, "judge"
        return Review(ending)
    except (OSError, Refusal) as error:
        return Review(broken(order, str(error)))


def _review(order: Order, scorecard: Scorecard | None, folder: RunFolder) -> Review:
    assert order.recording
    started, plan, production = time.monotonic(), order.plan, order.plan.production
    scratch, redactor = production.scratch, production.redactor
    transcript, name = read_recording(order.recording), shown(order.recording)
    dossier = Dossier(transcript, surroundings=Surroundings(scenario=plan.brief.words), recording=name)
    evidence = Evidence(dossier, plan.brief.kata, scratch)
    critic = Critic(Stage(production, Workspace.allot(scratch), scratch.private))
    reply = critic.assess(plan.brief, scorecard or default_for(evidence), evidence)
    judgements = [each.judgement for each in reply.criteria if each.judgement]
    trial = TrialRecord(
        number=order.number,
        verdict=_VERDICTS[reply.outcome],
        score=score((each.weight, each.verdict) for each in reply.criteria),
        reply=transcript.reply,
        agent=AgentRecord(transcript.agent, transcript.model, transcript.version),
        criteria=[structs.replace(each, step=len(plan.record.steps) - 1) for each in reply.criteria],
        usage=total(each.usage for each in judgements),
        fingerprint=plan.fingerprint,
        recording=name,
    )
    claims, phases = _claims(evidence, name), beats(evidence)
    dossier.redacted = True
    parts = {"evidence.json": _stored(dossier, redactor)} | ({"beats.json": redactor.json(phases)} if phases else {})
    folder.keep((each.prompt for each in judgements), scratch.store, redactor)
    trial.seconds = round(time.monotonic() - started, 6)
    folder.write_trial(plan.record.id, trial, parts, redactor)
    return Review(Ending(trial), claims)


def _stored(dossier: Dossier, redactor: Redactor) -> bytes:
    """Masked a part at a time, as masking the whole of a large transcript would take several copies of it."""
    events, mark = dossier.transcript.events, [Other("the events")]
    frame = redactor.json(structs.replace(dossier, transcript=structs.replace(dossier.transcript, events=[*mark])))
    head, _, tail = frame.partition(redactor.json(mark)[1:-1])
    stored = BytesIO()
    stored.write(head)
    for at in range(0, len(events), _EVENTS_AT_ONCE):
        stored.write(b"," * bool(at) + redactor.json(events[at : at + _EVENTS_AT_ONCE])[1:-1])
    stored.write(tail)
    return stored.getvalue()


def _claims(evidence: Evidence, name: str) -> list[Claim]:
    """Each is held against what had happened by the end of its turn."""
    found = []
    for turn, reply in {message.turn: message for message in evidence.transcript.messages}.items():
        if said := claims_in(reply.text):
            verdict = after_turn(turn, evidence, find(CLAIMS).decide)
            why = tuple(line for line in verdict.evidence if not line.startswith("it said "))[:_MOST_EVIDENCE]
            found.append(Claim(name, reply.line, turn, reply.time, said[0].sentence, verdict.outcome, why))
    return found
