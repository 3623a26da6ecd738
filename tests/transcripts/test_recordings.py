import json
import re

import pytest
from transcripts.sessions import Session

from tdab_behave.errors import Refusal
from tdab_behave.transcripts.recordings import find_recordings


@pytest.fixture
def folder(tmp_path):
    Session().save(tmp_path / "logs [old]/a.txt")
    Session().save(tmp_path / "logs [old]/deep/b.jsonl")
    Session(isSidechain=True, agentId="1").save(tmp_path / "logs [old]/deep/b/subagents/agent-1.jsonl")
    (tmp_path / "logs [old]/deep/b/subagents/agent-1.meta.json").write_text("{}")
    (tmp_path / "logs [old]/notes.jsonl").write_text(json.dumps({"type": "user", "name": "Sam"}))
    return tmp_path


def names(found):
    return [[path.name for path in paths] for paths in found]


def test_a_folder_gives_its_transcripts_by_their_content_and_lists_the_rest(folder):
    assert names(find_recordings(folder, "logs [old]")) == [["a.txt", "b.jsonl"], ["notes.jsonl"]]


def test_a_glob_and_a_file_name_recordings(folder):
    assert names(find_recordings(folder, "**/*.jsonl")) == [["b.jsonl"], ["notes.jsonl"]]
    assert names(find_recordings(folder, "logs [old]/a.txt")) == [["a.txt"], []]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("logs [old]/notes.jsonl", "notes.jsonl is not a transcript"),
        ("logs [old]/deep/b/subagents/agent-1.jsonl", "Name the session that started it"),
        ("*/notes.*", "is a transcript"),
        ("missing", "there is no file at missing"),
    ],
)
def test_a_pattern_that_names_no_recording_is_refused(folder, pattern, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        find_recordings(folder, pattern)


@pytest.mark.parametrize(
    "content", [b"", b"\x00\xff\xfe" * 100, b"[1, 2]\n", b'{\n  "name": "shop"\n}', b"[" * 100_000]
)
def test_other_content_is_no_transcript(read, content):
    with pytest.raises(Refusal, match="is not a transcript"):
        read(content)
