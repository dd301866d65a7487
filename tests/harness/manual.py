"""What the manual prints, ready to run."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.harness.machine import eventually, free_port, require

DOCS = Path(__file__).parents[2] / "docs"
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    {}
}}
"""


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@contextmanager
def behind_nginx(server, folder):
    """The address of a real nginx, configured as the manual says, that serves `server` below /nearkin/."""
    nginx, port = require(shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin"), "nginx"), free_port()
    (printed,) = blocks("operations.md", "nginx")
    local = printed.replace(":8000", f":{server.port}").replace("listen 80;", f"listen 127.0.0.1:{port};")
    assert f"listen 127.0.0.1:{port};" in local
    (folder / "nginx.conf").write_text(NGINX.format(local))

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([nginx, "-e", "stderr", "-p", folder, "-c", "nginx.conf"]) as process:
        try:
            eventually(listening)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
