"""Judging a trial's criteria side by side, so that each call that was paid for is recorded once."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from msgspec import structs

from tdab_behave.checks.registry import Judge, find
from tdab_behave.errors import Fault
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.judge.judge import Broken
from tdab_behave.scoring.verdicts import Judgement, Verdict, undecided
from tdab_behave.transcripts.events import total

AT_ONCE = 16


class Panel:
    """The judge, on one state of the evidence."""

    def __init__(self, judge: Judge, evidence: Evidence, require_model: Callable[[str], None]) -> None:
        self._judge, self._evidence, self._require_model = judge, evidence, require_model
        self._asked: dict[str, Future[Verdict]] = {}
        self._unbilled: dict[str, list[Judgement]] = {}
        """By sentence. One sentence can take several calls, as `after each turn` does."""

    def ask(self, sentences: Iterable[str]) -> None:
        """Start on those that are new."""
        threads = ThreadPoolExecutor(AT_ONCE)
        for text in sentences:
            if text not in self._asked:
                self._asked[text] = threads.submit(self._decide, text, self._unbilled.setdefault(text, []))
        threads.shutdown(wait=False)

    def verdicts(self, sentences: Iterable[str]) -> tuple[dict[str, Verdict], Fault | None]:
        """Wait for these. One on which the judge broke is undecided, and the first such fault comes with them."""
        verdicts: dict[str, Verdict] = {}
        broken: list[str] = []
        for text in sentences:
            try:
                verdicts[text] = self._asked[text].result()
            except Fault as fault:
                verdicts[text] = undecided(str(fault))
                broken.append(text)
        if broken:
            # The trial ends here, so what was asked ahead for later steps goes on this bill.
            wait(self._asked.values())
            for later in self._unbilled.keys() - verdicts.keys():
                self._unbilled[broken[0]] += self._unbilled.pop(later)
        billed = {text: _billed(verdict, self._unbilled.pop(text, [])) for text, verdict in verdicts.items()}
        return billed, Fault(*verdicts[broken[0]].evidence) if broken else None

    def _decide(self, text: str, heard: list[Judgement]) -> Verdict:
        def judge(evidence: Evidence, criterion: str, *, with_reply: bool) -> Verdict:
            try:
                verdict = self._judge(evidence, criterion, with_reply=with_reply)
            except Broken as broken:
                heard.append(broken.judgement)
                raise
            assert verdict.judgement
            heard.append(verdict.judgement)
            try:
                self._require_model(verdict.judgement.model)
            except Fault as fault:
                raise Fault(f"the judge broke: {fault}") from None
            return verdict

        return find(text).decide(self._evidence, judge)


def _billed(verdict: Verdict, due: list[Judgement]) -> Verdict:
    if (judgement := verdict.judgement or next(iter(due), None)) is None:
        return verdict
    return structs.replace(verdict, judgement=structs.replace(judgement, usage=total(each.usage for each in due)))
