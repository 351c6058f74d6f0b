"""The preloaded library's own sources, under ThreadSanitizer."""

import subprocess
from pathlib import Path

import pytest
from conftest import PATIENCE, PROGRAMS, ROOT

# The sanitizer and libc call these before a thread is ready for instrumented code. Under other names, only
# the program's calls come to the library.
RENAMED = "malloc calloc realloc free mmap mmap64 mremap munmap _exit".split()
RENAMING = [*(f"-D{name}=recorded_{name}" for name in RENAMED), '-Dalias(name)=alias("recorded_" name)']
SOURCES = ["native/preload/*.c", "interpreters/interpreters.c", "interpreters/python/[fop][!o]*.c",
           "process/kernel.c", "process/spawn.c", "arch/amd64/system_call.c",
           "recording/code/allocator_functions.c"]


@pytest.mark.soak
def test_threads_that_trade_blocks_race_on_nothing(memq):
    sources = [path for pattern in SOURCES for path in (ROOT / "memq").glob(pattern)]
    # The library would take the sanitizer for an allocator, and send libc's calls back to itself.
    Path("unbound.c").write_text("void __wrap_rebinding_apply(void) {}")
    subprocess.run(["gcc", "-g", "-O1", "-fsanitize=thread", "-D_GNU_SOURCE", "-Wno-tsan", f"-I{ROOT}",
                    f"-I{ROOT}/memq/arch/amd64", f"-I{ROOT}/build/plain",
                    *RENAMING, *sources, PROGRAMS / "native/stress.c", "unbound.c",
                    "-Wl,--wrap=rebinding_apply", "-static-libgcc", "-o", "stress"], check=True)
    Path("memq-collector").symlink_to(memq("--tool-dir").stdout.strip() + "/memq-collector")
    for options in "", "--sample=1000":
        done = subprocess.run(["env", f"MEMQ_OPTIONS=-q --memq-out-file=profile {options}", "setarch", "-R",
                               Path("stress").resolve(), "5"],
                              capture_output=True, text=True, timeout=PATIENCE / 4)
        assert (done.returncode, done.stderr) == (0, "")
        allocs = memq.value("profile", "SELECT allocs FROM process")
        assert allocs == pytest.approx(int(done.stdout.split()[0]), rel=0.1 if options else 0)
