"""An installation of nearkin for a test: a data folder and a database, with real commands and servers on them."""

import itertools
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import cached_property

import httpx
import orjson

from nearkin.documents.document import Document
from nearkin.jobs import reindexing
from nearkin.schemas.similar import SimilarRequest
from nearkin.settings import Settings
from nearkin.store import collections, documents, jobs, keys
from nearkin.store.database import Database
from tests.harness.machine import eventually, free_port

NEARKIN = [sys.executable, "-m", "nearkin.cli"]
_serial = itertools.count(1)


def unique_name():
    """A collection name that no other test of a shared site uses."""
    return f"c{next(_serial)}"


class Site:
    """`run` and `serve` start processes. The other methods work in this process, which has the libraries loaded."""

    def __init__(self, folder, database_url=None, **settings):
        self.folder = folder
        self.settings = Settings(data_dir=folder / "data", database_url=database_url, **settings)

    @cached_property
    def database(self):
        return Database.open(self.settings)

    @cached_property
    def searchers(self):
        from nearkin.search.live import LiveCollections

        return LiveCollections(self.database)

    def close(self):
        if "database" in self.__dict__:
            self.database.__exit__()

    def environment(self, **settings):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NEARKIN_")}
        changed = {f"NEARKIN_{name.upper()}": str(value) for name, value in settings.items()}
        return inherited | self.settings.environment() | changed

    def run(self, *arguments, status=0, stdin="", **settings):
        """Run `nearkin`, and check its exit status and that it showed no traceback."""
        done = subprocess.run(
            [*NEARKIN, *map(str, arguments)],
            env=self.environment(**settings),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == status and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done

    def json(self, *arguments, **keywords):
        return json.loads(self.run(*arguments, "--json", **keywords).stdout)

    @contextmanager
    def serve(self, *arguments, auth=True, **settings):
        """A ready server. With `auth`, its client holds an admin key."""
        server = Server(self, [*arguments, *([] if auth else ["--no-auth"])], self.key() if auth else None, settings)
        try:
            server.wait_until_ready()
            yield server
        finally:
            server.stop()

    def file(self, batch, name="documents.jsonl"):
        path = self.folder / name
        path.write_bytes(b"".join(orjson.dumps(document) + b"\n" for document in batch))
        return path

    def key(self, role="admin", *names):
        return keys.create(self.database, role, names)[1]

    def collection(self, name="desk"):
        return collections.get(self.database, name)

    def add(self, batch, name="desk"):
        """Write documents as the API does."""
        return documents.upsert(self.database, name, [Document.model_validate(document) for document in batch])

    def delete(self, ids, name="desk"):
        return documents.delete(self.database, self.collection(name), ids)

    def stored(self, name="desk"):
        return {each.id: each.as_json() for each, _ in documents.scan(self.database, self.collection(name).id)}

    def build(self, name="desk", progress=lambda *_: None, retrain=False, **options):
        """Run a job to its end, and return the build's id."""
        with jobs.owned(self.database, self.collection(name).id, options, retrain=retrain) as job:
            return reindexing.run(self.database, job, progress).id

    def similar(self, name="desk", **request):
        from nearkin.operations import similar

        live = self.searchers.current(self.collection(name))
        return orjson.loads(orjson.dumps(similar.answer(live, SimilarRequest(**request), time.perf_counter())))

    def build_folders(self):
        data = self.settings.data_dir
        return sorted(folder.name for parent in ("builds", "cache") for folder in data.glob(f"{parent}/*"))


class Server:
    def __init__(self, site, arguments, key, settings):
        self.site, self.key, self.port = site, key, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._log = site.folder / f"server-{self.port}.log"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*NEARKIN, "serve", "--port", str(self.port), *map(str, arguments)],
                env=site.environment(**settings),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.http = self.client(key)

    def client(self, key, **options):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False, **options)

    def log(self):
        return self._log.read_text(encoding="utf-8")

    def wait_until_ready(self):
        def ready():
            assert self.process.poll() is None, self.log()
            with suppress(httpx.TransportError):
                return self.http.get("/readyz").status_code == 200

        eventually(ready)

    def wait_for_job(self, job_id, *statuses):
        """The job, once it has one of the statuses, or by default once it has ended."""
        wanted = statuses or ("succeeded", "failed", "cancelled")
        return eventually(lambda: (job := self.http.get(f"/v1/jobs/{job_id}").json())["status"] in wanted and job)

    def kill(self):
        """`kill -9` the server, its workers and its jobs: the process group that it was started in."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def stop(self):
        self.http.close()
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(60)
        self.kill()


def ids(response):
    """The ids of a `similar` response's hits."""
    return [hit["id"] for hit in response["hits"]]
