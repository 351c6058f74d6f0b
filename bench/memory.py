"""The peak memory of a command together with the helper processes that it starts, detached ones too."""

from __future__ import annotations

import re
import subprocess
import time
import uuid
from contextlib import suppress
from pathlib import Path

SAMPLE_SECONDS = 0.002
SAMPLES_PER_SEARCH = 20


def marked_processes(mark: str) -> list[Path]:
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if mark.encode() in (process / "environ").read_bytes():
                found.append(process)
    return found


def arenas(processes: list[Path]) -> list[Path]:
    """The descriptors of memq's shared memory."""
    found = []
    for process in processes:
        with suppress(OSError):
            found += [fd for fd in (process / "fd").iterdir() if str(fd.readlink()).startswith("/memfd:memq")]
    return found


def resident_kib(processes: list[Path], shared_files: list[Path]) -> int:
    """Shared memory counts once and in full, whoever has it mapped at the moment."""
    total = 0
    for process in processes:
        with suppress(OSError):
            status = (process / "status").read_text()
            total += sum(int(kib) for kib in re.findall(r"^Rss(?:Anon|File):\s*(\d+)", status, re.M))
    shared = {}
    for path in shared_files:
        with suppress(OSError):
            stat = path.stat()
            shared[stat.st_ino] = stat.st_blocks // 2
    return total + sum(shared.values())


def peak_mib(command: list[str], folder: str, env: dict[str, str]) -> float:
    """Sampling slows the command, so this is a run of its own."""
    mark = uuid.uuid4().hex
    quiet = subprocess.DEVNULL
    peak = 0
    marked = env | {"MEMQ_BENCH": mark}
    with subprocess.Popen(command, cwd=folder, env=marked, stdout=quiet, stderr=quiet) as run:
        while run.poll() is None:
            processes = marked_processes(mark)
            shared_files = arenas(processes)
            for _ in range(SAMPLES_PER_SEARCH):
                peak = max(peak, resident_kib(processes, shared_files))
                time.sleep(SAMPLE_SECONDS)
    return peak / 1024
