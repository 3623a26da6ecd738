"""Gherkin sentences, each of which writes a cue. A project's steps/ folder imports this package."""

import sys
from types import FrameType


def _refuse_other_runners() -> None:
    """behave reads its settings from the working folder alone, and without them it runs no trials."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_name == "load_step_definitions" and not hasattr(frame.f_locals.get("self"), "runs_trials"):
            print(
                "tdab-behave's steps need its runner, and behave is using another. Run behave from the folder that has "
                'tdab.yaml, with `runner = tdab_behave:Runner` in its settings; "tdab init ." writes them.',
                file=sys.stderr,
            )
            raise SystemExit(2)
        frame = frame.f_back


_refuse_other_runners()
