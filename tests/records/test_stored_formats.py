"""What users have stored opens whole. fixtures/format-1 is a project with a run and a lock, and is never rewritten.

After a change to the record's structures, `python tests/records/test_stored_formats.py` writes the schema anew.
"""

import json
import shutil
from pathlib import Path

import jsonschema
import msgspec
import pytest

from tdab_behave.evidence.dossier import Dossier
from tdab_behave.records.pins import Pin, read_pins
from tdab_behave.records.results import RunRecord

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1"
SCHEMA = Path(__file__).parents[2] / "docs" / "results.schema.json"


def schema():
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(RunRecord)}


def lost(stored, read, place=""):
    """The places in what was stored that are missing or different in what was read."""
    if isinstance(stored, dict) and isinstance(read, dict):
        return [each for key in stored for each in lost(stored[key], read.get(key), f"{place}.{key}")]
    if isinstance(stored, list) and isinstance(read, list) and len(stored) == len(read) and place[-7:] != "signals":
        return [each for pair in zip(stored, read, strict=True) for each in lost(*pair, place)]
    return [] if stored == read or (place.endswith("signals") and set(stored) == set(read)) else [place]


def verdicts(results):
    trials = [(each["name"], trial) for each in results["scenarios"] for trial in each["trials"]]
    return [(name, trial["verdict"], [each["verdict"] for each in trial["criteria"]]) for name, trial in trials]


@pytest.fixture
def old(project):
    project.copy(".", FORMAT_1)
    return project


def test_nothing_of_a_run_of_format_1_is_lost_in_reading():
    files = {FORMAT_1 / "run/results.json": RunRecord} | dict.fromkeys(FORMAT_1.rglob("evidence.json"), Dossier)
    assert len(files) > 3
    for file, shape in files.items():
        again = msgspec.json.encode(msgspec.json.decode(file.read_bytes(), type=shape))
        assert lost(json.loads(file.read_bytes()), json.loads(again)) == []


def test_a_run_of_format_1_is_reported_and_rescored_and_both_records_fit_the_schema(old):
    stored = json.loads((old.path / "run/results.json").read_text())
    assert old.tdab("report", "run").exit_code == 0
    assert "Code first" in (old.path / "run/report/index.html").read_text()
    rescored = old.tdab("rescore", "run")
    assert verdicts(rescored.results) == verdicts(stored), rescored.output
    assert {verdict for _, verdict, _ in verdicts(stored)} == {"passed", "failed"}
    for results in (stored, rescored.results):
        jsonschema.validate(results, json.loads(SCHEMA.read_text()))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(stored | {"scenarios": [{"verdict": "fine"}]}, json.loads(SCHEMA.read_text()))


def test_a_lock_of_format_1_is_read():
    assert read_pins(FORMAT_1)["rehearsal"] == Pin(type="claude-code", version="2.1.358", model="scripted")


def test_a_newer_format_is_refused(old):
    shutil.copytree(old.path / "run", old.path / "newer")
    old.write("newer/results.json", '{"format": 2, "stories": []}')
    old.write("tdab.lock", "format: 2\nother: keys\n")
    for run in (old.tdab("report", "newer"), old.tdab("resume", "newer"), old.behave()):
        assert (run.exit_code, "has format 2" in run.output) == (2, True), run.output


def test_the_published_schema_is_current():
    assert json.loads(SCHEMA.read_text()) == json.loads(json.dumps(schema()))


if __name__ == "__main__":
    SCHEMA.write_text(json.dumps(schema(), indent=1) + "\n")
