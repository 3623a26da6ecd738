"""What a run's record says of behave's features and scenarios, and of all that they depend on."""

import os
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import msgspec
from behave.model import Feature, Scenario, Step

import tdab_behave
from tdab_behave.records.results import AgentRecord, FeatureRecord, Fingerprint, ScenarioRecord, StepText
from tdab_behave.runner.gherkin.tags import OUR_TAGS
from tdab_behave.scoring.verdicts import ScenarioVerdict
from tdab_behave.stage.production import Casting
from tdab_behave.workspace.store import digest_of

_MOST_FILES_NAMED = 200


def described_feature(feature: Feature, project: Path) -> FeatureRecord:
    return FeatureRecord(
        name=feature.name,
        file=os.path.relpath(feature.filename, project),
        description="\n".join(feature.description),
        tags=tuple(map(str, feature.tags)),
        rules={rule.name: "\n".join(rule.description) for rule in feature.rules},
    )


def described(scenario: Scenario, id: str, project: Path) -> ScenarioRecord:
    container = container_of(scenario)
    return ScenarioRecord(
        id=id,
        feature=scenario.feature.name,
        name=scenario.name.strip(),
        verdict=ScenarioVerdict.INCONCLUSIVE,
        reason="It has not been run.",
        file=os.path.relpath(scenario.filename, project),
        line=scenario.line,
        rule=container.name if container.type == "rule" else None,
        description="\n".join(scenario.description),
        tags=tuple(sorted(map(str, scenario.effective_tags))),
        steps=tuple(map(_step_text, scenario.all_steps)),
    )


def container_of(scenario: Scenario) -> Feature:
    """Its Rule or, outside one, its Feature."""
    return scenario.parent.parent if scenario.parent.type == "scenario_outline" else scenario.parent


def _step_text(step: Step) -> StepText:
    rows = (step.table.headings, *(row.cells for row in step.table.rows)) if step.table else ()
    doc = None if step.text is None else str(step.text)
    return StepText(step.keyword, step.name, doc, tuple(map(tuple, rows)), step.step_type)


def own_code(project: Path, loaded: Iterable[Path]) -> dict[str, str]:
    """The digest of each Python file of the team's: those that behave loaded, and the modules that they imported."""
    others = (sys.prefix + os.sep, os.path.dirname(tdab_behave.__file__) + os.sep)
    modules = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    imported = [
        Path(file) for file in modules if file and file.startswith(f"{project}/") and not file.startswith(others)
    ]
    return {
        os.path.relpath(file, project): digest_of(file.read_bytes()) for file in (*loaded, *imported) if file.is_file()
    }


def fingerprint_of(
    record: ScenarioRecord,
    depends: Mapping[str, dict[str, str]],
    code: Mapping[str, str],
    castings: Mapping[str, Casting],
    ready: Mapping[str, AgentRecord],
    timeout: float,
) -> Fingerprint:
    own = {
        "steps": digest_of(msgspec.json.encode(record.steps)),
        "timeout": f"{timeout:g}",
        "tdab-behave": tdab_behave.__version__,
    }
    if code and (tags := [tag for tag in record.tags if tag.partition("=")[0] not in OUR_TAGS]):
        own["tags"] = " ".join(tags)  # The team's hooks may act on them.
    return Fingerprint(
        **{role: _profile(casting, ready[role]) for role, casting in castings.items()},
        guidance=depends["guidance"],
        kata=_collapsed(tuple(depends["kata"].items())),
        scenario={**own, **depends["scenario"], **code},
    )


def _profile(casting: Casting, ready: AgentRecord) -> dict[str, str]:
    profile = casting.profile
    plain = type(profile)(type="")
    stated = {
        key: value for key in profile.__struct_fields__ if (value := getattr(profile, key)) != getattr(plain, key)
    }
    if profile.env:
        # Values may be credentials, and one that is taken from the environment is no part of the guidance.
        stated["env"] = digest_of(msgspec.json.encode(profile.env, order="sorted"))[:12]
    if ready.version and ready.version != profile.version:
        stated["version"] = " ".join(filter(None, (profile.version, ready.version)))
    return {key: " ".join(value) if isinstance(value, tuple) else str(value) for key, value in stated.items()}


@cache
def _collapsed(files: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Many files are named by their upper folders alone."""
    if len(files) <= _MOST_FILES_NAMED:
        return dict(files)
    folders: dict[str, list[tuple[str, str]]] = {}
    for path, digest in files:
        parts = path.split("/")
        folders.setdefault("/".join(parts[: min(3, len(parts) - 1) or 1]), []).append((path, digest))
    return {folder: digest_of(msgspec.json.encode(sorted(each))) for folder, each in folders.items()}
