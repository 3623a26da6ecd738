"""What a shell command line visibly does. It is read, never run."""

from tdab_behave.transcripts.shell.effects import Effects, effects_of
from tdab_behave.transcripts.shell.syntax import Command, Reach

__all__ = ["Command", "Effects", "Reach", "effects_of"]
