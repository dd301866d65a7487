import numpy as np
import pytest

from nearkin_engine.building.dask_cluster import connected
from nearkin_engine.encoders.pretrained import SentenceEncoder
from nearkin_engine.engines import Engines
from nearkin_engine.errors import NearkinError, UnavailableError
from nearkin_engine.segments.rows import Rows
from tests.harness.dask_processes import own_dask
from tests.harness.machine import eventually, free_port
from tests.indexing.corpora import topical


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with own_dask(tmp_path_factory.mktemp("dask")) as processes:
        yield processes


def rows_of(build):
    rows = Rows.join(list(build.segment.blocks(())))
    return [rows.changes, *rows.vectors, *rows.fields]


def test_the_pretrained_channel_runs_on_the_workers_alone(dask, build_with, monkeypatch):
    records, here, real = topical(40, words=6), [], SentenceEncoder.__call__
    stage = []

    def counted(self, texts):
        here.extend(texts if stage[-1] not in ("index", "check") else ())
        return real(self, texts)

    monkeypatch.setattr(SentenceEncoder, "__call__", counted)
    common = {"encoder": "auto", "language": "en", "progress": lambda name, _: stage.append(name)}
    remote = build_with(records, engines=Engines(dask.address), **common)
    grown = build_with(records + topical(3, start=41), remote, engines=Engines(dask.address), **common)
    assert here == [] and not grown.manifest.retrained
    local = grown.model.encode(records + topical(3, start=41)).rows
    assert np.array_equal(rows_of(grown)[2], local.vectors.pretrained) and local.vectors.pretrained.any()


def test_a_build_outlives_a_killed_worker_and_has_the_rows_of_a_local_one(dask, build_with):
    records, killed = topical(1500), []

    def kill_a_worker(stage, done):
        if stage == "encode" and done and not killed:
            killed.append(dask.holders()[0])
            killed[0].kill()

    remote = build_with(records, engines=Engines(dask.address), progress=kill_a_worker, language="en")
    local = remote.model.encode(records).rows
    assert killed and all(
        map(np.array_equal, rows_of(remote), [local.changes, *local.vectors, *local.fields], strict=True)
    )
    eventually(lambda: not dask.holders())


def test_no_workers_and_a_lost_scheduler_each_name_the_remedy(tmp_path):
    (tmp_path / "model").mkdir()
    with own_dask(tmp_path, workers=0) as dask:
        with (
            pytest.raises(UnavailableError, match=r"no worker .* `dask worker`"),
            connected(dask.address, int, 0) as idle,
        ):
            list(idle.map(max, str, tmp_path / "model", ["item"]))
        with (
            pytest.raises(UnavailableError, match=r"^The Dask cluster is not available: .* Start its scheduler"),
            connected(dask.address, dask.scheduler.kill) as doomed,
        ):
            list(doomed.map(max, str, tmp_path / "model", ["item"]))


@pytest.mark.parametrize("lacking", ["scheduler", "worker"])
def test_a_cluster_without_nearkin_says_to_install_it(tmp_path, lacking):
    (model := tmp_path / "model").mkdir()
    with own_dask(tmp_path, workers=0) as dask:
        # The processes run in this folder, so they find this first.
        (tmp_path / "nearkin_engine.py").write_text("raise ModuleNotFoundError('nearkin_engine')")
        if lacking == "worker":
            dask.add_worker()
            dask.client.wait_for_workers(1, timeout=180)
        with pytest.raises(NearkinError, match="Install the same nearkin"), connected(dask.address, int) as cluster:
            list(cluster.map(max, str, model, ["item"]))


def test_an_unreachable_scheduler_fails_the_build_before_any_work(build_with):
    stages, engines = [], Engines(f"tcp://127.0.0.1:{free_port()}")
    with pytest.raises(UnavailableError, match=r"\A[^\n]*unset NEARKIN_DASK_SCHEDULER[^\n]*\Z"):
        build_with(topical(10), engines=engines, progress=lambda stage, _: stages.append(stage))
    assert stages == []
