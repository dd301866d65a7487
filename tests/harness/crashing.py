"""An indexer that is killed at a chosen moment."""

import multiprocessing
import os
import signal

from tests.harness.site import Site


def kill_indexer_at(site, name, stage):
    """Run a job in a process that gets SIGKILL on reaching the stage. Processes fork from one that has the imports."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["nearkin_engine.building.builder", __name__])
    process = context.Process(target=_build, args=(site.folder, site.settings.database_url, name, stage))
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


def _build(folder, database_url, name, fatal):
    Site(folder, database_url).build(
        name, retrain=True, progress=lambda stage, _: stage == fatal and os.kill(os.getpid(), signal.SIGKILL)
    )
