"""Other people's recordings, which are kept outside the project, give the figures that are listed with them."""

import json
from collections import Counter
from pathlib import Path

import pytest

from tdab_behave.transcripts.events import Status
from tdab_behave.transcripts.recordings import read_recording
from tdab_behave.transcripts.skills import skills_loaded

FOLDER = Path(__file__).parents[3] / "shared" / "recordings"
if not FOLDER.is_dir():
    pytest.skip("the public recordings are not in ../shared/recordings", allow_module_level=True)


@pytest.mark.parametrize(("name", "expected"), json.loads((FOLDER / "expected.json").read_text()).items())
def test_a_public_recording_gives_its_listed_figures(name, expected):
    transcript = read_recording(FOLDER / name)
    own = [call for call in transcript.calls if call.subagent is None]
    edited = (path for call in own if call.edits and call.status is Status.OK for path in call.paths)

    assert len(own) == expected["tool_calls"]
    assert len(transcript.calls) - len(own) == expected["subagent_tool_calls"]
    assert Counter(call.name for call in own) == expected["by_tool"]
    assert [call.command[:120] for call in own if call.command][:10] == expected["commands"]
    assert list(dict.fromkeys(edited)) == expected["files_edited"]
    assert [load.name for load in skills_loaded(transcript)] == expected["skills_loaded"]
    assert (transcript.reply[:80] or None) == expected["final_message_starts"]
    assert transcript.incomplete is None
