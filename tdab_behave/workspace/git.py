"""Reading a repository at a ref, and giving a workspace its one neutral commit."""

import os
import subprocess
from pathlib import Path

import msgspec

from tdab_behave.errors import Fault, Refusal
from tdab_behave.processes.deadline import Deadline
from tdab_behave.reading.text import shown
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.snapshots import CACHE_SUFFIXES, CACHES, Scanner, remove
from tdab_behave.workspace.store import Entry, Files, Kind, Store, Tree
from tdab_behave.workspace.workspace import Workspace

_KINDS = {b"100755": Kind.PROGRAM, b"120000": Kind.LINK}
_DATE = "2025-01-06T09:00:00Z"
_NEUTRAL = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_PARAMETERS": "'core.fsync=none'",
    "GIT_AUTHOR_DATE": _DATE,
    "GIT_COMMITTER_DATE": _DATE,
}
_CONFIG = (
    "[core]\n\trepositoryformatversion = 0\n[gc]\n\tauto = 0\n[user]\n\tname = Developer\n\temail = dev@example.com\n"
)
# Every file goes straight into one pack, so that each trial has few files to copy.
_COMMIT = """set -e
git -c core.bigFileThreshold=1 -c pack.compression=1 add -A
git -c core.logAllRefUpdates=false -c maintenance.auto=false commit -q --allow-empty -m 'Initial commit'
git repack -adqn --window=0
"""
# A set-up command that committed or staged something meant the history to be that way.
_AMEND = """test "$(git rev-list --count --all)" = 1 && git diff --cached --quiet || exit 0
git add -A && git -c core.hooksPath=/dev/null -c core.logAllRefUpdates=false commit -q --allow-empty --amend --no-edit
"""
_SECONDS = 600


def git(repository: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """The output of a git command that only reads a user's repository."""
    # Inside a git hook, these would point every command at the hook's repository.
    env = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    done = subprocess.run(["git", "-C", repository, *arguments], input=stdin, capture_output=True, env=env, check=False)
    if done.returncode:
        raise Refusal(f"git cannot read {shown(repository)}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def commit_named(repository: Path, ref: str) -> str:
    git(repository, "rev-parse", "--git-dir")
    try:
        return git(repository, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    except Refusal:
        raise Refusal(f'the repository {shown(repository)} has no branch, tag or commit "{ref}".') from None


def listing_at(repository: Path, commit: str) -> Tree:
    """The folder's files at a commit, each under git's own name for its content."""
    rows = [row.split(b"\t", 1) for row in git(repository, "ls-tree", "-rz", commit).split(b"\0") if row]
    return {
        path.decode(errors="backslashreplace"): Entry(name.decode(), _KINDS.get(mode, Kind.FILE))
        for path, mode, kind, name in ((path, *about.split()) for about, path in rows)
        if kind == b"blob"
    }


def stored(repository: Path, listing: Tree, store: Store) -> Tree:
    """These files of a listing, with their content copied into the store."""
    names = "".join(f"{entry.digest}\n" for entry in listing.values())
    contents = git(repository, "cat-file", "--batch", stdin=names.encode())
    tree, position = {}, 0
    for path, entry in listing.items():
        start = contents.index(b"\n", position) + 1
        position = start + int(contents[position:start].split()[2]) + 1
        tree[path] = Entry(store.put(contents[start : position - 1]), entry.kind)
    return tree


def files_at(repository: Path, ref: str, scratch: Scratch) -> Files:
    """What the folder held at that ref. The repository and its working tree are only read."""

    def read() -> bytes:
        listing = listing_at(repository, commit_named(repository, ref))
        return msgspec.json.encode(stored(repository, listing, scratch.store))

    return Files(msgspec.json.decode(scratch.once(f"ref {repository} {ref}", read), type=Tree), scratch.store)


def commit_workspace(workspace: Workspace, tree: str, scratch: Scratch) -> None:
    """Make the workspace, whose tree has this digest, a repository with one commit. Equal workspaces share the work."""
    folder = workspace.path / ".git"
    if folder.exists():
        _shell(workspace, _AMEND)
        return

    def commit() -> bytes:
        for name in ("objects", "refs/heads", "info", "hooks"):
            (folder / name).mkdir(parents=True)
        (folder / "HEAD").write_text("ref: refs/heads/main\n")
        (folder / "config").write_text(_CONFIG)
        (folder / "info/exclude").write_text("\n".join([*sorted(CACHES), *(f"*{end}" for end in CACHE_SUFFIXES), ""]))
        _shell(workspace.unconfined(), _COMMIT)
        remove(folder / "COMMIT_EDITMSG")
        return msgspec.json.encode(Scanner(folder, scratch.store).scan())

    made = scratch.once(f"commit {tree}", commit)
    if not folder.exists():
        folder.mkdir()
        Scanner(folder, scratch.store).lay(msgspec.json.decode(made, type=Tree))


def _shell(workspace: Workspace, script: str) -> None:
    done = workspace.with_env(_NEUTRAL).shell(script, Deadline(_SECONDS))
    if done.exit_code != 0:
        raise Fault(f"the workspace could not be committed: git {done.complaint}")
