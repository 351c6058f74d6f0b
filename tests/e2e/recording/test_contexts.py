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
    sums = ", ".join(f"sum({figure} + omitted_{figure})" for figure in (*FIGURES, "allocs"))
    in_tree = f"SELECT thread_id, {sums} FROM contexts WHERE total_instructions NOTNULL GROUP BY 1"
    assert memq.rows(profile, in_tree) == memq.rows(
        profile, f"SELECT id, {', '.join(FIGURES)}, allocs FROM threads ORDER BY id")


def assert_functions_add_up(memq, profile):
    assert memq.rows(profile, f"""SELECT function, {SUMS}, sum(entries) FROM contexts
                                  WHERE kind = 'function' GROUP BY 1""") == memq.rows(
        profile, f"SELECT name, {SUMS}, sum(calls) FROM functions GROUP BY 1")


def test_contexts_add_up_to_each_function_and_thread(memq, cycles):
    profile = memq.profile(cycles, options=("--collect=contexts",))
    assert_threads_add_up(memq, profile)
    assert_functions_add_up(memq, profile)
    assert not memq.rows(profile, "SELECT kind FROM notices WHERE kind IN ('stack_moved', 'contexts_capped')")


def test_a_full_tree_costs_no_other_table_anything(memq, cycles):
    tables = """SELECT name, calls, total_instructions FROM functions WHERE file GLOB '*cycles.cpp'
                AND name IN ('ping', 'pong', 'jump_out', 'private_memory')
                UNION ALL SELECT fingerprint, allocs, allocated_bytes FROM sites ORDER BY 1, 2, 3"""
    whole = memq.rows(memq.profile(cycles), tables)
    full = memq.profile(cycles, options=("--collect=contexts", "--max-contexts=20"))
    assert memq.rows(full, tables) == whole
    assert_threads_add_up(memq, full)
    assert_functions_add_up(memq, full)
    sums = f"SELECT {SUMS}, sum(allocs), sum(allocated_bytes) FROM"
    assert memq.rows(full, f"{sums} contexts") == memq.rows(full, f"{sums} process")
    assert memq.value(full, "SELECT count(parent_id) FROM contexts WHERE total_instructions NOTNULL") <= 20
    assert memq.value(full, """SELECT count(*) = count(DISTINCT function_id) FROM contexts
                               WHERE parent_id = (SELECT id FROM contexts WHERE kind = 'overflow')""")
    assert memq.value(full, """SELECT sum(total_instructions) = (SELECT instructions FROM process)
                               FROM contexts WHERE parent_id ISNULL""")
    assert memq.value(full, "SELECT count(*) FROM notices WHERE kind = 'contexts_capped'") == 1

    for metric in "instructions", "read_bytes", "allocs":
        folded = memq("export", full, "--format=folded", "--stacks=calls", f"--metric={metric}").stdout
        figures = [(";(other calls) " in line, int(line.split()[-1])) for line in folded.splitlines()]
        omitted = sum(figure for is_omitted, figure in figures if is_omitted)
        assert omitted == memq.value(full, f"SELECT sum(omitted_{metric}) FROM contexts") > 0
        assert sum(figure for _, figure in figures) == memq.value(full, f"SELECT {metric} FROM process")


def test_code_that_runs_in_another_function_s_frame_is_not_that_one_s(memq, program):
    profile = memq.profile(program("analyses/replaces_frame.c"), options=("--collect=contexts",))
    assert_functions_add_up(memq, profile)
    assert_threads_add_up(memq, profile)
    assert memq.rows(profile, """SELECT function, instructions, omitted_instructions FROM contexts
                                 WHERE function IN ('replaced', 'successor') ORDER BY id""") == [
        ("replaced", 1, 20001), ("successor", 20001, 0)]


def test_what_was_not_counted_is_null(memq, habits):
    assert memq.rows(habits, "SELECT DISTINCT reads, written_bytes, working_set_bytes FROM contexts") == [
        (None, None, None)]


def test_a_rule_does_not_pass_on_what_the_tree_lacks(memq, cycles, habits):
    Path("reads.sql").write_text("-- rule: r\nSELECT id FROM contexts WHERE reads > 1e9;\n")
    assert "NULL without --collect=contexts" in memq("check", habits, "reads.sql", status=3).stderr
    full = memq.profile(cycles, options=("--collect=contexts", "--max-contexts=20"))
    assert "--allow=contexts_capped" in memq("check", full, "reads.sql", status=3).stderr
    memq("check", full, "reads.sql", "--allow=contexts_capped")


@pytest.mark.parametrize("limit", [100000, 20])
def test_merged_contexts_add_up_and_count_a_parent_once(memq, cycles, limit):
    parent = memq.profile(cycles, "fork", options=(f"--max-contexts={limit}",))
    memq("merge", parent, f"{parent}.1", "-o", "family")
    sums = "SELECT sum(instructions), sum(allocs) FROM"
    assert memq.rows("family", f"{sums} contexts") == memq.rows("family", f"{sums} process")
    assert memq.rows("family", "SELECT count(*) FROM contexts WHERE function = '_dl_start'") == [(1,)]
