"""Run a job worker's process, as `frameloom serve` starts it."""

import os
import signal
import sys

import django
from filelock import FileLock

from annotator import installation
from annotator.jobs.services.lifeline import end_now, end_with_server
from annotator.jobs.services.precedence import mark_as_worker
from annotator.jobs.services.worker_locks import WorkerSlot, lock_file, note_stop


def main(slot: WorkerSlot) -> None:
    def stop(*_: object) -> None:
        note_stop(installation.home(), slot.number)
        end_now()

    end_with_server(stop)
    signal.signal(signal.SIGTERM, stop)  # as at a shutdown, which tells every process at once
    if hasattr(os, "nice"):
        os.nice(15)  # training takes every core, and a save must not wait for it
    mark_as_worker()
    installation.use_settings()
    django.setup()
    from annotator.jobs.services.worker_loop import work

    with FileLock(lock_file(installation.home(), slot.number)):
        work(slot)
        end_now()


if __name__ == "__main__":
    main(WorkerSlot(*map(int, sys.argv[1:])))
