"""memq agrees with Memcheck, DHAT and Massif."""

import collections
import os
import re
from pathlib import Path

import pytest
from conftest import run_peer

REAL_PROGRAMS = {
    "bzip2": ["bzip2", "-9", "-c", __file__],
    "sort": ["sort", "-S", "1M", __file__],
    "sqlite3": ["sqlite3", ":memory:", "SELECT group_concat(value) FROM generate_series(1, 3000)"],
}
LEAK_KINDS = {"definitely lost": "definite", "indirectly lost": "indirect", "possibly lost": "possible",
              "still reachable": "reachable"}


def numbers(pattern, log):
    found = re.search(pattern.replace("#", r"([\d,]+)"), log)
    return tuple(int(number.replace(",", "")) for number in found.groups())


def assert_same_leaks(memq, profile, log):
    expected = {kind: numbers(words + ": # bytes in # blocks", log)
                for words, kind in LEAK_KINDS.items() if words in log}
    # Without libc's clean-up, Memcheck takes a joined thread's vector of variables for possibly lost.
    found = memq.rows(profile, """SELECT iif(root LIKE 'thread-local%', 'possible', kind), sum(size), count(*)
                                  FROM leaks GROUP BY 1""")
    assert {kind: (size, count) for kind, size, count in found} == {
        kind: figures for kind, figures in expected.items() if figures[1]}


@pytest.mark.parametrize("name", REAL_PROGRAMS)
def test_totals_peak_and_leaks_of_real_programs(memq, name):
    command = REAL_PROGRAMS[name]
    profile = memq.profile(*command)
    memcheck = run_peer("memcheck", command, "--undef-value-errors=no")
    assert memq.rows(profile, "SELECT allocs, frees, allocated_bytes FROM process") == [
        numbers("total heap usage: # allocs, # frees, # bytes", memcheck)]
    assert_same_leaks(memq, profile, memcheck)
    dhat = run_peer("dhat", command, f"--dhat-out-file={os.devnull}")
    assert memq.rows(profile, "SELECT peak_bytes FROM process") == [numbers("At t-gmax: # bytes", dhat)]


@pytest.mark.parametrize("source, flags", [
    ("heap/shapes.c", []), ("heap/forgetful.c", ["-O0"]), ("heap/forgetful.c", ["-O2"])])
def test_leak_kinds(memq, program, shared_profile, source, flags):
    binary = program(source, *flags)
    assert_same_leaks(memq, shared_profile(binary), run_peer("memcheck", [binary]))


def test_composition_of_the_peak(memq, program, shared_profile):
    binary = program("heap/shapes.c")
    run_peer("massif", [binary], "--peak-inaccuracy=0", "--threshold=0", "--massif-out-file=out")
    snapshots = Path("out").read_text().split("snapshot=")
    expected = collections.Counter()
    [peak] = [snapshot for snapshot in snapshots if "heap_tree=peak" in snapshot]
    for size, line in re.findall(r"^ n\d+: ([1-9]\d*) 0x\w+: \w+ \(shapes.c:(\d+)\)", peak, re.M):
        expected[int(line)] += int(size)
    assert sum(expected.values()) == numbers("mem_heap_B=#", peak)[0]
    assert dict(memq.rows(shared_profile(binary), """
        SELECT line, sum(bytes_at_peak) FROM sites
        WHERE kind = 'heap' AND bytes_at_peak GROUP BY line""")) == expected
