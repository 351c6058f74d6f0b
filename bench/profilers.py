"""Starts a command under a profiler, and tells the CPU time of all the processes that this takes."""

from __future__ import annotations

import ctypes
import os
import resource
import shlex
from contextlib import suppress

PR_SET_CHILD_SUBREAPER = 36


def prefix(tool: str) -> list[str]:
    name, *options = shlex.split(tool)
    if name == "native":
        return []
    if name == "memq" and "--native" in options:
        return ["memq", "run", "-q", *options, "--"]
    return ["heaptrack", *options] if name == "heaptrack" else ["valgrind", "-q", f"--tool={name}", *options]


def adopt_orphans() -> None:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def cpu_seconds() -> float:
    """Of all descendants, once they have ended. After adopt_orphans, detached ones count too."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
