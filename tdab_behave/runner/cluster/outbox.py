"""A worker's run folder, from which each trial's files are sent to the coordinator's."""

import os

import msgspec

from tdab_behave.records.folder import RunFolder
from tdab_behave.runner.cluster.messages import Parcel, Ticket
from tdab_behave.runner.trials.orders import Ending
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.snapshots import remove
from tdab_behave.workspace.store import digest_of


class Outbox:
    def __init__(self, scratch: Scratch) -> None:
        self.folder = RunFolder(scratch.private / "run")
        self.folder.store.folder.mkdir(parents=True)
        self.received: set[str] = set()
        """The blobs that the coordinator has sent, and so need not get back."""
        self._objects: list[str] = []
        self._listed: set[str] = set()

    def parcel(self, ticket: Ticket, ending: Ending) -> Parcel:
        """Trials share objects, and a parcel may be lost. So each has all that had not arrived when its ticket left."""
        new = {name for name in os.listdir(self.folder.store.folder) if "." not in name} - self._listed
        self._listed |= new
        self._objects += new
        objects = {digest: self._content(digest) for digest in self._objects[ticket.collected :]}
        parts = {}
        if ending.trial.folder:
            record = self.folder.part(ending.trial, "trial.json")
            parts = {file.name: file.read_bytes() for file in record.parent.iterdir() if file != record}
            remove(record.parent)
        return Parcel(ticket.number, msgspec.json.encode(ending), parts, objects, len(self._objects))

    def _content(self, digest: str) -> bytes | None:
        content = self.folder.store.get(digest)
        return None if digest in self.received and digest_of(content) == digest else content
