"""--collect=loops."""

import contextlib
import sqlite3

import pytest
from conftest import first_row

CYCLES, VERDICTS, REWRITTEN = "analyses/cycles.cpp", "analyses/verdicts.c", "analyses/rewritten_loops.c"
LOOPS = ("--collect=loops",)
PLAIN = ("-pthread", "-fno-unroll-loops", "-fno-tree-vectorize")
BUILDS = [("g++", "-O0"), ("g++", "-O1"), ("g++", "-O2"), ("g++", "-O2", "-fno-pie", "-no-pie"),
          ("clang++", "-O0"), ("clang++", "-O2")]
# Each function's loops: depth, entries and iterations.
SHAPES = {"catch_inside": [(1, 1, 10)], "throw_out": [(1, 1, 4)], "dispatch": [(1, 1, 12), (2, 2, 24)],
          "with_cold_part": [(1, 1, 10)], "jump_back_once": [], "ping": [], "pong": [],
          "by_columns": [(1, 10, 2000), (2, 2000, 400000)], "in_thread": [(1, 1, 10)],
          "produce": [(1, 1, 10)], "consume": [(1, 1, 11)], "interrupted": [(1, 1, 10)],
          "on_signal": [(1, 10, 100)]}


@pytest.fixture
def cycles(shared_profile, program):
    return shared_profile(program(CYCLES, "-O2", *PLAIN, compiler="g++"), options=LOOPS)


def loops_of(memq, target, columns):
    found = {}
    for name, *row in memq.rows(target, f"""SELECT f.name, {columns} FROM loops l
                                            JOIN functions f ON f.id = l.function_id ORDER BY depth"""):
        found.setdefault(name, []).append(tuple(row))
    return found


@pytest.mark.parametrize("build", BUILDS, ids=" ".join)
def test_shapes(memq, program, shared_profile, build):
    profile = shared_profile(program(CYCLES, *build[1:], *PLAIN, compiler=build[0]), options=LOOPS)
    found = loops_of(memq, profile, "depth, entries, iterations")
    assert {name: found.get(name, []) for name in SHAPES} == SHAPES
    # Whether the dispatch to `halt` is a test or an iteration depends on the code.
    assert found["interpret"] in ([(1, 1, 6)], [(1, 1, 7)])
    if build == ("g++", "-O0"):
        assert found["two_conditions"] == [(1, 1, 10)]


@pytest.fixture
def rivals(shared_profile, program):
    """Two threads take turns at reading one array, and then the program calls system()."""
    return shared_profile(program(CYCLES, "-O2", *PLAIN, compiler="g++"), "threads",
                          options=("--collect=loops,variables", "--fair-sched=yes"))


@pytest.mark.parametrize("fixture", ["cycles", "rivals"])
def test_contexts_add_up_to_each_thread(memq, request, fixture):
    profile = request.getfixturevalue(fixture)
    columns = ["instructions", "reads", "writes", "read_bytes", "written_bytes"]
    sums = ", ".join(f"sum({column})" for column in columns)
    threads = memq.rows(profile, f"SELECT id, {', '.join(columns)} FROM threads ORDER BY id")
    assert len(threads) == 2
    assert memq.rows(profile, f"SELECT thread_id, {sums} FROM contexts GROUP BY 1 ORDER BY 1") == threads
    assert memq.value(profile, "SELECT sum(bytes) FROM context_flows") == sum(row[4] for row in threads)


def test_entries_of_tail_calls_and_of_stacks_that_never_return(memq, cycles):
    query = """SELECT function, sum(entries) FROM contexts
               WHERE function IN ('abandoned', 'jump_out', 'ping', 'pong') GROUP BY 1 ORDER BY 1"""
    assert memq.rows(cycles, query) == [("abandoned", 10), ("jump_out", 10), ("ping", 11), ("pong", 10)]


def test_dead_frames_and_blocks_carry_nothing_but_realloc_does(memq, cycles):
    query = """SELECT d.kind, d.count FROM dependences d JOIN loops l ON l.id = d.loop_id
               WHERE l.function = '{}' AND via = 'memory' AND d.sink_file LIKE '%cycles.cpp' ORDER BY 1"""
    assert memq.rows(cycles, query.format("private_memory")) == []
    assert memq.rows(cycles, query.format("through_realloc")) == [("raw", 9), ("waw", 9)]


def test_working_sets_say_whether_they_are_exact(memq, cycles, rivals):
    query = "SELECT working_set_exact FROM contexts WHERE kind = 'loop' AND function = '{}'"
    assert memq.rows(rivals, query.format("scan_shared")) == [(0,), (0,)]
    assert memq.rows(cycles, query.format("consume")) == [(0,)]
    assert memq.rows(cycles, query.format("in_thread")) == [(1,)]
    assert memq.rows(cycles, query.format("running_sum")) == [(1,)]


def test_span_leaves_out_the_turns_of_other_threads(memq, rivals):
    [(entries, total, span)] = loops_of(memq, rivals, "entries, l.total_instructions, span_instructions")[
        "scan_shared"]
    assert entries == 2 and total > 10_000_000 and 0 < span < 3000


def test_spawned_child_leaves_no_profile(rivals):
    assert list(rivals.parent.glob(f"{rivals.name}*")) == [rivals]


def test_scripts(memq, cycles):
    rows = memq.records("script", cycles, "parallel_loops", "cores=2")
    row = next(row for row in rows if row["place"].startswith("by_columns"))
    assert (row["depth"], row["trips"], row["reuses"]) == (1, 200, None)
    assert row["speedup"] == pytest.approx(1 / (1 - row["share"] / 2), abs=0.01)
    row = next(row for row in rows if row["place"].startswith("lopsided"))
    assert (row["trips"], row["speedup"]) == (10, 1) and row["share"] > 0.05

    strided = {"place": "by_columns", "stride": 800, "outer_stride": 4, "interchange": "cures"}
    assert first_row(memq, cycles, "strides", [], strided) == strided

    loop = memq.value(cycles, "SELECT id FROM loops WHERE function = 'running_sum'")
    blocker = {"kind": "raw", "count": 199998, "min_distance": 1, "max_distance": 1}
    assert first_row(memq, cycles, "loop_blockers", [f"loop={loop}"], blocker) == blocker

    main = memq.value(cycles, "SELECT id FROM contexts WHERE function = 'main' AND kind = 'function'")
    rows = memq.records("script", cycles, "loop_tree", f"context={main}")
    tree = [row["context"].partition(" (")[0] for row in rows]
    assert tree[0] == "main" and "        loop in by_columns" in tree
    assert tree[tree.index("  running_sum") + 1] == "    loop in running_sum"


@pytest.mark.parametrize("name", ["loop_tree", "parallel_loops", "loop_blockers", "strides"])
def test_scripts_give_their_caveat(memq, cycles, name):
    assert "observations of one run" in memq("script", cycles, name).stderr


def verdicts_of(memq, target, columns="verdict"):
    return {name: tuple(row) for name, *row in memq.rows(target, f"""
        SELECT f.name, {columns} FROM loops l JOIN functions f ON f.id = l.function_id
        WHERE depth = 1 AND l.file LIKE '%/verdicts.c' AND f.name <> 'main' ORDER BY iterations""")}


@pytest.mark.parametrize("build", [("gcc", "-O0"), ("gcc", "-O1"), ("gcc", "-O2"), ("clang", "-O0")],
                         ids=" ".join)
def test_verdicts(memq, program, shared_profile, build):
    profile = shared_profile(program(VERDICTS, build[1], "-lm", compiler=build[0]), options=LOOPS)
    found = verdicts_of(memq, profile)
    assert len(found) > 40
    allowed = {"unsafe": ("serial", None)}
    assert {name: verdict for name, [verdict] in found.items()
            if verdict not in allowed.get(name.split("_")[0], name.split("_")[:1])} == {}


@pytest.mark.parametrize("build", [("gcc", "-O2"), ("gcc", "-O3"), ("clang", "-O1"), ("clang", "-O2")],
                         ids=" ".join)
def test_a_dependence_that_the_compiler_hides_is_never_parallel(memq, program, shared_profile, build):
    profile = shared_profile(program(REWRITTEN, build[1], compiler=build[0]), options=LOOPS)
    found = memq.rows(profile, """SELECT f.name, verdict FROM loops l JOIN functions f ON f.id = l.function_id
                                  WHERE l.file LIKE '%/rewritten_loops.c' AND f.name <> 'main'
                                    AND verdict IN ('parallel', 'private', 'reduction')""")
    assert set(found) == {("parallel_with_boundary", "parallel"), ("parallel_formula", "parallel"),
                          ("reduction_subtracts", "reduction")}


@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2"])
def test_clauses_name_the_variables(memq, program, shared_profile, level):
    profile = shared_profile(program(VERDICTS, level, "-lm", compiler="gcc"), options=LOOPS)
    clauses = {"reduction_product": "reduction(*:product)", "reduction_bits": "reduction(^:bits)",
               "reduction_greatest": "reduction(max:most)", "reduction_least": "reduction(min:least)",
               "reduction_histogram": "reduction(+:bins)", "reduction_in_callee": "reduction(+:total)",
               "private_scratch": "private(scratch)", "private_local_buffer": "private(row)",
               "parallel_calls": None}
    found = verdicts_of(memq, profile, "clause")
    assert {name: found[name][0] for name in clauses} == clauses
    printed = memq("script", profile, "parallel_loops", "limit=1000").stdout
    assert "reduction(max:most)" in printed and "serial_horner" not in printed
    horner = memq.value(profile, "SELECT id FROM loops WHERE function = 'serial_horner'")
    blocker = {"kind": "raw", "count": 63, "via": "memory" if level == "-O0" else "register",
               "variable": "value"}
    assert first_row(memq, profile, "loop_blockers", [f"loop={horner}"], blocker) == blocker


def test_merging_gives_the_worst_verdict(memq, program, shared_profile):
    binary = program(VERDICTS, "-O1", "-lm", compiler="gcc")
    one, two = shared_profile(binary, options=LOOPS), shared_profile(binary, "overlap", options=LOOPS)
    memq("merge", "-o", "merged", two, one)
    found = [verdicts_of(memq, profile) for profile in (one, two, "merged")]
    assert [each["parallel_pointers"][0] for each in found] == ["parallel", "serial", "serial"]
    assert [each["unsafe_single_trip"][0] for each in found] == [None, "parallel", "parallel"]


def test_report_and_stock_sqlite(memq, cycles, habits):
    assert "Costliest loops" in memq("report", cycles).stdout
    assert "Costliest loops" not in memq("report", habits).stdout
    for table in "loops", "dependences", "context_flows", "patterns":
        assert "--collect=loops" in memq("sql", habits, f"SELECT * FROM {table}", status=3).stderr
        with contextlib.closing(sqlite3.connect(cycles)) as database:
            assert database.execute(f"SELECT * FROM {table}").fetchall()


def test_forked_child_goes_on_in_its_loop(memq, program):
    parent = memq.profile(program(CYCLES, "-O2", *PLAIN, compiler="g++"), "fork", options=LOOPS)
    query = """SELECT iterations, count FROM loops l JOIN dependences d ON d.loop_id = l.id
               WHERE function = 'split' AND kind = 'raw' AND via = 'memory' AND sink_function = function"""
    assert memq.rows(parent, query) == [(5, 4)]
    assert memq.rows(f"{parent}.1", query) == [(10, 9)]


def test_open_loop_live_in_a_full_tree(memq, program):
    binary = program(CYCLES, "-O2", *PLAIN, compiler="g++")
    analysis = memq.start(binary, options=(*LOOPS, "--max-contexts=20"))
    for _ in range(3):
        analysis.tell("")
    assert loops_of(memq, analysis, "entries, iterations >= 3")["serve"] == [(1, 1)]
    assert memq.value(analysis, "SELECT count(*) FROM contexts WHERE parent_id AND total_instructions") <= 20
    assert memq.value(analysis, "SELECT sum(instructions) = (SELECT instructions FROM process) FROM contexts")
    assert memq.value(analysis, "SELECT count(*) FROM notices WHERE kind = 'contexts_capped'") == 1
