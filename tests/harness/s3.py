"""A throwaway S3 server, SeaweedFS, on loopback. A test may stop it and start it again."""

import json
import secrets
import shutil
import subprocess
from contextlib import contextmanager, suppress
from datetime import timedelta

from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.harness.machine import eventually, free_port, require


class S3:
    def __init__(self, program, folder):
        self._keys = {"access_key_id": "nearkin", "secret_access_key": secrets.token_hex(16)}
        credentials = {"accessKey": "nearkin", "secretKey": self._keys["secret_access_key"]}
        identity = {"name": "nearkin", "credentials": [credentials], "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("master", "volume", "filer", "s3")
        ports = {f"{part}.{port}": free_port() for part in parts for port in ("port", "port.grpc")}
        self._folder, self._endpoint = folder, f"http://127.0.0.1:{ports['s3.port']}"
        self._command = [
            *(program, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
            *("-s3", "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-s3.config=s3.json"),
            *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
            *("-master.electionTimeout=1s", "-master.volumeSizeLimitMB=64", "-volume.max=50"),
            *(f"-{name}={port}" for name, port in ports.items()),
        ]

    def settings(self, prefix):
        keys = {f"s3_{name}": value for name, value in self._keys.items()}
        return {"build_store": f"s3://builds/{prefix}", "s3_endpoint": self._endpoint, **keys}

    def bucket(self, prefix):
        return S3Store(
            "builds",
            prefix=prefix,
            endpoint=self._endpoint,
            client_options={"allow_http": True, "timeout": "20s"},
            retry_config={"max_retries": 0, "retry_timeout": timedelta(seconds=1)},
            **self._keys,
        )

    def builds(self, prefix):
        paths = [entry["path"] for entry in self.bucket(prefix).list().collect()]
        return sorted({path.partition("/")[0] for path in paths if "/" in path})

    def start(self):
        def works():
            assert self._process.poll() is None, (self._folder / "log").read_text()
            with suppress(BaseError, OSError):
                # An admin's first write creates the bucket.
                self.bucket("probe").put("probe", b"probe")
                return self.bucket("probe").get("probe").bytes() == b"probe"

        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(self._command, cwd=self._folder, stdout=log, stderr=log)
        eventually(works)

    def stop(self):
        """With SIGKILL, since it can hang on SIGTERM."""
        self._process.kill()
        self._process.wait()


@contextmanager
def own_s3(folder):
    server = S3(require(shutil.which("weed"), "SeaweedFS"), folder)
    try:
        server.start()
        yield server
    finally:
        server.stop()
