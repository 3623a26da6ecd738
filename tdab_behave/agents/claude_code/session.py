"""What really reached the model. The stream leaves out rules files and hooks' feedback; the session file has them."""

import re
from collections.abc import Iterator
from pathlib import Path

from tdab_behave.transcripts.events import Call, Event, HookRun, Shown
from tdab_behave.transcripts.lines import Record, mapping, record_in, string, text_of

_COMMAND = re.compile(r"<command-name>/?(.*?)</command-name>")


class Session:
    def __init__(self, folder: Path) -> None:
        self.renders = False
        """The file has had the text that the model was sent, which early versions of Claude Code do not store."""
        self._folder = folder
        self._taken: set[str] = set()

    def woven_into(self, turn: list[Event]) -> list[Event]:
        """A turn's events, with each text that was shown placed before the model's next move."""
        known = {event.text for event in turn if isinstance(event, Shown)}
        before: dict[str | None, list[Shown]] = {}
        for file in sorted(self._folder.glob("*/**/*.jsonl")):
            for shown, after in self._news(file):
                if shown.text not in known:
                    before.setdefault(after, []).append(shown)
        woven, waiting = turn[:1], before.pop(None, [])
        for event in turn[1:]:
            if not isinstance(event, HookRun):
                woven += waiting
                waiting = before.pop(event.id, []) if isinstance(event, Call) else []
            woven.append(event)
        woven += [*waiting, *(shown for rest in before.values() for shown in rest)]
        if self.renders:
            _keep_only_feedback_that_arrived(woven)
        return woven

    def _news(self, file: Path) -> Iterator[tuple[Shown, str | None]]:
        """Each text that is new and that the model has answered, with the id of the call that came before it."""
        about = file.with_suffix(".meta.json")
        meta = mapping(record_in(about.read_bytes())) if about.is_file() else {}
        subagent = string(meta.get("toolUseId")) or None
        after, command = subagent, None
        unanswered: dict[str, list[Shown]] = {}
        for record in filter(None, map(record_in, file.read_bytes().splitlines())):
            message, key = mapping(record.get("message")), string(record.get("uuid"))
            if key in self._taken:
                continue
            content = message.get("content")
            if record.get("type") == "assistant":
                if message.get("model") == "<synthetic>":
                    continue
                for shown in (shown for texts in unanswered.values() for shown in texts):
                    shown.subagent = subagent
                    yield shown, after
                self._taken |= {key, *unanswered}
                unanswered, command = {}, None
                blocks = map(mapping, content if isinstance(content, list) else ())
                after = next((block["id"] for block in blocks if block.get("type") == "tool_use"), after)
            elif record.get("type") == "attachment":
                self.renders |= "rendered" in record
                unanswered[key] = [*_attached(record), *_definition(record, meta)]
            elif record.get("isMeta") and (text := text_of(content)):
                unanswered[key] = [Shown(source=f"/{command}" if command else "Claude Code", text=text, skill=command)]
                command = None
            elif record.get("type") == "user":
                unanswered[key] = []
                command = named[1] if isinstance(content, str) and (named := _COMMAND.search(content)) else None


def _attached(record: Record) -> Iterator[Shown]:
    attachment = mapping(record.get("attachment"))
    kind = string(attachment.get("type"))
    rendered = "\n".join(text_of(mapping(part).get("content")) for part in record.get("rendered") or ())
    if kind in ("instructions", "nested_memory"):
        for file in map(mapping, attachment.get("files") or [attachment.get("content")]):
            yield Shown(source=string(file.get("path")), text=string(file.get("content")))
    elif rendered and "hook" in kind:
        yield Shown(source=f"a {string(attachment.get('hookEvent')) or 'background'} hook", text=rendered)
    elif rendered and kind in ("file", "output_style", "output_style_instructions", "mcp_instructions_delta"):
        yield Shown(source=string(attachment.get("filename")) or kind.replace("_", " "), text=rendered)


def _definition(record: Record, meta: Record) -> Iterator[Shown]:
    """The body of a subagent's file in the guidance starts its system prompt."""
    if meta.get("isBuiltIn") is False and (prompt := mapping(record.get("attachment")).get("systemPrompt")):
        yield Shown(source=f'the subagent "{meta.get("agentType")}"', text=string(prompt[0]))


def _keep_only_feedback_that_arrived(events: list[Event]) -> None:
    """Claude Code drops some of what a hook addresses to the model: too long a text, or one more refusal to stop."""
    for place, run in enumerate(events):
        if isinstance(run, HookRun) and run.feedback:
            # A call is listed where it starts, before the hooks that its result quotes.
            results = (event.result for event in events[:place] if isinstance(event, Call))
            shown = (event.text for event in events if isinstance(event, Shown))
            if not any(run.feedback.strip() in text for texts in (results, shown) for text in texts):
                run.feedback = ""
