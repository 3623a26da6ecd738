"""Google's Gemini CLI, as the agent `gemini`."""

from tdab_behave.agents.gemini.agent import Gemini

AGENT = Gemini
