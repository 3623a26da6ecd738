"""Write tdab.lock: each profile's CLI version, full model id and effort. Nothing is spent."""

import argparse
from pathlib import Path

from tdab_behave.errors import Refusal, located
from tdab_behave.records.pins import LOCK, Pin, is_alias, read_pins, write_pins
from tdab_behave.report.plain import plain
from tdab_behave.settings import FILE, SCRIPTED, find_project, load_settings
from tdab_behave.stage.pinning import pin_of
from tdab_behave.stage.production import Casting
from tdab_behave.workspace.janitor import Janitor
from tdab_behave.workspace.scratch import Scratch


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("profiles", nargs="*", metavar="PROFILE", help=f"by default, all that {FILE} has")


def run(args: argparse.Namespace) -> int:
    project = find_project(Path.cwd())
    settings, before = load_settings(project, {}), read_pins(project)
    castings = [Casting("agent", name, settings.profile(name)) for name in args.profiles or settings.agents]
    needed = {*args.profiles, settings.agent, settings.judge, settings.stagehand}
    pins, lines = {name: pin for name, pin in before.items() if name in settings.agents}, []
    with Janitor(Scratch(project, confine=settings.confine)) as scratch:
        for casting in castings:
            name = casting.name
            casting.type  # noqa: B018 (refuses an unknown type)
            try:
                with located(casting.place):
                    pin = pin_of(casting, scratch)
            except Refusal as refusal:
                if name in needed:
                    raise
                lines.append(f"{name}: {'its pin is kept' if name in pins else 'not pinned'}. {refusal}")
                continue
            if pin is None:
                pins.pop(name, None)
                lines += [f"{name}: it has no CLI version or model to pin."] * (name in args.profiles)
            else:
                pins[name], was = pin, before.get(name)
                lines.append(f"{name}: {_worded(pin)}" + (f" (was {_worded(was)})" if was and was != pin else ""))
    try:
        write_pins(project, pins)
    except OSError as error:
        raise Refusal(f"{LOCK} cannot be written: {error.strerror}.") from None
    print(plain("\n".join((*lines, f"Wrote {LOCK}. Commit it."))))
    return 0


def _worded(pin: Pin) -> str:
    model = f'{pin.model} for "{pin.alias}"' if pin.alias else pin.model
    if pin.model != SCRIPTED and is_alias(pin.model):
        model = f"{model} (this name can still float: pin again after a run, or give a full id)"
    program = " ".join(filter(None, (pin.type, pin.version)))
    return ", ".join(filter(None, (program, model, pin.effort and f"effort {pin.effort}")))
