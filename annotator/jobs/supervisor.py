"""Keep one worker process alive for as long as this process lives."""

import subprocess
import sys
import threading
import time

from expansion.compiled import has_compiled_kernels

# -P: a folder called "annotator" where the user happens to stand is not ours.
# -W: the parser's processes clean up after a worker that was stopped, and need not say so.
_PYTHON = (sys.executable, "-P", "-W", "ignore:resource_tracker", "-m")


def supervise_worker() -> None:
    threading.Thread(target=_restart_for_ever, daemon=True).start()
    # Compiling takes some seconds once: better now than during the first expansion.
    threading.Thread(target=_precompile, daemon=True).start()


def _precompile() -> None:
    if not has_compiled_kernels():
        subprocess.call([*_PYTHON, "expansion.precompile"], stderr=subprocess.DEVNULL)


def _restart_for_ever() -> None:
    command = [*_PYTHON, "annotator.jobs.worker"]
    while True:
        # In a session of its own, Ctrl+C reaches only us; the pipe then closes, however we end.
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
            worker.wait()
        time.sleep(1)
