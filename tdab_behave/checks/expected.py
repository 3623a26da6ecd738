"""Holding the workspace against what the project expects: a scene, or a file of data."""

import json
import reprlib
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import yaml

from tdab_behave.checks.files import files_at, no_file
from tdab_behave.checks.paths import a_kept_path, is_plain, require_plain
from tdab_behave.checks.registry import Setting, check
from tdab_behave.checks.searching import clipped, counted, require_unmasked, some
from tdab_behave.errors import Refusal
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.reading.text import read_text, shown
from tdab_behave.scoring.verdicts import Verdict, met, unmet
from tdab_behave.workspace.globs import Globs
from tdab_behave.workspace.store import Files, delta


def _a_scene(setting: Setting, scene: str) -> None:
    if not (folder := setting.kata.scene(scene)).is_dir():
        raise Refusal(f"{shown(folder)} is a file. A scene is a folder that is laid over start/.")


@check('the workspace matches the scene "{scene}"', validate=_a_scene)
def matches_scene(evidence: Evidence, scene: str) -> Verdict:
    """Met when the files are those of `start/` with the scene laid over it, line endings aside.

    The task, the guidance and what set-up made are left aside, unless the scene has them.
    """
    files, kata, scratch = evidence.files, evidence.kata, evidence.scratch
    origin = scratch.store.get_tree(evidence.dossier.origin) if evidence.dossier.origin else {}
    start = scratch.capture(folder).tree if (folder := kata.optional("start")) else {}
    named = scratch.capture(kata.scene(scene))
    expected = Files((origin if kata.spec.repository else {}) | start | named.tree, scratch.store)
    given = evidence.whole.start.tree
    aside = {
        path
        for path, entry in delta(origin, given).items()
        if path not in named and (path not in expected or files.tree.get(path) == entry)
    }
    paths = sorted({*expected, *files} - aside)
    if differences := [line for path in paths if (line := _difference(evidence, path, expected))]:
        return unmet(*some(differences))
    return met(f"the workspace has the scene's {counted(len(paths), 'file')}, and no other")


def _difference(evidence: Evidence, path: str, expected: Files) -> str | None:
    files = evidence.files
    if path not in files or path not in expected:
        return f"{path} is not in the scene" if path in files else f"{path} is missing"
    if is_plain(files, path) != is_plain(expected, path):
        return f"{path} is a {files.tree[path].kind}, and the scene has a {expected.tree[path].kind}"
    if files.tree[path].digest == expected.tree[path].digest:
        return None
    require_unmasked(evidence, path, files[path])
    contents = [each.content(path) for each in (files, expected)]
    if any(b"\0" in content for content in contents):
        return f"{path} differs"
    lines = zip_longest(*(content.replace(b"\r\n", b"\n").splitlines(keepends=True) for content in contents))
    for number, (has, wanted) in enumerate(lines, 1):
        if has != wanted:
            return f"{path}:{number}: has {_line(has)}, and the scene has {_line(wanted)}"
    return None


def _line(line: bytes | None) -> str:
    return "no more lines" if line is None else repr(line[:160].decode(errors="replace"))


def _a_data_file(setting: Setting, path: Globs, other: str) -> None:
    a_kept_path(setting, path)
    _expected_data(setting.project / other)


@check('the file "{path}" has the same data as "{other}"', validate=_a_data_file)
def has_same_data(evidence: Evidence, path: Globs, other: str) -> Verdict:
    """Met when each file that matches holds the same JSON or YAML data as the project's file.

    The order of keys and the layout do not matter. The order of a list, and the type of a value, do.
    """
    if not (found := files_at(evidence, path)):
        return unmet(no_file(evidence, path))
    require_plain(evidence.files, found)
    expected = _expected_data(evidence.project / other)
    differences: list[str] = []
    for each in found:
        require_unmasked(evidence, each, text := evidence.files[each])
        try:
            differences += (f"{each}: {line}" for line in _data_differences(expected, _data(each, text)))
        except ValueError as error:
            differences.append(f"{each} {error}")
    return unmet(*some(differences)) if differences else met(*some(f"{each} has the data of {other}" for each in found))


def _expected_data(file: Path) -> Any:
    try:
        return _data(file.name, read_text(file))
    except ValueError as error:
        raise Refusal(f"{shown(file)} {error}. Mend it, or name another file.") from None


class _DataLoader(yaml.SafeLoader):
    """Leaves dates and keys as text, which is all that JSON can make of them. To YAML 1.1, the key `on` is true."""

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        node.value = [
            (yaml.ScalarNode("tag:yaml.org,2002:str", key.value) if isinstance(key, yaml.ScalarNode) else key, value)
            for key, value in node.value
        ]


_DataLoader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def _data(name: str, text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        if name.lower().endswith(".json"):
            raise ValueError(f"is not valid JSON: {error}") from None
    try:
        documents = list(yaml.load_all(text, _DataLoader))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ValueError(f"is not valid YAML: {clipped(str(error))}") from None
    if not documents:
        raise ValueError("holds no data")
    return documents[0] if len(documents) == 1 else tuple(documents)


def _data_differences(expected: Any, actual: Any) -> Iterator[str]:
    from deepdiff import DeepDiff

    # By default deepdiff passes over keys that start with two underscores, and takes [1] for [true].
    diff = DeepDiff(
        expected,
        actual,
        view="tree",
        ignore_private_variables=False,
        zip_ordered_iterables=True,
        ignore_nan_inequality=True,
        threshold_to_diff_deeper=0,
    )
    for kind, levels in diff.items():
        for level in levels:
            place = "/".join(map(str, level.path(output_format="list"))) or "the whole"
            if kind.endswith("_added"):
                yield f"{place} is not expected"
            elif kind.endswith("_removed"):
                yield f"{place} is missing"
            elif {type(level.t1), type(level.t2)} != {int, float} or level.t1 != level.t2:
                yield f"{place} is {reprlib.repr(level.t2)}, not {reprlib.repr(level.t1)}"
