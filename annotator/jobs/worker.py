"""A job worker's process, which `frameloom serve` starts."""

import os
import sys

import django
from filelock import FileLock

from annotator import installation
from annotator.jobs.lifeline import end_now, end_with_server
from annotator.jobs.posts import Post, lock_file
from annotator.jobs.precedence import go_last


def main(post: Post) -> None:
    end_with_server()
    if hasattr(os, "nice"):
        os.nice(15)  # training takes every core, and a save must not wait for it
    go_last()
    installation.use_settings()
    django.setup()
    from annotator.jobs.shift import work

    with FileLock(lock_file(installation.home(), post.number)):
        work(post)
        end_now()


if __name__ == "__main__":
    main(Post(*map(int, sys.argv[1:])))
