"""When you play the agent yourself: run the tests on the record, or pass the baton."""

import argparse
import json
import shlex
import sys
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tdab_behave.agents.human import BATON
from tdab_behave.errors import Refusal


def arguments(parser: argparse.ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True)
    running = verbs.add_parser("run", help="Run a command in the workspace, as an action of yours.")
    running.add_argument("command", nargs=argparse.REMAINDER, help="its words, or one quoted line for a shell")
    passing = verbs.add_parser("pass", help="End your turn.")
    passing.add_argument("reply", nargs="*", help="what you have to say, which checks read as the agent's reply")


def run(args: argparse.Namespace) -> int:
    if args.verb == "pass":
        answer = _ask("pass", {"reply": " ".join(args.reply)})
    elif args.command:
        answer = _ask("run", {"command": args.command[0] if len(args.command) == 1 else shlex.join(args.command)})
    else:
        raise Refusal("name the command, as in: tdab baton run python -m pytest")
    sys.stdout.write(answer["output"])
    return 1 if answer["exit_code"] is None else int(answer["exit_code"])


def _ask(verb: str, body: dict[str, str]) -> Any:
    here = Path.cwd()
    for baton in (folder / BATON for folder in (here, *here.parents) if (folder / BATON).is_file()):
        address = urlsplit(baton.read_text(encoding="utf-8", errors="replace"))
        try:
            connection = HTTPConnection("127.0.0.1", address.port)
            connection.request("POST", f"{address.path}/{verb}", json.dumps(body))
            if "output" in (answer := json.load(connection.getresponse())):
                return answer
        except (OSError, ValueError, HTTPException):
            continue  # A run that was killed leaves its baton behind.
    raise Refusal(
        "nobody holds the baton here. Start behave with an agent of `type: human`, "
        "and give this command in the workspace that it names, or in the project."
    )
