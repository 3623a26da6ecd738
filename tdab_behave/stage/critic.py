"""The critic, which decides criteria, and the cue of a Then step."""

import re
from typing import TYPE_CHECKING

import msgspec

from tdab_behave.checks.registry import Setting, find
from tdab_behave.checks.scorecards import Line, Scorecard
from tdab_behave.errors import Refusal
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.history.phases import beats
from tdab_behave.reading.abridging import abridged
from tdab_behave.records.results import CriterionRecord
from tdab_behave.scoring.scorecard import settle
from tdab_behave.scoring.verdicts import Verdict, undecided
from tdab_behave.stage.cues import Brief, Cue, Reply, Role, Survey
from tdab_behave.stage.performer import Performer, Stage
from tdab_behave.workspace.store import write_atomically

if TYPE_CHECKING:
    from tdab_behave.judge.panel import Panel

MOST_EVIDENCE = 20


class Critic(Performer):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._evidence: Evidence | None = None
        self._seen = -1
        self._panel: Panel | None = None

    def decide(self, brief: Brief, scorecard: Scorecard) -> Reply:
        evidence = self._evidence_for(brief)
        reply = self._reply(brief, scorecard, evidence)
        if found := beats(evidence):
            write_atomically(self.stage.wings / "beats.json", self.production.redactor.json(found))
        return reply

    def assess(self, brief: Brief, scorecard: Scorecard, evidence: Evidence) -> Reply:
        """Outside a relay, where a judge that breaks is raised."""
        reply = self._reply(brief, scorecard, evidence)
        if reply.problem:
            raise reply.problem
        return reply

    def close(self) -> None:
        if self._evidence:
            self._evidence.close()

    def _reply(self, brief: Brief, scorecard: Scorecard, evidence: Evidence) -> Reply:
        texts = dict.fromkeys(line.text for line in scorecard.lines)
        judged = [text for text in texts if find(text).judged]
        if (judged or brief.upcoming) and not brief.overran:
            self._panel = self._panel or self._convene(brief, evidence)
            self._panel.ask([*judged, *brief.upcoming])
        verdicts = {text: find(text).decide(evidence) for text in texts if text not in judged}
        heard, problem = self._panel.verdicts(judged) if self._panel else ({}, None)
        unpaid = undecided("the trial had failed already, so no judge was paid")
        criteria = [_record(line, verdicts.get(line.text) or heard.get(line.text, unpaid)) for line in scorecard.lines]
        outcome = settle([(each.weight, each.verdict) for each in criteria], scorecard.threshold)
        return Reply(problem, criteria=criteria, outcome=outcome, threshold=scorecard.threshold)

    def _evidence_for(self, brief: Brief) -> Evidence:
        if self._evidence is None or self._seen != brief.takes:
            self.close()
            dossier = self.stage.read_dossier()
            assert dossier
            self._evidence, self._seen, self._panel = Evidence(dossier, brief.kata, self.scratch), brief.takes, None
        if not self._evidence.dossier.redacted:
            self._evidence.dossier.relay = brief.relay
        return self._evidence

    def _convene(self, brief: Brief, evidence: Evidence) -> "Panel":
        from tdab_behave.judge.judge import appoint
        from tdab_behave.judge.panel import Panel

        production, casting = self.production, self.production.casting("judge")
        judge = appoint(
            casting.profile,
            self.scratch,
            template=production.judge_template,
            redact=production.redactor.text,
            kata=brief.kata,
            timeout=production.settings.timeout,
        )
        return Panel(judge, evidence, casting.require_model)


def _record(line: Line, verdict: Verdict) -> CriterionRecord:
    lines = abridged(map(str, verdict.evidence), MOST_EVIDENCE)
    return CriterionRecord(
        text=line.text,
        weight=line.weight,
        decided_by="judge" if find(line.text).judged else "code",
        verdict=verdict.outcome,
        evidence=tuple(lines),
        at=verdict.at,
        judgement=verdict.judgement,
    )


class Decide(Cue, frozen=True):
    role = Role.CRITIC
    scorecard: Scorecard
    file: str | None = None
    """Where the scorecard was read from, if not from the feature."""
    written: str | None = None
    """For a Then in prose: the step as written, which the record gives in place of the judge's sentence."""

    def survey(self, brief: Brief, survey: Survey) -> None:
        production = survey.production
        if self.file:
            survey.depend("scenario", production.project / self.file)
            production.scratch.keep_secret(production.project / self.file)
        for line in self.scorecard.lines:
            criterion = find(line.text)
            if not brief.turns and not survey.delegates and _is_about_the_agent(line.text):
                raise Refusal(f"'{line.text}' is about the agent, but no When comes before it.")
            if brief.origin or not survey.delegates:
                criterion.validate(Setting(production.project, brief.kata, recorded=brief.recording is not None))
            if criterion.judged and not survey.skipped:
                from tdab_behave.judge.judge import check_rehearsal

                profile = survey.cast("judge").profile
                check_rehearsal(profile, brief.kata, line.text)

    def perform(self, brief: Brief, performer: Critic) -> Reply:
        reply = performer.decide(brief, self.scorecard)
        if self.written:
            reply.criteria = [msgspec.structs.replace(each, text=self.written) for each in reply.criteria]
        return reply


def _is_about_the_agent(sentence: str) -> bool:
    return bool(re.search(r"\b(agent|hook|subagents?)\b", re.sub(r'["“].*["”]', "", sentence), re.IGNORECASE))
