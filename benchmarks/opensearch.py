"""The peer: one OpenSearch node on loopback, with `more_like_this`."""

import itertools
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.machine import Client, Json, free_port, running
from nearkin_engine.numeric.parallel import map_ahead

_SETTINGS = {"number_of_shards": 1, "number_of_replicas": 0, "refresh_interval": -1}
_FIELDS = {
    "id": {"type": "keyword", "index": False},
    "title": {"type": "text", "analyzer": "russian"},
    "text": {"type": "text", "analyzer": "russian"},
    "date": {"type": "date"},
    "section": {"type": "keyword"},
    "desk": {"type": "keyword"},
}


@contextmanager
def serving(prefix: Path) -> Iterator[tuple[Client, int]]:
    """Starts the OpenSearch of a conda environment, with a 3 GB heap. Yields a client and the process id."""
    home = prefix / "libexec" / "opensearch"
    with tempfile.TemporaryDirectory(prefix="opensearch-") as name:
        folder, client = Path(name), Client(free_port())
        shutil.copytree(home / "config", folder / "config")
        # Its own options would write a log of garbage collection into the installation.
        options = (folder / "config" / "jvm.options").read_text().splitlines()
        (folder / "config" / "jvm.options").write_text("\n".join(line for line in options if "logs/" not in line))
        (home / "plugins").mkdir(exist_ok=True)
        user = "nobody" if os.geteuid() == 0 else None
        for path in (folder, *folder.rglob("*")) if user else ():
            shutil.chown(path, "nobody")
        settings = {
            "network.host": "127.0.0.1",
            "http.port": client.port,
            "transport.port": free_port(),
            "discovery.type": "single-node",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
            "path.data": folder / "data",
            "path.logs": folder / "logs",
        }
        environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_JAVA_OPTS": "-Xms3g -Xmx3g",
        }
        command = [str(home / "bin" / "opensearch"), *(f"-E{key}={value}" for key, value in settings.items())]
        with running(command, folder / "output.log", env=environment, user=user, cwd=folder) as process:
            client.wait("/_cluster/health?wait_for_status=green", process)
            yield client, process.pid


def index(client: Client, name: str, corpus: Path) -> None:
    """Loads a JSON Lines file in a stream of bulk requests for each core, and merges it into one segment."""

    def send(lines: list[bytes]) -> None:
        body = b"".join(b'{"index":{}}\n' + line for line in lines)
        if Client(client.port)("POST", f"/{name}/_bulk?filter_path=errors", body)["errors"]:
            raise SystemExit("OpenSearch refused some documents.")

    client("PUT", f"/{name}", {"settings": _SETTINGS, "mappings": {"properties": _FIELDS}})
    with corpus.open("rb") as file:
        for _ in map_ahead(send, iter(lambda: list(itertools.islice(file, 2000)), [])):
            pass
    for step in ("_refresh", "_forcemerge?max_num_segments=1", "_refresh"):
        client("POST", f"/{name}/{step}")


def query(request: Json) -> Json:
    """The counterpart of a `similar` request. It returns the title alone, and counts no matches."""
    alike = {
        "fields": ["text"],
        "like": request["text"],
        "max_query_terms": 25,
        "min_term_freq": 1,
        "min_doc_freq": 1,
        "minimum_should_match": 1,
    }
    filters = [
        {"range" if isinstance(value, dict) else "term": {field: value}}
        for field, value in request.get("filter", {}).items()
    ]
    return {
        "size": request["k"],
        "track_total_hits": False,
        "_source": ["title"],
        "query": {"bool": {"must": {"more_like_this": alike}, "filter": filters}},
    }
