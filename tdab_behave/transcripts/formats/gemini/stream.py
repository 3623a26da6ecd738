"""The output of `gemini -o stream-json`, which gives no exit codes."""

from tdab_behave.transcripts.events import Call, Message, ServiceError, Status, Usage, total
from tdab_behave.transcripts.formats.gemini import calls
from tdab_behave.transcripts.lines import Record, integer, mapping, string
from tdab_behave.transcripts.reader import Reader


class GeminiStreamReader(Reader):
    agent = "gemini"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") == "init" and "session_id" in record

    def take(self, record: Record) -> None:
        match record.get("type"):
            case "init":
                self.model, self.session = string(record.get("model")) or None, string(record["session_id"])
                self.mid_turn = True
            case "message" if record["role"] == "user":
                self.ask(string(record["content"]))
            case "message":
                if record.get("delta") and self.events and isinstance(last := self.events[-1], Message):
                    last.text += string(record["content"])
                else:
                    self.add(Message(string(record["content"])))
            case "tool_use":
                key, name = string(record["tool_id"]), string(record["tool_name"])
                self.add_call(calls.call_from(key, name, mapping(record.get("parameters"))))
            case "tool_result":
                self.result_for(string(record["tool_id"]), record)
            case "result":
                self._result(record)
            case "error":
                pass
            case kind:
                self.add_unknown(kind)

    def answer(self, call: Call, result: Record) -> None:
        if result.get("status") == "success":
            call.result, call.status = string(result.get("output")), Status.OK
        else:
            error = string(mapping(result.get("error")).get("message") or result.get("output"))
            calls.fail(call, error, self.permission_refusal)

    def _result(self, record: Record) -> None:
        stats = mapping(record.get("stats"))
        given, output, cached = (integer(stats.get(key)) or 0 for key in ("input_tokens", "output_tokens", "cached"))
        if self.mid_turn:
            self.usage, self.mid_turn = total([self.usage, Usage(given, output, cached)]), False
        if record.get("status") == "error":
            self.add(ServiceError(string(mapping(record.get("error")).get("message"))))
