"""The process that runs a queued import, and then the others of its collection whose uploads are on this machine."""

import signal
import sys

from nearkin import logs
from nearkin.jobs import reindexing, uploads
from nearkin.operations.import_jobs import execute
from nearkin.settings import load_settings
from nearkin.store import import_jobs
from nearkin.store.database import Database


def main(job_id: str) -> int:
    reindexing.lower_priority()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    settings = load_settings()
    logs.configure(settings.log_level)
    try:
        with Database(settings) as database:
            if first := import_jobs.find(database, job_id):
                here = uploads.held(settings)
                for job in import_jobs.unfinished(database):
                    if job.collection == first.collection and job.id in here:
                        execute(database, job)
    except KeyboardInterrupt:
        # The server is stopping. The next one fails the job that was running, and runs those that are queued.
        pass
    except Exception as error:
        logs.log("error", "job_failed", job=job_id, **logs.origin(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
