import json

import pytest

from tdab_behave.transcripts.recordings import read_recording


@pytest.fixture
def read(tmp_path):
    """The transcript of a Session, of a list of records, or of a file's bytes."""

    def reading(source, name="recording.jsonl"):
        records = getattr(source, "records", source)
        lines = source if isinstance(source, bytes) else "".join(f"{json.dumps(each)}\n" for each in records).encode()
        (tmp_path / name).write_bytes(lines)
        return read_recording(tmp_path / name)

    return reading
