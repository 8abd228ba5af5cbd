"""Runs one program, and measures its time and its peak memory.

Linux starts a process's ru_maxrss at the size of whatever it was forked from, so a child of Python
never seems smaller than Python. A shell therefore forks the child and exits, this process adopts
the orphan, and the clock starts when the waiting child is told to exec.
"""

import contextlib
import ctypes
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
# mpirun takes two seconds to end its ranks, which are in process groups of their own.
_GRACE_SECONDS = 5
_LAUNCHER = """
out=$1 err=$2
shift 2
exec 3<&0
(read -r _ <&3 && exec "$@" 3<&-) >"$out" 2>"$err" &
echo $!
"""


@dataclass(frozen=True)
class Execution:
    status: int | None  # None if the time limit ended it, negative for a signal
    output: str
    errors: str
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int  # of the largest process, where there are several


def _ends_within(pid: int, seconds: float) -> bool:
    descriptor = os.pidfd_open(pid)
    try:
        return bool(select.select([descriptor], [], [], seconds)[0])
    finally:
        os.close(descriptor)


def _stop(pid: int, group: int) -> None:
    os.killpg(group, signal.SIGTERM)
    _ends_within(pid, _GRACE_SECONDS)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def execute(command: Sequence[str], time_limit: float) -> Execution:
    if ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "cannot adopt the measured process")
    with tempfile.TemporaryDirectory() as folder:
        output, errors = Path(folder, "output"), Path(folder, "errors")
        with subprocess.Popen(["sh", "-c", _LAUNCHER, "sh", str(output), str(errors), *command],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                              start_new_session=True) as shell:
            assert shell.stdin and shell.stdout
            pid = int(shell.stdout.readline())
            shell.wait()
            has_ended = False
            try:
                start = time.perf_counter()
                shell.stdin.write(b"\n")
                has_ended = _ends_within(pid, time_limit)
                wall_seconds = time.perf_counter() - start
            finally:
                if not has_ended:
                    _stop(pid, shell.pid)
                _, status, usage = os.wait4(pid, 0)
        return Execution(os.waitstatus_to_exitcode(status) if has_ended else None,
                         output.read_text(errors="replace"), errors.read_text(errors="replace"),
                         wall_seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
