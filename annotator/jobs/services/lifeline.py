"""A supervised process ends when its standard input closes, however its server has ended."""

import multiprocessing
import os
import threading
from collections.abc import Callable


def end_now() -> None:
    for child in multiprocessing.active_children():
        child.terminate()
    os._exit(0)  # jobs and saves can be repeated, so nothing needs finishing


def end_with_server(end: Callable[[], None] = end_now) -> None:
    # Read a copy: on Windows, a waiting read of standard input blocks libraries as they load.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_wait, args=[lifeline, end], daemon=True).start()


def _wait(lifeline: int, end: Callable[[], None]) -> None:
    os.read(lifeline, 1)
    end()
