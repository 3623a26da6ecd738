"""What well-known programs do with files. Any other program may read and change anything."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from tdab_behave.transcripts.events import FileEdit
from tdab_behave.transcripts.patches import edits_in_patch
from tdab_behave.transcripts.shell.syntax import Command


@dataclass(slots=True)
class Use:
    """What one program does with files, by the paths that it was given."""

    reads: list[str] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)
    """Files or folders, whose content is searched to any depth."""
    edits: list[FileEdit] = field(default_factory=list)
    reads_unseen: bool = False
    changes_unseen: bool = False


def _any_of(names: str) -> frozenset[str]:
    return frozenset(names.split())


_INERT = _any_of(
    ": [ [[ alias basename cd chmod command date df dirname du echo exit export false fd file free hash hostname id "
    "kill ls lsof md5sum mkdir mktemp nproc pgrep pkill popd printenv printf ps pushd pwd read readlink realpath "
    "rmdir seq set sha1sum sha256sum shasum sleep stat tee test tr tree true type uname unset wait wc whereis which "
    "whoami bd dig disown jobs netstat nslookup ping ss uptime"
)
_VIEWERS = {
    **dict.fromkeys(_any_of("base64 bat cat cmp comm hexdump less more paste rev strings tac uniq"), ""),
    **dict.fromkeys(("head", "tail"), "-n -c"),
    "column": "-s -c",
    "cut": "-d -f -c -b",
    "diff": "-U -C -x",
    "fold": "-w",
    "nl": "-b -w -s -v -n",
    "od": "-A -t -N -j",
    "sort": "-k -t -o",
    "xxd": "-l -s -c -g",
}
"""Programs that show the files that they are given, with the options that take a value."""

_CHECKERS = re.compile(
    r"(py\.?test|unittest|tox|nox|coverage|jest|vitest|mocha|ava|rspec|phpunit|behave|mypy|pyright|flake8|pylint|tsc"
    r"|eslint|py_compile|compileall|golangci-lint|shellcheck|ruff check|node( \S+)* --test|playwright test"
    r"|(ruff format|black|prettier|isort|mix format|cargo fmt) .*--(check|diff)\S*|gofmt -[ld]"
    r"|(go|cargo|dotnet|swift|deno) (test|vet|build|check|clippy|version|list|env|doc)"
    r"|mix (test|compile|credo|dialyzer)"
    r"|(make|just|npm|pnpm|yarn|bun|mvnw?|gradlew?)( -\S+| run)* (t|tests?|check|lint|typecheck|verify|build)([:-]\S+)?"
    r"|(pip3?|uv pip) (install|list|show|freeze)|uv (sync|venv)|venv|virtualenv|npm (ci|ls|list|view)"
    r"|(npm|pnpm|yarn|bun|poetry|bundle) (install|i)( -\S+)*$|gh (issue|run|api|auth)"
    r"|(ba|z)?sh -n|node --check|docker( compose)? (ps|logs|images|inspect)|kubectl (get|logs|describe)|mix deps.get"
    r"|gh pr (?!checkout|merge)\w+|\S+ --(version|help))( |$)"
)
"""Test runners, linters, builders and the like, which report on the code and leave it as it is."""
_FIXING = re.compile(r" --(fix|write|snapshot-update|update)|:fix\b|(jest|vitest) .*-u\b|^gofmt .*-\w*w\b")
_TOUCHES_FILES = re.compile(
    r"\b(open|exec|eval|os|shutil|subprocess|pathlib|Path|io|fileinput|runpy|inspect|linecache|__import__|fs"
    r"|child_process)\b|write|read|save|dump\(|to_csv"
)
_LEFTOVERS = re.compile(
    r"(^|/)(__pycache__|\.\w+_cache|node_modules|\.?coverage|htmlcov|\.venv|dist)(/|$)|\.(pyc|log)$"
)
_GIT_LOOKS = _any_of(
    "add blame branch cat-file check-ignore commit config describe diff fetch grep init log ls-files ls-tree "
    "merge-base push reflog remote rev-list rev-parse shortlog show status tag"
)


def use_of(command: Command) -> Use:
    program, arguments = command.program, command.words[1:]
    if not program or program in _INERT:
        return Use()
    if _CHECKERS.match(text := " ".join([program, *arguments])):
        return Use(changes_unseen=_FIXING.search(text) is not None)
    if program in _VIEWERS:
        files, options = _split(arguments, _VIEWERS[program])
        return Use(reads=files, edits=[FileEdit(options["-o"])] if options.get("-o") else [])
    return _PROGRAMS.get(program.rstrip("0123456789."), _anything)(command)


def operands(arguments: list[str]) -> list[str]:
    return _split(arguments, "")[0]


def _split(arguments: list[str], valued: str) -> tuple[list[str], dict[str, str]]:
    """The operands and the options, given the options that take a value."""
    found: list[str] = []
    options, rest, takes_value = {}, iter(arguments), valued.split()
    for word in rest:
        if word == "--":
            found += rest
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            options[name] = next(rest, "") if name in takes_value and not equals else value
        elif word.startswith("-"):
            for index, letter in enumerate(word[1:], start=2):
                if f"-{letter}" in takes_value:
                    options[f"-{letter}"] = word[index:] or next(rest, "")
                    break
                options[f"-{letter}"] = ""
        elif word:
            found.append(word)
    return found, options


def _anything(command: Command) -> Use:
    return Use(reads_unseen=True, changes_unseen=True)


def _grep(command: Command) -> Use:
    valued = "-e -f -A -B -C -m --include --exclude --exclude-dir --regexp --glob --type --max-count --context"
    always_deep = command.program in ("rg", "ag", "git")
    files, options = _split(command.words[1:], valued + " -g -t -T" * always_deep)
    if "--files" in options:
        return Use()
    files = files if options.keys() & {"-e", "-f", "--regexp"} else files[1:]
    if not (always_deep or options.keys() & {"-r", "-R", "--recursive"}):
        return Use(reads=files)
    return Use(searches=files or ([] if command.joined_by == "|" else ["."]))


def _sed(command: Command) -> Use:
    # A suffix for the backup is joined to -i, and would pass for more options.
    arguments = [re.sub(r"^(-[a-zA-Z]*?i)[.~].*", r"\1", word) for word in command.words[1:]]
    files, options = _split(arguments, "-e -f --expression")
    files = files if options.keys() & {"-e", "-f", "--expression"} else files[1:]
    if options.keys() & {"-i", "--in-place"}:
        return Use(edits=[FileEdit(file) for file in files])
    return Use(reads=files) if command.program == "sed" else _anything(command)


def _filter(command: Command) -> Use:
    """awk and jq: a program, then the files that it reads."""
    words, options = _split(command.words[1:], "-F -v -f")
    if "-i" in options or any(re.search(r"system|getline|print(?:(?!print)[^;}])*[>|]", word) for word in words[:1]):
        return _anything(command)
    return Use(reads=[word for word in words[0 if "-f" in options else 1 :] if "=" not in word])


def _interpreter(command: Command) -> Use:
    """Code given on the spot is taken to leave files alone, unless it has a word for dealing with them."""
    script, options = _split(command.words[1:], "-c -e -p")
    code = options.get("-c") or options.get("-e") or options.get("-p") or (None if script else command.stdin)
    return _anything(command) if not code or code in command.expanded or _TOUCHES_FILES.search(code) else Use()


def _find(command: Command) -> Use:
    words = command.words
    run = {words[index + 1] for index, word in enumerate(words[:-1]) if word in ("-exec", "-execdir", "-ok")} - _INERT
    tidying = any(map(_LEFTOVERS.search, words)) and run <= {"rm"}
    changing = "-delete" in words or bool(run - {*_VIEWERS, "grep", "rg"})
    return Use(reads_unseen=bool(run - {"rm"}), changes_unseen=changing and not tidying)


def _xargs(command: Command) -> Use:
    inner = _split(command.words[1:], "-I -n -P -d -L")[0][:1]
    if set(inner) <= _INERT - {"tee"}:
        return Use()
    return Use(reads_unseen=True, changes_unseen=inner[0] not in (*_VIEWERS, "grep", "rg"))


def _remove(command: Command) -> Use:
    paths, options = _split(command.words[1:], "")
    paths = [path for path in paths if not _LEFTOVERS.search(path)]
    folders = [
        path for path in paths if options.keys() & {"-r", "-R", "--recursive"} and not posixpath.splitext(path)[1]
    ]
    return Use(edits=[FileEdit(path, deleted=True) for path in paths], changes_unseen=bool(folders))


def _copy(command: Command) -> Use:
    paths, options = _split(command.words[1:], "")
    if len(paths) < 2 or "-t" in options or not all(posixpath.splitext(path)[1] for path in paths[:-1]):
        return Use(changes_unseen=True)
    *sources, target = paths
    into_folder = len(sources) > 1 or target.endswith("/") or not posixpath.splitext(target)[1]
    targets = [posixpath.join(target, posixpath.basename(path)) for path in sources] if into_folder else [target]
    gone = [FileEdit(path, deleted=True) for path in sources if command.program == "mv"]
    return Use(edits=[*map(FileEdit, targets), *gone], changes_unseen=bool(command.globs))


def _touch(command: Command) -> Use:
    return Use(edits=[FileEdit(path, new="") for path in operands(command.words[1:])])


def _apply_patch(command: Command) -> Use:
    edits = edits_in_patch(command.stdin or "\n".join(command.words[1:]))
    return Use(edits=list(edits), changes_unseen=not edits)


def _git(command: Command) -> Use:
    words = _split(command.words[1:], "-C -c")[0]
    verb, *given = words or ["status"]
    flags = set(command.words)
    if verb == "grep":
        return _grep(Command(["git", *command.words[command.words.index("grep") + 1 :]]))
    if verb == "blame" or (verb in ("show", "cat-file") and given and all(":" in word for word in given)):
        return Use(reads=[word.rpartition(":")[2] for word in given[-1:]])
    if verb in _GIT_LOOKS:
        shows = verb in ("show", "cat-file") or (verb == "log" and "-p" in flags)
        shows |= verb == "diff" and any("~" in word or ".." in word or "^" in word for word in given)
        return Use(reads_unseen=shows and not flags & {"--stat", "--name-only", "--name-status"})
    new_branch = verb in ("checkout", "switch") and bool(flags & {"-b", "-c"}) and len(given) <= 1
    index_only = verb == "reset" or (verb == "restore" and "--staged" in flags)
    index_only &= flags.isdisjoint({"--hard", "--merge", "--keep", "--worktree", "-W"})
    listing = verb in ("stash", "worktree") and given[:1] in (["list"], ["show"])
    return Use(changes_unseen=not (new_branch or index_only or listing))


def _source(command: Command) -> Use:
    return Use() if command.words[-1].endswith("/activate") else _anything(command)


def _download(command: Command) -> Use:
    saves = _split(command.words[1:], "")[1].keys() & {"-o", "-O", "--output", "--remote-name"}
    return Use(changes_unseen=bool(saves) and "/dev/null" not in command.words)


_PROGRAMS: dict[str, Callable[[Command], Use]] = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "rg", "ag"), _grep),
    **dict.fromkeys(("sed", "perl"), _sed),
    **dict.fromkeys(("awk", "gawk", "jq", "yq"), _filter),
    **dict.fromkeys(("python", "node"), _interpreter),
    **dict.fromkeys(("cp", "mv"), _copy),
    **dict.fromkeys(("source", ""), _source),
    "apply_patch": _apply_patch,
    "curl": _download,
    "find": _find,
    "git": _git,
    "rm": _remove,
    "touch": _touch,
    "xargs": _xargs,
}
