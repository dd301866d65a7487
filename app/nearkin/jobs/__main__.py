"""The process that runs one queued job: `python -m nearkin.jobs JOB_ID`."""

import signal
import sys

from nearkin import logs
from nearkin.jobs import reindexing
from nearkin.settings import load_settings
from nearkin.store import jobs
from nearkin.store.database import Database
from nearkin_engine.errors import NearkinError


def main(job_id: str) -> int:
    reindexing.lower_priority()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    settings = load_settings()
    logs.configure(settings.log_level)
    try:
        with Database(settings) as database, jobs.claimed(database, job_id) as job:
            if job:
                logs.log("info", "job_started", job=job_id, automatic=bool(job.automatic))
                logs.log("info", "job_succeeded", job=job_id, build=reindexing.run(database, job).id)
    except NearkinError as error:
        logs.log("warning", "job_failed", job=job_id, code=error.code, detail=str(error))
    except (Exception, KeyboardInterrupt) as error:
        logs.log("error", "job_failed", job=job_id, **logs.origin(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
