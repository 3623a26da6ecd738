"""Show the agents found, their versions against the pins, logins and confinement. Nothing is spent."""

import argparse
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import tdab_behave
from tdab_behave.agents.agent import agent_type, agent_types
from tdab_behave.agents.headless.base import HeadlessAgent
from tdab_behave.errors import Refusal
from tdab_behave.processes.confinement import bubblewrap
from tdab_behave.records.pins import LOCK
from tdab_behave.report.plain import plain
from tdab_behave.settings import FILE, Profile, Settings, find_project, load_settings
from tdab_behave.stage.production import Casting, Production
from tdab_behave.workspace.janitor import Janitor
from tdab_behave.workspace.scratch import Scratch

_ROLES = ("agent", "judge", "stagehand")


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"Exits 1 if a run with the roles that {FILE} names would be refused."


def run(args: argparse.Namespace) -> int:
    project, ready = None, shutil.which("git") is not None
    with suppress(Refusal):
        project = find_project(Path.cwd())
    settings = load_settings(project, {}) if project else Settings()
    with TemporaryDirectory() as empty, Janitor(Scratch(project or Path(empty), confine=settings.confine)) as scratch:
        production = Production(settings, scratch)
        lines = [
            f"tdab-behave {tdab_behave.__version__}, on Python {sys.version.split()[0]}",
            f"Project: {project or f'none, as there is no {FILE} here or above. Make one with: tdab init .'}",
            f"Confinement: {_confinement(settings)}",
            *([] if ready else ["git was not found, and every workspace needs it. Install git."]),
            "\nCLIs",
            *_programs(scratch),
        ]
        if project:
            lines.append(f"\nProfiles, against {LOCK}" if production.pins else "\nProfiles (to pin them: tdab pin)")
        for name in settings.agents:
            roles = [role for role in _ROLES if getattr(settings, role) == name]
            try:
                # Each role has demands of its own.
                *_, facts = (_profile(production.casting(role, name), production) for role in roles or ["agent"])
                mark = "✓"
            except Refusal as refusal:
                mark, facts = "✗" if roles else "-", str(refusal).removeprefix(f"{FILE}: agents.{name}: ")
                ready = ready and not roles
            lines.append(f"  {mark} {name}" + (f" (the {' and '.join(roles)})" if roles else "") + f": {facts}")
    print(plain(production.redactor.text("\n".join(lines))))
    return 0 if ready else 1


def _confinement(settings: Settings) -> str:
    held = "Agents are not confined, and a hosted model is held to the kata's commands."
    if not settings.confine:
        return f"off, as {FILE} says confine: false. {held}"
    if program := bubblewrap():
        return f"bubblewrap ({program}). Agents and the code that checks run are confined."
    if shutil.which("bwrap"):
        return f"none: bubblewrap is installed, but this machine forbids the namespaces that it needs. {held}"
    cure = "Install the package bubblewrap." if sys.platform == "linux" else "bubblewrap needs Linux."
    return f"none. {cure} {held}"


def _programs(scratch: Scratch) -> Iterator[str]:
    for name in agent_types():
        if issubclass(kind := agent_type(name), HeadlessAgent):
            profile = Profile(type=name)
            try:
                yield f"  ✓ {name} {kind.version(profile, scratch)}: {_login(kind, profile, scratch)}"
            except Refusal as refusal:
                yield f"  - {name}: {refusal}"


def _profile(casting: Casting, production: Production) -> str:
    record, kind = production.ready(casting), casting.type
    facts = [
        record.type,
        None if record.model == record.type else record.model,
        record.effort and f"effort {record.effort}",
    ]
    if issubclass(kind, HeadlessAgent):
        facts[0] = f"{record.type} {record.version}"
        facts.append(None if record.rehearsal else _login(kind, casting.profile, production.scratch))
    if casting.pin:
        facts.append("as pinned")
    elif production.pins and (record.hosted or issubclass(kind, HeadlessAgent)):
        facts.append("not pinned")
    return ", ".join(filter(None, (*facts, "free" if casting.free else None)))


def _login(kind: type[HeadlessAgent], profile: Profile, scratch: Scratch) -> str:
    """What a live run would use. Whether the service accepts it is not asked."""
    access = kind.access(profile, scratch)
    if access.subscribed:
        return "uses your login"
    if access.variables:
        return f"uses {' and '.join(access.variables)}"
    return "uses no key" if access.url else kind.access.logged_out
