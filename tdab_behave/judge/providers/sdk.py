"""A model's service as the judge, through its maker's SDK."""

from tdab_behave.agents.agent import agent_type
from tdab_behave.agents.service import Answer, Service
from tdab_behave.agents.service_agent import ServiceAgent
from tdab_behave.judge.providers.provider import Provider, Question
from tdab_behave.judge.replies import SCHEMA


class Sdk(Provider):
    def identity(self) -> object:
        return self._service().base_url

    def ask(self, question: Question, seconds: float) -> Answer:
        return self._service().structured(question.opening, question.rest, SCHEMA, seconds)

    def _service(self) -> Service:
        kind = agent_type(self.profile.type)
        assert issubclass(kind, ServiceAgent)
        return kind.service(self.profile)
