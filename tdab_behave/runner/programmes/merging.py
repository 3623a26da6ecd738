"""Joining the run folders of a suite's shards into one run."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from tdab_behave.errors import Refusal, located
from tdab_behave.reading.text import shown
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.redaction import Redactor
from tdab_behave.records.results import RunRecord
from tdab_behave.runner.programmes.shards import Shard

_MOST_NAMED = 12
_DIFFERENCES = {
    "agent": "another agent, or another version of it",
    "judge": "another judge",
    "stagehand": "another stagehand",
    "guidance": "other guidance",
    "kata": "another kata",
    "scenario": "other steps, step code or -D options",
    "trials": "another number of trials, or another share that must pass",
}


@dataclass(frozen=True)
class _Part:
    folder: RunFolder
    record: RunRecord
    shard: Shard

    def __str__(self) -> str:
        return f"{shown(self.folder.path)} (shard {self.shard})"


def merge(folders: Sequence[RunFolder], project: Path, out: str | None) -> RunFolder:
    """A new run folder. Nothing is written unless these are all the shards of one suite, each finished."""
    parts = sorted(map(_part, folders), key=lambda part: part.shard)
    _require_each_once(parts)
    for part in parts:
        _require_same_suite(parts[0], part)
        _require_its_share(part)
    merged = RunFolder.create(project, out)
    try:
        for part in parts:
            for name in ("objects", "trials"):
                if (source := part.folder.path / name).is_dir() and not source.is_symlink():
                    shutil.copytree(source, merged.path / name, ignore=_links, dirs_exist_ok=True)
        merged.write(_joined([part.record for part in parts], merged.path.name), Redactor())
    except OSError as error:
        raise Refusal(f"the shards could not be copied to {shown(merged.path)}: {error}.") from None
    return merged


def _part(folder: RunFolder) -> _Part:
    record = folder.read()
    if not record.shard or record.kind != "run":
        raise Refusal(f"{shown(folder.path)} is no shard. A shard is made by: behave features/ -D shard=2/8")
    with located(shown(folder.path)):
        part = _Part(folder, record, Shard.read(record.shard))
    if not record.finished:
        why = record.stopped or "it was killed, or is still going"
        raise Refusal(f"{part} is not finished: {why}. Finish it with: tdab resume {shown(folder.path)}")
    return part


def _require_each_once(parts: list[_Part]) -> None:
    first, given = parts[0], dict[int, _Part]()
    for part in parts:
        if part.shard.of != first.shard.of:
            raise Refusal(f"{first} and {part} are not of the same split.")
        if (earlier := given.setdefault(part.shard.number, part)) is not part:
            raise Refusal(f"a shard is given twice: {earlier} and {part}. Name the one that counts.")
    missing = [str(Shard(number, first.shard.of)) for number in range(1, first.shard.of + 1) if number not in given]
    if missing:
        named = ", ".join(missing[:_MOST_NAMED]) + ", …" * (len(missing) > _MOST_NAMED)
        raise Refusal(
            f"{len(missing)} of the {first.shard.of} shards {'are' if missing[1:] else 'is'} missing: {named}."
        )


def _require_same_suite(first: _Part, other: _Part) -> None:
    advice = "Run every shard on the same commit, with the same arguments."
    if first.record.framework != other.record.framework:
        raise Refusal(
            f"{other} was run by tdab-behave {other.record.framework}, and {first} by {first.record.framework}."
        )
    for has, lacks in ((first, other), (other, first)):
        for id, member in has.record.suite.items():
            if id not in lacks.record.suite:
                raise Refusal(
                    f'{has} and {lacks} are of another suite or selection each: only the first has "{member.name}". '
                    + advice
                )
    for id, member in first.record.suite.items():
        theirs = other.record.suite[id].digests
        for name, words in _DIFFERENCES.items():
            if member.digests.get(name) != theirs.get(name):
                raise Refusal(f'{other} does not belong with {first}: for "{member.name}", it had {words}. {advice}')


def _require_its_share(part: _Part) -> None:
    due = set(filter(part.shard.takes, part.record.suite))
    if not part.record.suite or due - {scenario.id for scenario in part.record.scenarios}:
        raise Refusal(f"{part} does not hold the scenarios that fall to it. Run that shard again.")


def _joined(records: list[RunRecord], id: str) -> RunRecord:
    first = records[0]
    by_id = {scenario.id: scenario for record in records for scenario in record.scenarios}
    scenarios = [by_id[each] for each in first.suite]
    features = {feature.file: feature for record in records for feature in record.features}
    return structs.replace(
        first,
        id=id,
        started=min(record.started for record in records),
        seconds=max(record.seconds for record in records),
        troubled=any(record.troubled for record in records),
        # With these, the merged run is resumed as a whole.
        arguments=(*first.arguments, "-D", "shard="),
        shard=None,
        share=1.0,
        suite={},
        features=[features[file] for file in dict.fromkeys(each.file for each in scenarios) if file in features],
        scenarios=scenarios,
    )


def _links(folder: str, names: list[str]) -> list[str]:
    """A run folder has none, and one that came from elsewhere must not bring in this machine's files."""
    return [name for name in names if Path(folder, name).is_symlink()]
