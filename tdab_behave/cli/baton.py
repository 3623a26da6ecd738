"""When you play the agent yourself: find the workspace, run the tests on the record, or pass the baton."""

import argparse
import json
import shlex
import sys
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tdab_behave.agents.human import BATON, is_held
from tdab_behave.errors import Fault, Refusal


def arguments(parser: argparse.ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True)
    verbs.add_parser("where", help="Print the workspace's path.")
    running = verbs.add_parser("run", help="Run a command in the workspace, as an action of yours.")
    running.add_argument("command", nargs=argparse.REMAINDER, help="its words, or one quoted line for a shell")
    passing = verbs.add_parser("pass", help="End your turn.")
    passing.add_argument("reply", nargs="*", help="what you have to say, which checks read as the agent's reply")


def run(args: argparse.Namespace) -> int:
    body = {"reply": " ".join(args.reply)} if args.verb == "pass" else {}
    if args.verb == "run":
        if not (words := args.command[args.command[:1] == ["--"] :]):
            raise Refusal("name the command, as in: tdab baton run python -m pytest")
        body = {"command": words[0] if len(words) == 1 else shlex.join(words)}
    answer = _ask(args.verb, body)
    sys.stdout.write(answer["output"])
    return 1 if answer["exit_code"] is None else int(answer["exit_code"])


def _ask(verb: str, body: dict[str, str]) -> Any:
    try:
        address = urlsplit(_baton().read_text(encoding="utf-8"))
        with closing(HTTPConnection("127.0.0.1", address.port)) as connection:
            connection.request("POST", f"{address.path}/{verb}", json.dumps(body))
            if "output" in (answer := json.load(connection.getresponse())):
                return answer
    except (OSError, HTTPException):
        pass
    raise Fault("the run did not answer. See the terminal that runs behave.")


def _baton() -> Path:
    try:
        here = Path.cwd()
    except FileNotFoundError:
        raise Refusal("this folder is gone, as a workspace is when its trial ends. Go back to the project.") from None
    for folder in (here, *here.parents):
        if is_held(folder / BATON):
            return folder / BATON
    raise Refusal(
        "nobody holds the baton here. Start behave with an agent of `type: human`, "
        "and give this command in the workspace that it names, or in the project."
    )
