"""The calling-context tree, against the tables that count the same work in another way."""
from pathlib import Path

import pytest

FIGURES = "instructions", "reads", "writes", "read_bytes", "written_bytes"
SUMS = ", ".join(f"sum({figure})" for figure in FIGURES)


@pytest.fixture(scope="module")
def cycles(program):
    """It has exceptions, longjmp, coroutines, signals, tail calls and a thread."""
    return program("analyses/cycles.cpp", "-O2", "-pthread", compiler="g++")


def assert_threads_add_up(memq, profile):
    assert memq.rows(profile, f"SELECT thread_id, {SUMS}, sum(allocs) FROM contexts GROUP BY 1") == memq.rows(
        profile, f"SELECT id, {', '.join(FIGURES)}, allocs FROM threads ORDER BY id")


def test_contexts_add_up_to_each_function_and_thread(memq, cycles):
    profile = memq.profile(cycles, options=("--collect=contexts",))
    assert_threads_add_up(memq, profile)
    assert memq.rows(profile, f"SELECT function, {SUMS}, sum(entries) FROM contexts GROUP BY 1") == memq.rows(
        profile, f"SELECT name, {SUMS}, sum(calls) FROM functions GROUP BY 1")
    assert not memq.rows(profile, "SELECT kind FROM notices WHERE kind IN ('stack_moved', 'contexts_capped')")


def test_a_full_tree_costs_no_other_table_anything(memq, cycles):
    tables = """SELECT name, calls, total_instructions FROM functions WHERE file GLOB '*cycles.cpp'
                AND name IN ('ping', 'pong', 'jump_out', 'private_memory')
                UNION ALL SELECT fingerprint, allocs, allocated_bytes FROM sites ORDER BY 1, 2, 3"""
    whole = memq.rows(memq.profile(cycles), tables)
    full = memq.profile(cycles, options=("--collect=contexts", "--max-contexts=20"))
    assert memq.rows(full, tables) == whole
    assert_threads_add_up(memq, full)
    assert memq.value(full, "SELECT count(parent_id) FROM contexts") <= 20
    assert memq.value(full, "SELECT count(*) FROM notices WHERE kind = 'contexts_capped'") == 1

    lines = memq("export", full, "--format=folded", "--stacks=calls").stdout.splitlines()
    omitted = sum(int(line.split()[-1]) for line in lines if ";(other calls) " in line)
    assert omitted == memq.value(full, "SELECT sum(omitted_instructions) FROM contexts") > 0


def test_what_was_not_counted_is_null(memq, habits):
    assert memq.rows(habits, "SELECT DISTINCT reads, written_bytes, working_set_bytes FROM contexts") == [
        (None, None, None)]


def test_a_rule_does_not_pass_on_what_the_tree_lacks(memq, cycles, habits):
    Path("reads.sql").write_text("-- rule: r\nSELECT id FROM contexts WHERE reads > 1e9;\n")
    assert "NULL without --collect=contexts" in memq("check", habits, "reads.sql", status=3).stderr
    full = memq.profile(cycles, options=("--collect=contexts", "--max-contexts=20"))
    assert "--allow=contexts_capped" in memq("check", full, "reads.sql", status=3).stderr
    memq("check", full, "reads.sql", "--allow=contexts_capped")


def test_merged_contexts_add_up_and_count_a_parent_once(memq, cycles):
    parent = memq.profile(cycles, "fork")
    memq("merge", parent, f"{parent}.1", "-o", "family")
    sums = "SELECT sum(instructions), sum(allocs) FROM"
    assert memq.rows("family", f"{sums} contexts") == memq.rows("family", f"{sums} process")
    assert memq.rows("family", "SELECT count(*) FROM contexts WHERE function = '_dl_start'") == [(1,)]
