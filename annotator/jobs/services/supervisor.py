"""Keep processes alive for as long as this one lives."""

import atexit
import logging
import subprocess
import sys
import threading
from collections.abc import Sequence

from expansion import has_compiled_kernels

# -P: a folder called "annotator" where the user happens to stand is not ours.
# -W: the parser's processes clean up after a worker that was stopped, and need not say so.
_PYTHON = (sys.executable, "-P", "-W", "ignore:resource_tracker", "-m")
_RESTART_AFTER = 1  # seconds
_LONGEST_STOP = 2  # of a job worker

logger = logging.getLogger(__name__)


class Supervised(threading.Thread):
    """A module that runs in a process of its own, and is started again whenever it ends."""

    def __init__(self, name: str, command: Sequence[object], files: Sequence[int] = ()) -> None:
        super().__init__(name=name, daemon=True)
        self._command, self._files = [*_PYTHON, *map(str, command)], files
        self._stopping, self._changing = threading.Event(), threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self.start()

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                if status := self._run_once():
                    logger.error("%s ended with status %d, and is replaced.", self.name, status)
            except OSError as error:  # such as too little memory, which may pass
                logger.error("%s could not be started: %s.", self.name, error)
            self._stopping.wait(_RESTART_AFTER)

    def stop(self) -> None:
        """Send the process SIGTERM. Call `join` to wait for its end."""
        with self._changing:
            self._stopping.set()
            if self._process:
                self._process.terminate()

    def release(self) -> None:
        """Close the process's pipe, as the end of this process would."""
        with self._changing:
            self._stopping.set()
            if self._process and self._process.stdin:
                self._process.stdin.close()

    def _run_once(self) -> int:
        with self._changing:
            if self._stopping.is_set():
                return 0
            # In its own session, Ctrl+C reaches only us; the pipe then closes, however we end.
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, start_new_session=True, pass_fds=self._files
            )
        with self._process as process:
            status = process.wait()
        return 0 if self._stopping.is_set() else status


def supervise_job_workers(count: int) -> None:
    workers = [
        Supervised(f"Job worker {number + 1}", ["annotator.jobs.worker", number, count])
        for number in range(count)
    ]
    atexit.register(_stop_all, workers)
    # Compiling takes some seconds once: better now than during the first expansion.
    threading.Thread(target=_precompile, daemon=True).start()


def _stop_all(workers: Sequence[Supervised]) -> None:
    """Stop the workers, or a service manager would kill them, which would pass for a crash."""
    for worker in workers:
        worker.release()
    for worker in workers:
        worker.join(_LONGEST_STOP)


def _precompile() -> None:
    if not has_compiled_kernels():
        subprocess.call([*_PYTHON, "expansion.precompile"], stderr=subprocess.DEVNULL)
