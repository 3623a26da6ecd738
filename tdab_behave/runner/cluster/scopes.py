"""A team's hooks around its scenarios, on a worker. What they put on the context is there for the trials to inherit."""

from typing import Any

from behave.model import Feature, Rule

from tdab_behave.errors import Refusal


class Scopes:
    """A feature or rule is entered for the first of its trials, and left for the first trial of another."""

    def __init__(self, runner: Any) -> None:
        self._runner = runner
        self._begun = False
        self._entered: list[Feature | Rule] = []
        self._failures: list[tuple[Feature | Rule | None, str]] = []
        """Each before hook that has failed, with its scope; None for the whole run."""
        self._troubles: list[str] = []

    def enter(self, containers: list[Feature | Rule]) -> None:
        """Refuses if a hook before any of them has failed."""
        if not self._begun:
            self._begun = True
            self._failures += [(None, each) for each in self._hook("before_all")]
        while any(have is not want for have, want in zip(self._entered, [*containers, None], strict=False)):
            self._leave()
        for container in containers[len(self._entered) :]:
            self._refuse_failed()
            self._push(container)
        self._refuse_failed()

    def close(self) -> list[str]:
        """Gives what has gone wrong in the after hooks, over the whole run."""
        while self._entered:
            self._leave()
        if self._begun:
            self._begun = False
            self._troubles += self._hook("after_all")
            self._troubles += _failure("a cleanup", self._runner.context._do_remaining_cleanups)
        return self._troubles

    def _refuse_failed(self) -> None:
        for scope, failure in self._failures:
            if scope is None or any(scope is each for each in self._entered):
                raise Refusal(failure)

    def _push(self, container: Feature | Rule) -> None:
        context = self._runner.context
        context._push(layer=container.type)
        context.tags = set(container.tags)
        container._setup_context_for_run(context)
        self._runner.feature = context.feature
        self._entered.append(container)
        failures = [each for tag in container.tags for each in self._hook("before_tag", tag)]
        failures += self._hook(f"before_{container.type}", container)
        self._failures += [(container, each) for each in failures]

    def _leave(self) -> None:
        container = self._entered.pop()
        self._troubles += self._hook(f"after_{container.type}", container)
        self._troubles += [each for tag in container.tags for each in self._hook("after_tag", tag)]
        self._troubles += _failure("a cleanup", self._runner.context._pop)

    def _hook(self, name: str, *arguments: object) -> list[str]:
        """behave's own `run_hook` would print a failure on the worker, and tell us nothing of it."""
        context, hook = self._runner.context, self._runner.hooks.get(name)
        with context.use_with_user_mode():
            return _failure(f"the hook {name}", hook, context, *arguments) if hook else []


def _failure(what: str, function: Any, *arguments: object) -> list[str]:
    try:
        function(*arguments)
    except (Exception, SystemExit) as error:
        return [f"{what} failed: {type(error).__name__}: {error}"]
    return []
