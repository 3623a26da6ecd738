"""Pickling plans for another machine, which has its own temporary folders, its own secrets and its own behave."""

import io
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from behave.model import Scenario

from tdab_behave.errors import Refusal
from tdab_behave.records.redaction import Redactor
from tdab_behave.runner.planning.plan import Plan
from tdab_behave.stage.production import Production
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.store import Files, Store


class Packed(pickle.Pickler):
    """`content` is the value in bytes. The other attributes say what it rests on."""

    def __init__(self, value: object, production: Production, sent: Mapping[int, int]) -> None:
        """`sent` gives, by its identity, the number of each plan that the workers have."""
        super().__init__(buffer := io.BytesIO())
        self.files: list[Files] = []
        self.temporary: set[Path] = set()
        """Such as a folder with the guidance of an earlier commit."""
        self._production, self._sent = production, sent
        try:
            self.dump(value)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise Refusal(f"this run cannot be sent to a cluster: {error}.") from None
        self.content = buffer.getvalue()

    def persistent_id(self, value: Any) -> tuple[str, Any] | None:
        if isinstance(value, Files):
            self.files.append(value)
        elif isinstance(value, Path) and value.is_absolute():
            if value.is_relative_to(self._production.scratch.private):
                self.temporary.add(value)
            return "path", str(value)
        elif isinstance(value, Plan) and id(value) in self._sent:
            return "plan", self._sent[id(value)]
        elif isinstance(value, Scratch | Store | Redactor):
            return "own", type(value).__name__
        elif isinstance(value, Scenario) or (callable(value) and value == self._production.inspector):
            return "own", None
        return None


def mirrored(path: str, root: Path) -> Path:
    """A worker keeps the coordinator's files under one root, as they lie there, so `../shop` leads the same way."""
    return root / path.lstrip("/")


def unpacked(content: bytes, root: Path, scratch: Scratch, redactor: Redactor, plans: Mapping[int, Plan]) -> Any:
    own = {type(each).__name__: each for each in (scratch, scratch.store, redactor)}

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, pid: tuple[str, Any]) -> object:
            kind, key = pid
            return mirrored(key, root) if kind == "path" else plans[key] if kind == "plan" else own.get(key)

    return Unpickler(io.BytesIO(content)).load()
