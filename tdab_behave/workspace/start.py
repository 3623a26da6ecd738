"""The files that a kata starts from."""

from pathlib import Path

from tdab_behave.errors import Refusal
from tdab_behave.workspace.git import files_at
from tdab_behave.workspace.kata import Kata, Repository
from tdab_behave.workspace.own_files import without_own_files
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.secrecy import history_of
from tdab_behave.workspace.store import Files, Tree


def starting_files(kata: Kata, scene: str | None, scratch: Scratch) -> Files:
    """The kata's repository, with start/ laid over it, and the scene over that."""
    tree: Tree = {}
    if repository := kata.spec.repository:
        tree |= _repository(repository, kata.folder, scratch).tree
    for folder in (kata.optional("start"), kata.scene(scene) if scene else None):
        tree |= scratch.capture(folder).tree if folder else {}
    return Files(tree, scratch.store)


def _repository(repository: Repository, kata: Path | None, scratch: Scratch) -> Files:
    places = [base / Path(repository.path).expanduser() for base in (scratch.project, kata) if base]
    folder = next((place.resolve() for place in places if place.is_dir()), None)
    if folder is None:
        raise Refusal(f'there is no repository at "{repository.path}". Give its path from the project\'s folder.')
    scratch.hide(folder)
    scratch.keep_secret(*history_of(folder))
    project = None
    if scratch.project.is_relative_to(folder):
        project = "".join(f"{part}/" for part in scratch.project.relative_to(folder).parts)
    return without_own_files(files_at(folder, repository.ref, scratch), project)
