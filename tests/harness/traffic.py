"""Clients that write and query without pause, and check each answer against what was acknowledged."""

import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tests.harness.site import ids
from tests.harness.tickets import SUBJECTS

DESK = "/v1/collections/desk"


class Writer:
    """Owns the documents whose `owner` is its name. `stored` maps their ids to the acknowledged text."""

    def __init__(self, name):
        self.name = name
        self.stored = {}
        self.in_doubt = None
        """The id of a write that was sent and not answered."""
        self.steps = 0
        self.builds = set()
        self._rng = random.Random(name)
        self._serial = itertools.count()

    def write(self, client):
        number = next(self._serial)
        action = self._rng.choice(["add", "add", "replace", "patch", "delete"]) if self.stored else "add"
        id_ = self.in_doubt = f"{self.name}-{number}" if action == "add" else self._rng.choice(list(self.stored))
        text = f"{self.name} version{number}x {' '.join(self._rng.sample(SUBJECTS['network'].split(), 4))}"
        if action == "delete":
            client.delete(f"{DESK}/documents/{id_}").raise_for_status()
            del self.stored[id_]
        else:
            if action == "patch":
                client.patch(f"{DESK}/documents/{id_}", json={"text": text}).raise_for_status()
            else:
                document = {"id": id_, "text": text, "metadata": {"owner": self.name}}
                client.post(f"{DESK}/documents", json=[document]).raise_for_status()
            self.stored[id_] = text
        self.in_doubt = None
        self.steps += 1

    def check(self, client):
        query = {"text": self.name, "k": min(len(self.stored) + 5, 1000), "filter": {"owner": self.name}}
        found = client.post(f"{DESK}/similar", json=query).raise_for_status().json()
        assert dict(zip(ids(found), (hit["snippet"] for hit in found["hits"]), strict=True)) == self.stored
        self.builds.add(found["build"])


@contextmanager
def traffic(server, pause=0.02, names=("alpha", "omega")):
    """Two writers, each of which queries after every write on a new connection, and so on any worker; and a reader."""
    stop = threading.Event()
    writers = list(map(Writer, names))

    def write(writer):
        with server.client(server.key) as client, server.client(server.key) as other:
            other.headers["Connection"] = "close"
            while not stop.wait(pause):
                writer.write(client)
                writer.check(other)

    def read():
        with server.client(server.key) as client:
            while not stop.wait(pause):
                found = client.post(f"{DESK}/similar", json={"text": "printer toner paper"}).raise_for_status().json()
                assert len(set(ids(found))) == 10

    with ThreadPoolExecutor(3) as pool:
        running = [*(pool.submit(write, writer) for writer in writers), pool.submit(read)]

        def wait_for_steps(count=5):
            goals = [writer.steps + count for writer in writers]
            while any(writer.steps < goal for writer, goal in zip(writers, goals, strict=True)):
                for future in running:
                    if future.done():
                        future.result()
                stop.wait(0.02)

        try:
            yield writers, wait_for_steps
        finally:
            stop.set()
        for future in running:
            future.result()
