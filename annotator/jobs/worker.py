"""A job worker's process, which `frameloom serve` starts."""

import os
import signal
import sys

import django
from filelock import FileLock

from annotator import installation
from annotator.jobs.services.lifeline import end_now, end_with_server
from annotator.jobs.services.precedence import go_last
from annotator.jobs.services.worker_locks import Post, lock_file, note_stop


def main(post: Post) -> None:
    def stop(*_: object) -> None:
        note_stop(installation.home(), post.number)
        end_now()

    end_with_server(stop)
    signal.signal(signal.SIGTERM, stop)  # as at a shutdown, which tells every process at once
    if hasattr(os, "nice"):
        os.nice(15)  # training takes every core, and a save must not wait for it
    go_last()
    installation.use_settings()
    django.setup()
    from annotator.jobs.services.worker_loop import work

    with FileLock(lock_file(installation.home(), post.number)):
        work(post)
        end_now()


if __name__ == "__main__":
    main(Post(*map(int, sys.argv[1:])))
