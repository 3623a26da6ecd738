"""Finding out what a profile amounts to today, without spending."""

import re
from contextlib import closing, suppress

from msgspec import structs

from tdab_behave.agents.agent import Engagement
from tdab_behave.agents.headless.base import HeadlessAgent
from tdab_behave.agents.script import Playhead
from tdab_behave.agents.scripted_model.loopback import Loopback, Request, Response, as_json
from tdab_behave.agents.scripted_model.model import DUMMY_KEY
from tdab_behave.errors import Fault, Overrun, Refusal
from tdab_behave.evidence.camera import Camera
from tdab_behave.processes.deadline import Deadline
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.pins import DEFAULT, Pin, is_alias, same_model
from tdab_behave.settings import Profile
from tdab_behave.stage.production import Casting
from tdab_behave.transcripts.lines import mapping, record_in, string
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.snapshots import Scanner
from tdab_behave.workspace.workspace import Workspace

_SECONDS = 120
_RUNS_CONSULTED = 10
_SEVERAL_MODELS = ("opusplan",)


def pin_of(casting: Casting, scratch: Scratch) -> Pin | None:
    """None for a profile with neither a CLI of ours to drive nor a model."""
    profile, kind, version = casting.profile, casting.type, None
    if issubclass(kind, HeadlessAgent):
        version = kind.version(profile, scratch)
        model = profile.model if casting.rehearses else _requested(kind, profile, scratch)
    elif profile.model and not casting.rehearses:
        model = _last_answer(profile.model, casting, scratch)
    else:
        return None
    alias = (profile.model or DEFAULT) if model != profile.model else None
    return Pin(type=profile.type, version=version, model=model, alias=alias, effort=profile.effort)


def _requested(kind: type[HeadlessAgent], profile: Profile, scratch: Scratch) -> str:
    """A CLI resolves an alias itself. It is started against a server of ours, which notes the id and refuses."""
    asked, heard = profile.model, []

    def listen(request: Request) -> Response:
        body, in_path = mapping(record_in(request.body)), re.search("models/([^:]+):", request.path)
        # A request for one of the CLI's own chores offers no tools, and may go to another model.
        if re.search(rb'"tools":\s*\[\s*\{', request.body):
            heard.append(in_path[1] if in_path else string(body.get("model")))
        return as_json({"error": {"type": "invalid_request_error", "code": 400, "message": "No model is here."}}, 400)

    # A cloud provider has ids of its own, and is not reached through `base_url`.
    if profile.env.keys().isdisjoint(kind.access.providers) and asked not in _SEVERAL_MODELS:
        names = structs.replace(profile, env={name: value for name, value in profile.env.items() if "MODEL" in name})
        with closing(Loopback(listen)) as server:
            env = names.environment() | {kind.access.keys[0]: DUMMY_KEY}
            _greet(kind, structs.replace(profile, base_url=server.url, env=env), scratch)
    if heard:
        return heard[0] + "".join(re.findall(r"\[\w+\]$", asked or ""))
    if asked is None or is_alias(asked):
        raise Refusal(f'it cannot be told which model "{asked or DEFAULT}" stands for. Give "model" a full id.')
    return asked


def _greet(kind: type[HeadlessAgent], profile: Profile, scratch: Scratch) -> None:
    scratch.provide_python()
    workspace = Workspace.allot(scratch).create().with_env(profile.env)
    camera = Camera(Scanner(workspace.path, scratch.store), scratch.store)
    with closing(kind(Engagement(profile, workspace, camera, scratch, Playhead()))) as agent, suppress(Fault, Overrun):
        agent.take_turn("Hello.", Deadline(_SECONDS))


def _last_answer(asked: str, casting: Casting, scratch: Scratch) -> str:
    """Only a service knows what its alias stands for, so it is taken from what last answered under that name."""
    for folder in RunFolder.all_in(scratch.project)[:_RUNS_CONSULTED]:
        with suppress(Refusal):
            for scenario in folder.read().scenarios:
                given, trials = scenario.fingerprint, scenario.trials
                answers: dict[str, list[str | None]] = {
                    "agent": [trial.agent.model for trial in trials if trial.agent],
                    "judge": [each.judgement.model for trial in trials for each in trial.criteria if each.judgement],
                }
                for role, models in answers.items():
                    stated = getattr(given, role)
                    if stated.get("type") == casting.profile.type and stated.get("model") == asked:
                        fitting = (each for each in models if each and (is_alias(asked) or same_model(asked, each)))
                        if found := next((each for each in fitting if each != asked), None):
                            return found
    return asked
