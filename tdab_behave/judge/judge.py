"""The judge: one fresh model call a criterion, believed only as far as its quotes can be checked."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path

import msgspec
from msgspec import structs

from tdab_behave.agents.agent import agent_type
from tdab_behave.agents.service import TooLong
from tdab_behave.checks import judged
from tdab_behave.checks.registry import Criterion, find
from tdab_behave.errors import Fault, Refusal, nearest
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.judge import rehearsal
from tdab_behave.judge.archive import Archive, Hearing
from tdab_behave.judge.exhibits import Exhibit, exhibits
from tdab_behave.judge.prompt import Template, fenced
from tdab_behave.judge.providers.provider import Provider, Question
from tdab_behave.judge.replies import Reply, Unusable, read_reply, source_of
from tdab_behave.judge.shortening import LEAST_BYTES, shortened, size
from tdab_behave.scoring.verdicts import Judgement, Outcome, Verdict
from tdab_behave.settings import SCRIPTED, Profile
from tdab_behave.transcripts.events import Usage, total
from tdab_behave.workspace.kata import Kata
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.store import digest_of

DEFAULT_CONTEXT = 128_000
"""Tokens, where the profile states no `context`."""
BYTES_A_TOKEN = 3
MAX_REPLY_CHARACTERS = 200_000

_PROVIDERS = {
    "anthropic": "sdk.Sdk",
    "claude-code": "claude_code.ClaudeCodeJudge",
    "command": "command.Command",
    "openai": "sdk.Sdk",
    "scripted": "provider.Scripted",
}


def preflight(profile: Profile, scratch: Scratch, template: Path | None) -> str | None:
    """Once a run, before anything is spent: refuse a judge that could not answer, and give its version."""
    Template(template)
    profile.environment()
    return _provider(profile, scratch).preflight()


def check_rehearsal(profile: Profile, kata: Kata, sentence: str) -> None:
    """Refuse a check's sentence, if it asks a scripted judge something to which it has no reply."""
    if not rehearses(profile):
        return
    criterion = find(sentence)
    if criterion.check.function.__module__ == judged.__name__:
        rehearsal.lines_for(kata, criterion.arguments["criterion"])
    for inner in criterion.arguments.values():
        if isinstance(inner, Criterion):
            check_rehearsal(profile, kata, inner.text)


def rehearses(profile: Profile) -> bool:
    return profile.type == SCRIPTED or (profile.type, profile.model) == ("claude-code", SCRIPTED)


def is_hosted(profile: Profile) -> bool:
    return not rehearses(profile) and agent_type(profile.type).is_hosted(profile)


def credentials(profile: Profile) -> list[str]:
    return agent_type(profile.type).credentials(profile)


def appoint(
    profile: Profile,
    scratch: Scratch,
    *,
    template: Path | None,
    redact: Callable[[str], str],
    kata: Kata,
    timeout: float = 600,
) -> "ModelJudge":
    """`timeout` is the seconds that one call may take, with its retries."""
    return ModelJudge(profile, scratch, template, redact, kata, timeout)


def _provider(profile: Profile, scratch: Scratch) -> Provider:
    if profile.type not in _PROVIDERS:
        guess = nearest(profile.type, _PROVIDERS, cutoff=0.7)
        advice = f'Did you mean "{guess}"?' if guess else f"Use one of: {', '.join(_PROVIDERS)}."
        raise Refusal(f'the type "{profile.type}" cannot be a judge. {advice}')
    module, name = _PROVIDERS[profile.type].split(".")
    kind: type[Provider] = getattr(import_module(f"{__package__}.providers.{module}"), name)
    return kind(profile, scratch)


class Broken(Fault):
    """No answer came. It is not transient: its retries are spent, and a new trial would pay for the agent again."""

    judgement: Judgement
    """What was asked, and what had been paid by then."""


@dataclass(frozen=True)
class _Case:
    """One criterion, with the evidence as it is put to the judge."""

    question: Question
    exhibits: list[Exhibit]
    shortened: str | None
    spent: list[Usage] = field(default_factory=list)

    def read(self, hearing: Hearing) -> Reply | Unusable:
        try:
            if hearing.flaw or not hearing.replies:
                raise Unusable(hearing.flaw or "is missing")
            return read_reply(hearing.replies[-1], self.exhibits)
        except Unusable as unusable:
            return unusable


@dataclass(frozen=True)
class ModelJudge:
    """Fits `registry.Judge`. Any number of threads may call it at once."""

    profile: Profile
    scratch: Scratch
    template: Path | None
    redact: Callable[[str], str]
    kata: Kata
    timeout: float

    def __call__(self, evidence: Evidence, criterion: str, *, with_reply: bool) -> Verdict:
        whole = exhibits(evidence, self.redact, with_reply=with_reply)
        # A quarter of the context is left for the criterion and the reply.
        room = (self.profile.context or DEFAULT_CONTEXT) * BYTES_A_TOKEN * 3 // 4 - self._template.size
        while True:
            case = self._case(criterion, whole, max(room, 2 * LEAST_BYTES))
            hearing = self._hearing(case)
            if not hearing.too_long:
                return self._verdict(case, hearing)
            # Tokens can only be estimated from here, so the service has the last word on what fits.
            room = min(room, sum(map(size, case.exhibits))) // 2
            if room < LEAST_BYTES:
                raise Fault("the judge's context is too small for the prompt, even with the evidence at its shortest")

    @cached_property
    def _template(self) -> Template:
        return Template(self.template)

    @cached_property
    def _provider(self) -> Provider:
        return _provider(self.profile, self.scratch)

    def _case(self, criterion: str, whole: list[Exhibit], room: int) -> _Case:
        shown, rule = shortened(whole, room)
        record = fenced(shown, rule)
        before, middle, rest = self._template.render(record, criterion).partition(record)
        if not middle:
            raise Refusal(f"{self.template}: the template alters the evidence, so quotes could not be checked.")
        scripted = rehearsal.scripted_reply(self.kata, criterion, shown) if rehearses(self.profile) else None
        return _Case(Question(self.redact(before) + record, self.redact(rest), scripted), shown, rule)

    def _hearing(self, case: _Case) -> Hearing:
        """The stored hearing, or a new one. A rehearsal costs nothing, and is never stored."""
        if case.question.scripted is not None:
            return self._hear(case)
        profile, archive = self.profile, Archive(self.scratch)
        asked = [profile.type, profile.model, profile.effort, self._provider.identity(), case.question.text]
        key = digest_of(msgspec.json.encode(asked, order="sorted"))
        with archive.claim(key):
            sources = self._provider.sources()
            hearing = archive.get(key)
            if hearing is None or not hearing.sources.items() <= sources.items():
                hearing = structs.replace(self._hear(case), sources=self._provider.inputs(sources))
                archive.put(key, hearing, lasting=isinstance(case.read(hearing), Reply))
            return hearing

    def _hear(self, case: _Case) -> Hearing:
        """Ask, and ask once more if the reply decides nothing."""
        first = self._ask(case, case.question, ())
        if first.too_long or isinstance(problem := case.read(first), Reply):
            return first
        reminder = f"\n\nAn earlier reply could not be used: it {problem}\nLook again, and reply as described above."
        again = Question(case.question.opening, case.question.rest + reminder, case.question.scripted)
        second = self._ask(case, again, first.replies)
        return first if second.too_long else second

    def _ask(self, case: _Case, question: Question, earlier: tuple[str, ...]) -> Hearing:
        name = self.profile.model or " ".join(self.profile.command) or self.profile.type
        try:
            answer = self._provider.ask(question, self.timeout)
        except TooLong:
            return Hearing(name, earlier, too_long=True)
        except Fault as fault:
            broken = Broken(self.redact(f"the judge broke: {fault}"))
            broken.judgement = structs.replace(self._judgement(case, Hearing(self.redact(name), earlier)), stored=False)
            raise broken from None
        case.spent.append(answer.usage)
        text = self.redact(answer.text).encode(errors="replace").decode()
        flaw = f"is longer than {MAX_REPLY_CHARACTERS} characters" if len(text) > MAX_REPLY_CHARACTERS else answer.flaw
        return Hearing(self.redact(answer.model or name), (*earlier, text[:MAX_REPLY_CHARACTERS]), flaw)

    def _judgement(self, case: _Case, hearing: Hearing) -> Judgement:
        return Judgement(
            model=hearing.model,
            prompt=self.scratch.store.put(case.question.text.encode()),
            replies=hearing.replies,
            usage=total(case.spent),
            stored=not case.spent,
            shortened=case.shortened,
            rehearsal=case.question.scripted is not None,
        )

    def _verdict(self, case: _Case, hearing: Hearing) -> Verdict:
        reply, judgement = case.read(hearing), self._judgement(case, hearing)
        notes = [case.shortened] if case.shortened else []
        who = "the scripted judge" if judgement.rehearsal else "the judge"
        if isinstance(reply, Unusable):
            return Verdict(Outcome.UNDECIDED, (f"asked twice, {who}'s reply {reply}", *notes), judgement=judgement)
        quotes = {quote: source_of(quote, case.exhibits) for quote in reply.evidence if quote.strip()}
        cited = [f'in {source.place if source else "the evidence"}: "{quote}"' for quote, source in quotes.items()]
        return Verdict(
            Outcome(reply.verdict),
            (f"{who} says: {reply.reason}", *cited, *notes),
            tuple(sorted({source.event for source in quotes.values() if source and source.event is not None})),
            structs.replace(judgement, quotes=tuple(quotes), reason=reply.reason),
        )
