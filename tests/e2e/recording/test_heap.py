"""Allocators, mappings, rollups, holders and the cost of churn, on programs whose heap is known."""

import re
import subprocess
from pathlib import Path

import pytest

PAGE = 4096


@pytest.fixture
def shapes(shared_profile, program):
    return shared_profile(program("heap/shapes.c"))


def test_every_allocator(memq, program):
    profile = memq.profile(program("heap/allocators.cpp"))
    blocks = memq.rows(profile, """
        SELECT size, function, allocator, freed_at IS NOT NULL FROM objects
        WHERE kind = 'heap' AND file LIKE '%/allocators.cpp' ORDER BY id""")
    assert blocks[:12] == [*((size, "single", "operator new", 1) for size in range(1001, 1007)),
                           *((size, "arrays", "operator new[]", 1) for size in range(1011, 1017))]
    assert [(size, function, is_freed) for size, function, _, is_freed in blocks[12:]] == [
        *((size, "family", 1) for size in range(1021, 1030)),
        (136, "failures", 1)]  # Of the failed requests, only the bad_alloc that one throws.
    allocators = {size: allocator for size, _, allocator, _ in blocks}
    assert [allocators[size] for size in (1021, 1022, 1025, 1027, 1028)] == [
        "malloc", "realloc", "calloc", "posix_memalign", "valloc"]


def test_mremap_continues_a_mapping(memq, shapes):
    assert memq.rows(shapes, """
        SELECT allocator, size, writes, previous_id IS id - 1, freed_at IS NULL, unwritten_bytes
        FROM objects WHERE function = 'remap' AND kind = 'mmap' ORDER BY id""") == [
        ("mmap", 4 * PAGE, 10, 0, 0, None),
        ("mremap", 1000 * PAGE, 20, 1, 0, None),
        ("mremap", 8 * PAGE, 30, 1, 0, None),
        ("mremap", 9 * PAGE, 40, 1, 1, None),
    ]
    assert memq.value(shapes, "SELECT peak_bytes FROM process") < 1000 * PAGE
    assert memq.rows(shapes, "SELECT id FROM sites WHERE function = allocator") == []


def test_rollups_count_recursion_once(memq, shapes):
    assert memq.rows(shapes, """
        SELECT function, allocs, allocated_bytes, self_allocs FROM heap_by_function
        WHERE function IN ('descend', 'bounce') ORDER BY 1""") == [
        ("bounce", 3, 300, 0), ("descend", 4, 400, 4)]
    assert memq.rows(shapes, """
        SELECT caller, callee, allocs FROM heap_by_caller
        WHERE 'descend' IN (caller, callee) ORDER BY 1, 2""") == [
        ("bounce", "descend", 3), ("descend", "bounce", 3), ("descend", "malloc", 4), ("main", "descend", 4)]
    assert memq.rows(shapes, """
        SELECT depth, allocs FROM heap_tree
        WHERE function = 'descend' AND path LIKE 'main > %' ORDER BY 1""") == [
        (1, 4), (3, 3), (5, 2), (7, 1)]
    assert memq.rows(shapes, """
        SELECT parent.path FROM heap_tree parent JOIN heap_tree child ON child.parent_path = parent.path
        GROUP BY parent.path HAVING sum(child.allocated_bytes) <> parent.allocated_bytes""") == []


def test_threads_have_their_allocators_and_peak_stack(memq, shapes):
    assert memq.rows(shapes, "SELECT * FROM thread_allocators WHERE thread_id = 2 ORDER BY allocator") == [
        (2, "calloc", 3, 33), (2, "malloc", 1, 7)]
    assert 50000 < memq.value(shapes, "SELECT peak_stack_bytes FROM threads WHERE id = 2") < 51000
    assert memq.rows(shapes, """
        SELECT function FROM threads t JOIN frames f ON f.stack_id = peak_stack_id
        WHERE t.id = 2 AND depth < 2 ORDER BY depth""") == [("deep_frame",), ("worker",)]


def test_holders_live_and_at_exit(memq, program, shapes):
    live = memq.start(program("heap/shapes.c"))
    assert live.read_line() == "ready"
    for target in live, shapes:
        assert memq.rows(target, """
            SELECT l.size, l.kind, holder.size, l.root, l.retained_bytes
            FROM leaks l LEFT JOIN objects holder ON holder.id = l.held_by
            WHERE l.function = 'new_link' ORDER BY 1, 2""") == [
            (16, "reachable", None, "chain", 72),
            (24, "reachable", 16, "chain", 56),
            (32, "reachable", 24, "chain", 32),
            (200, "possible", None, "interior", 408),
            (208, "possible", 200, "interior", 208),
            (400, "definite", None, None, 1224),
            (408, "indirect", 400, None, 824),
            (416, "indirect", 408, None, 416),
            (800, "definite", None, None, 1600),
            (800, "indirect", 800, None, 800),
            (1600, "definite", None, None, 1600),
        ]
    assert memq.rows(live, """
        SELECT a.size, byte_offset, b.size FROM pointers JOIN objects a ON a.id = from_id
        JOIN objects b ON b.id = to_id ORDER BY 1""") == [
        (16, 0, 24), (24, 0, 32), (200, 0, 208), (400, 0, 408), (408, 0, 416), (800, 0, 800), (800, 0, 800)]


def test_a_capped_shadow_keeps_the_tail(memq, program):
    profile = memq.profile(program("heap/stripes.c"))
    assert memq.rows(profile, """
        SELECT o.size, count(*), max(byte_offset), s.size, written
        FROM shadow s JOIN objects o ON o.id = object_id GROUP BY o.id ORDER BY 1""") == [
        (3000, 2049, 2048, 952, 1), (100000, 2049, 9999, 90001, 0), (100001, 2049, 9999, 90002, 0)]
    assert memq.value(profile, "SELECT message FROM notices WHERE kind = 'shadow_capped'").endswith(": 2.")
    assert [row["tail_bytes"] for row in memq.records("script", profile, "unwritten_tails")] == [90002, 90001]


def resident_kib(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


@pytest.mark.parametrize("pairs", [1000000, pytest.param(10000000, marks=pytest.mark.soak)])
def test_churn_leaves_memory_flat_and_totals_exact(memq, program, pairs):
    warm_up = 200000
    analysis = memq.start(program("heap/pairs.c"))
    assert analysis.tell(warm_up) == "done"
    before = resident_kib(analysis.pid)
    assert analysis.tell(pairs) == "done"
    assert resident_kib(analysis.pid) - before < 3072  # The timeline is still filling its 2.9 MiB.
    total = warm_up + pairs
    assert memq.rows(analysis, """
        SELECT allocs, frees, temporary_allocs, writes, allocated_bytes, unwritten_bytes, peak_bytes,
               (SELECT sum(allocs) FROM sizes WHERE site_id = id)
        FROM sites WHERE function = 'churn'""") == [
        (total, total, total, total, total * 1001 // 2, total * 999 // 2, 1000, total)]
    assert memq.value(analysis, "SELECT count(*) FROM timeline") <= 513


def test_alloc_fn_covers_sites_that_come_later(memq, program):
    analysis = memq.start(program("heap/pairs.c"))
    command = ["memq", "shell", "--list", "--alloc-fn=churn", str(analysis)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as shell:
        print("SELECT count(*) FROM sites WHERE allocs = 7;", file=shell.stdin, flush=True)
        assert shell.stdout.readline() == "0\n"
        assert analysis.tell(7) == "done"
        assert shell.communicate("SELECT function FROM sites WHERE allocs = 7;")[0] == "main\n"


def test_many_sites_leave_the_timeline_fine(memq, program):
    binary = program("../../bench/large_heap.c")
    profile = memq.profile(binary, 60000, 32, 8192, options=["--num-callers=20"])
    assert memq.value(profile, "SELECT count(*) FROM timeline, process WHERE at > instructions / 2") >= 40


def test_a_few_live_blocks_do_not_keep_their_slabs_from_other_sizes(memq, program):
    done = memq("run", "-q", "--memq-out-file=profile", "--", program("heap/phases.c"))
    mebibytes, count, size = map(int, done.stdout.split())
    assert mebibytes < 90  # If each size kept its slabs, they would span 164.
    assert memq.rows("profile", """
        SELECT l.kind, count(*), sum(l.size), sum(unwritten_bytes) FROM leaks l JOIN objects ON id = object_id
        WHERE l.function IN ('make', 'change_a_kept_block') GROUP BY 1""") == [("reachable", count, size, 0)]
