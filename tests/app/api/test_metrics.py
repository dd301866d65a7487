import subprocess
import sys

from prometheus_client.parser import text_string_to_metric_families

from nearkin.api import request_counts

WORKER = """
import nearkin.api.application, prometheus_client
from nearkin.api.request_counts import count_request
for status, seconds in ((200, 0.001), (200, 0.25), (404, 60)):
    count_request("GET", "/a", status, seconds)
assert "nearkin" not in prometheus_client.generate_latest().decode()
"""


def test_the_counts_of_workers_that_have_ended_add_up(sqlite_site, tmp_path, monkeypatch):
    from nearkin.api.metrics import exposition

    monkeypatch.setenv(request_counts.FOLDER_VARIABLE, str(tmp_path))
    for _ in range(2):
        subprocess.run([sys.executable, "-c", WORKER], check=True)
    families = text_string_to_metric_families(exposition(sqlite_site.searchers, None).decode())
    values = {
        (sample.name.removeprefix("nearkin_"), sample.labels.get("status") or sample.labels.get("le")): sample.value
        for family in families
        for sample in family.samples
    }
    assert (values["requests_total", "200"], values["requests_total", "404"]) == (4, 2)
    assert [values["request_seconds_bucket", bound] for bound in ("0.001", "0.1", "0.25", "10.0", "+Inf")] == [
        2,
        2,
        4,
        4,
        6,
    ]
    assert (values["request_seconds_count", None], round(values["request_seconds_sum", None], 3)) == (6, 120.502)
