"""The `tdab` command. A subcommand is a module here with `arguments(parser)` and `run(args) -> exit code`.

The first line of its docstring is its help. A module is imported only when its subcommand is called.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from tdab_behave.errors import exit_code_of


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="tdab",
        description="Test-Driven Agentic Behaviours: regression tests for the guidance of coding agents.",
        epilog="Start with `tdab init DIR`, and run its scenarios with `behave features/`. "
        "`tdab COMMAND --help` gives a command's options.",
    )
    commands = parser.add_subparsers(title="commands", dest="subcommand", required=True, metavar="COMMAND")
    for file in sorted(Path(__file__).parent.glob("[!_]*.py")):
        summary = file.read_text(encoding="utf-8").partition("\n")[0].strip('"')
        command = commands.add_parser(file.stem, help=summary, description=summary, allow_abbrev=False)
        if words[:1] == [file.stem]:
            module = import_module(f"{__name__}.{file.stem}")
            module.arguments(command)
            command.set_defaults(run=module.run)
    if not words:
        parser.print_help(sys.stderr)
        return 2
    args, rest = parser.parse_known_args(words)
    # A subcommand that passes arguments on to behave says so with `set_defaults(behave=[])`.
    if hasattr(args, "behave"):
        args.behave = rest
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    try:
        return exit_code_of(
            lambda: int(args.run(args)), lambda problem: print(f"tdab {args.subcommand}: {problem}", file=sys.stderr)
        )
    except KeyboardInterrupt:
        return 130
