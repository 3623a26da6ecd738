"""Claude Code as the judge: in an empty folder, with no tools, guidance or personal settings."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

from tdab_behave.agents.claude_code import ClaudeCode
from tdab_behave.agents.claude_code.access import Access
from tdab_behave.agents.claude_code.agent import usage_of
from tdab_behave.agents.claude_code.launch import rehearsal_variables
from tdab_behave.agents.headless.faults import service_fault
from tdab_behave.agents.scripted_model import messages
from tdab_behave.agents.scripted_model.model import ScriptedModel, Use
from tdab_behave.agents.service import CUT_OFF, REFUSAL, TOO_LONG, Answer, TooLong
from tdab_behave.errors import Fault
from tdab_behave.judge.providers.provider import Provider, Question
from tdab_behave.judge.replies import SCHEMA
from tdab_behave.processes.deadline import Deadline
from tdab_behave.transcripts.events import Message, Usage
from tdab_behave.transcripts.formats.claude_code import ClaudeCodeReader
from tdab_behave.transcripts.lines import mapping, record_in, string
from tdab_behave.workspace.workspace import Workspace

_ARGUMENTS = (
    *("--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
    *("--safe-mode", "--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands", "--tools", ""),
    *("--system-prompt", "You examine records of work, and report only what they show."),
    *("--json-schema", json.dumps(SCHEMA), "--max-turns", "2"),
)
_VARIABLES = {
    # Otherwise an `@path` in the evidence would bring that file into the prompt.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    # Evidence is shortened by our stated rule, never by a summary.
    "DISABLE_COMPACT": "1",
    "CLAUDE_CODE_MAX_RETRIES": "3",
}


class ClaudeCodeJudge(Provider):
    def identity(self) -> object:
        """With the version, since that decides what an alias such as `opus` means."""
        return [self.profile.base_url, self.profile.env, self.preflight()]

    def ask(self, question: Question, seconds: float) -> Answer:
        profile, reader = self.profile, ClaudeCodeReader(live=True)
        program = ClaudeCode.find(profile, self.scratch)
        choices = {"--model": profile.model, "--effort": profile.effort}
        argv = [*program.argv, *_ARGUMENTS, *(word for pair in choices.items() if pair[1] for word in map(str, pair))]

        def hear(line: bytes) -> bool:
            if record := record_in(line):
                reader.feed_record(record)
            return reader.result is not None

        with self._workspace(question) as workspace:
            done = workspace.opened(program.readable).run(argv, Deadline(seconds), question.text, hear)
        if reader.result is None:
            raise Fault(f"claude {replace(done, stdout='').complaint}")
        return self._answer(reader, rehearsal=question.scripted is not None)

    @contextmanager
    def _workspace(self, question: Question) -> Iterator[Workspace]:
        workspace = Workspace.allot(self.scratch).create()
        own = {"CLAUDE_CODE_TMPDIR": str(workspace.tmp), **self.profile.environment()}
        workspace = workspace.with_env(ClaudeCode.quiet | _VARIABLES | own)
        try:
            if (scripted := question.scripted) is None:
                with Access(self.profile, self.scratch).granted(workspace) as granted:
                    yield granted
            else:
                with closing(ScriptedModel(messages, lambda _: Use("StructuredOutput", json.loads(scripted)))) as model:
                    yield workspace.with_env(rehearsal_variables(model.url) | {"NO_PROXY": "*", "no_proxy": "*"})
        finally:
            workspace.remove()

    def _answer(self, reader: ClaudeCodeReader, *, rehearsal: bool) -> Answer:
        result, transcript = mapping(reader.result), reader.transcript()
        usage = Usage(cost=0.0) if rehearsal else usage_of(self.profile, reader)
        if (structured := result.get("structured_output")) is not None:
            return Answer(json.dumps(structured, ensure_ascii=False), usage, model=transcript.model)
        # It can exit 0 with no structured output, and then the model's last words are the reply.
        words = next((event.text for event in reversed(transcript.events) if isinstance(event, Message)), "")
        return Answer(words, usage, _flaw(result), transcript.model)


def _flaw(result: dict[str, Any]) -> str | None:
    """What was wrong with the model's reply. What was wrong with the service is raised."""
    complaint = string(result.get("result")) or "; ".join(map(str, result.get("errors", ())))
    if result.get("stop_reason") == "refusal":
        return REFUSAL
    if result.get("stop_reason") == "max_tokens" or (result.get("is_error") and "output token maximum" in complaint):
        return CUT_OFF
    if not result.get("is_error") or result.get("subtype") in (
        "error_max_turns",
        "error_max_structured_output_retries",
    ):
        return None
    raise TooLong(complaint) if TOO_LONG.search(complaint) else service_fault(complaint, result.get("api_error_status"))
