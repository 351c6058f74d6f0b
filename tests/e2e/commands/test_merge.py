"""`memq merge`: totals against sums over the inputs, every command on the result, and bad input."""

import contextlib
import os
import random
import re
import resource
import shutil
import sqlite3
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from conftest import PATIENCE, ROOT, edited, walk_through

COUNTS = "reads, writes, read_bytes, written_bytes"
PLACE = "function, file, line"
LOOP = "(SELECT function || address FROM loops WHERE id = loop_id)"


def site(column="site_id"):
    return f"(SELECT stack FROM sites WHERE id = {column})"


def function(column="function_id"):
    return f"(SELECT module || name FROM functions WHERE id = {column})"


# A table, what tells its rows apart whatever their ids, and the figures that add up.
SUMS = [
    ("process", "0", f"instructions, {COUNTS}, allocs, frees, allocated_bytes, live_objects, live_bytes"),
    ("sites", f"fingerprint, {PLACE}, stack, type",
     f"allocs, frees, allocated_bytes, live_bytes, {COUNTS}, unwritten_bytes, unread_bytes, temporary_allocs,"
     " reallocs, round(mean_lifetime * frees)"),
    ("sizes", f"{site()}, min_size, max_size", "allocs"),
    ("realloc_sizes", f"{site()}, old_size, new_size", "count"),
    ("lifetimes", f"{site()}, min_size, min_lifetime", "frees"),
    ("accesses", f"{function()}, {PLACE}, object_kind, {site()}", COUNTS),
    ("leaks l", f"{site()}, kind, root, (SELECT size FROM leaks WHERE object_id = l.held_by)",
     "1, size, retained_bytes"),
    ("heap_tree", "path", "allocs, live_bytes"),
    ("functions", "module, name, file, line", f"calls, instructions, total_instructions, {COUNTS}"),
    ("call_edges", "caller, callee", "calls, total_instructions"),
    ("lines", f"{function()}, {PLACE}", f"instructions, {COUNTS}"),
    ("basic_blocks", f"{function()}, {PLACE}", "executions, instructions"),
    ("_intensity", function(), "memory_instructions, nonlocal_instructions, stack_bytes"),
    ("threads", "(SELECT function FROM frames WHERE stack_id = peak_stack_id)", "1, instructions"),
    ("thread_allocators", "(SELECT instructions FROM threads WHERE id = thread_id), allocator", "allocs"),
    ("phases", "name", "1, allocs"),
    ("variable_accesses", f"variable, {PLACE}", COUNTS),
    ("fields", "type, field, byte_offset", COUNTS),
    ("field_accesses", f"type, field, {site()}, {PLACE}", COUNTS),
    ("line_misses", f"{function()}, {PLACE}", "i1_misses, d1_read_misses, ll_misses, mispredicts"),
    ("site_misses", f"{site()}, object_kind", "d1_misses, ll_misses"),
    ("errors", f"kind, {PLACE}, {site()}", "count"),
    ("flows", f"producer, consumer, {site()}", "bytes, addresses, fresh_bytes"),
    ("thread_flows", "(SELECT instructions FROM threads WHERE id = producer_thread_id)", "bytes"),
    ("shared_cache_lines", "name", "1, writes"),
    ("cache_line_users", f"name, {PLACE}, {site()}", "1, writes"),
    ("loops l", f"{PLACE}, (SELECT address FROM loops WHERE id = l.parent_id)", "entries, iterations"),
    ("dependences", f"{LOOP}, kind, source_line, sink_line", "count"),
    ("patterns", f"{LOOP}, {PLACE}, pattern, stride", "count"),
    ("contexts c", f"{LOOP}, {function()}, (SELECT function FROM contexts WHERE id = c.parent_id)",
     "entries"),
    ("context_flows", "(SELECT function FROM contexts WHERE id = producer_context_id)", "bytes"),
]

# The scripts that need one process's timeline or objects.
NEED_ONE_RUN = {"growth", "largest_objects", "object_at", "peak", "timeline", "undefined",
                "unwritten_tails"}


def query(profile, sql, *parameters):
    """Through stock SQLite."""
    with contextlib.closing(sqlite3.connect(profile, isolation_level=None)) as db:
        return db.execute(sql, parameters).fetchall()


def sums(profiles, table, key, figures):
    totals = defaultdict(lambda: defaultdict(int))
    for profile in profiles:
        for name, *values in query(profile, f"SELECT json_array({key}), {figures} FROM {table}"):
            for position, value in enumerate(values):
                if value is not None:
                    totals[name][position] += value
    return totals


def column_names(profile, table):
    return [name for (name,) in query(profile, "SELECT name FROM pragma_table_info(?)", table)]


def public_tables(profile):
    names = query(profile, "SELECT name FROM _tables WHERE unavailable IS NULL AND name NOT GLOB '_*'")
    return [name for (name,) in names]


@pytest.fixture(scope="session")
def runs(shared_profile, program):
    """Three runs with every analysis. The last is of another build."""
    plans = [("lrsot", ()), ("osl", ()), ("trl", ("-Wl,--build-id=md5",))]
    return [shared_profile(program("comparing/tenant.c", *flags), steps, options=("--collect=all",))
            for steps, flags in plans]


@pytest.fixture(scope="session")
def merged(runs, tmp_path_factory):
    path = tmp_path_factory.mktemp("merged") / "merged"
    subprocess.run(["memq", "merge", "-o", path, *runs], check=True, timeout=PATIENCE)
    return path


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(2, 9))])
def test_totals_are_the_sums_over_any_inputs_in_any_grouping(memq, runs, seed):
    chance = random.Random(seed)
    inputs = chance.sample(runs, 3) + chance.choices(runs, k=seed)
    cut = chance.randrange(1, len(inputs) - 1)
    memq("merge", "-o", "inner", *inputs[cut:])
    memq("merge", "-o", "total", *chance.sample([*inputs[:cut], "inner"], cut + 1))
    for table, key, figures in SUMS:
        expected = sums(inputs, table, key, figures)
        assert expected, f"no row of {table} is tested"
        assert sums(["total"], table, key, figures) == expected, table
    assert query("total", "SELECT count(*) FROM sites WHERE function = 'lengthen'") == [(1,)]


def test_merging_merged_profiles_equals_merging_at_once(memq, runs, merged):
    memq("merge", "-o", "first", *runs[:2])
    memq("merge", "-o", "both", "first", runs[2])
    for table in "_tables", "_columns", *public_tables(merged):
        rows = [sorted(map(repr, query(profile, f"SELECT * FROM {table}"))) for profile in ("both", merged)]
        assert rows[0] == rows[1], table


def test_each_process_keeps_its_part(runs, merged):
    for process, run in enumerate(runs, 1):
        assert query(merged, "SELECT * FROM processes WHERE id = ?", process) == \
            [(process, *query(run, "SELECT * FROM processes")[0][1:-1], str(run))]
        for table in "sites", "functions", "call_edges", "lines", "errors", "timeline", "threads", "phases":
            part = table if table in ("threads", "phases") else f"process_{table}"
            shared = set(column_names(merged, part)) & set(column_names(run, table))
            columns = ", ".join(name for name in shared if not re.search(r"(^|_)id$", name))
            kept = query(merged, f"SELECT {columns} FROM {part} WHERE process_id = ?", process)
            own = query(run, f"SELECT {columns} FROM {table}")
            assert sorted(kept, key=repr) == sorted(own, key=repr), table
    threads = query(merged, "SELECT id, process_id, local_id FROM threads")
    assert threads == [(1, 1, 1), (2, 1, 2), (3, 2, 1), (4, 3, 1), (5, 3, 2)]
    leaks = query(merged, "SELECT process_id, size FROM leaks WHERE kind = 'definite'")
    assert leaks == [(1, 1003), (2, 1000)]


def test_peaks_do_not_add_up(memq, runs, merged):
    peaks = [memq.value(run, "SELECT peak_bytes FROM process") for run in runs]
    totals = "SELECT pid, command, state, peak_bytes, peak_at, max_peak_bytes, sum_peak_bytes FROM process"
    assert query(merged, totals) == [(None, None, "exited", None, None, max(peaks), sum(peaks))]
    sites = """SELECT peak_bytes, bytes_at_peak, recycling, max_peak_bytes, sum_peak_bytes, min_size, max_size
               FROM sites WHERE function = 'recycle'"""
    assert query(merged, sites) == [(None, None, None, 10001, 20002, 10001, 10001)]
    assert query(merged, "SELECT min_size, max_size FROM sites WHERE function = 'lose_and_overrun'") == \
        [(1000, 1003)]
    findings = dict(query(merged, "SELECT kind, message FROM findings"))
    assert findings["recycled"].startswith("4,000,400 bytes are allocated, but at most 20,002 are live")
    assert findings["leak"].startswith("2 blocks are definitely lost, 2,003 bytes")
    assert "struct link takes 24 bytes, in 2,502 allocated at once" in findings["padding"]


def test_the_result_is_a_documented_profile(memq, runs, merged):
    for pragma in "application_id", "user_version", "integrity_check":
        assert query(merged, f"PRAGMA {pragma}") == query(runs[0], f"PRAGMA {pragma}")
    lost = set(public_tables(runs[0])) - set(public_tables(merged))
    assert lost == {"objects", "shadow", "timeline", "site_timeline", "timeline_peaks", "site_timeline_peaks"}
    for table in lost:
        assert "merged" in memq("sql", merged, f"SELECT * FROM {table}", status=3).stderr
    for table in public_tables(merged):
        documented = "SELECT name FROM _columns WHERE table_name = ? AND doc <> '' AND type <> ''"
        assert {name for (name,) in query(merged, documented, table)} | {"_id"} == \
            {*column_names(merged, table), "_id"}
    assert query(merged, "SELECT name FROM _tables WHERE doc IS NULL AND name NOT GLOB '_*'") == []
    assert re.search(r"bytes_at_peak .* NULL here", memq("shell", merged, input=".schema sites").stdout)
    assert query(merged, "SELECT kind FROM notices WHERE process_id IS NULL") == [("merged",)]


def test_every_script_answers_or_says_why_not(memq, runs, merged):
    first_rows = {}
    for name in re.findall(r"^\w+", memq("script", "--list").stdout, re.M):
        if name in NEED_ONE_RUN:
            assert "merged" in memq("script", merged, name, status=3).stderr
        elif name == "resident":
            assert "--native" in memq("script", merged, name, status=3).stderr
        elif rows := memq.records("script", merged, name):
            first_rows[name] = rows[0]
        else:
            assert memq.records("script", runs[0], name) == [], name
    assert first_rows["processes"]["process"] == 1
    assert first_rows["top_allocators"]["allocated_bytes"] == 4000400
    assert first_rows["live"]["live_objects"] == 2500 + 2502 + 2502
    assert first_rows["leaks"]["bytes"] == 2003
    assert first_rows["holders"]["root"] == "chain"
    assert first_rows["who_touches"]["place"].startswith("lengthen")


def test_other_commands_read_it(memq, runs, merged):
    report = memq("report", merged).stdout
    assert "adds up 3 processes" in report and "The heap at its peak" not in report
    changes = {row["place"].split()[0]: row["allocs_change"] for row in memq.records("diff", runs[0], merged)}
    assert changes["lengthen"] == 2 * 2502
    callers = "SELECT function FROM sites WHERE max_size = 10001"
    assert memq.value(merged, callers, "--alloc-fn=recycle") == "main"


def test_an_analysis_must_be_in_every_profile(memq, runs, habits):
    for order in (runs[0], habits), (habits, runs[0]):
        memq("merge", "-o", "mixed", *order)
        assert query("mixed", "SELECT max(enabled) FROM analyses") == [(0,)]
        assert "--collect=errors, in every profile" in memq("script", "mixed", "error", status=3).stderr
        kinds = {kind for (kind,) in query("mixed", "SELECT kind FROM findings")}
        assert "leak" in kinds and not kinds & {"padding", "unread_field", "false_sharing"}
    memq("merge", "-o", "again", "mixed", runs[1])
    stderr = memq("sql", "again", "SELECT * FROM process_errors", status=3).stderr
    assert stderr.count("in every profile") == 1


def test_sites_match_when_a_rebuild_has_moved_their_lines(memq, habits):
    moved = edited(habits, "moved", """
        UPDATE _places SET line = line + 7; UPDATE modules SET build_id = 'new';
        UPDATE _ancestry SET run_id = 0""")
    assert memq("merge", "-o", "both", habits, moved).stderr == ""
    sites = "SELECT fingerprint, line, allocs * ? FROM sites ORDER BY id"
    assert query("both", sites, 1) == query(habits, sites, 2)


def test_sites_of_one_build_that_share_a_fingerprint_are_not_confused(memq, runs):
    alike = [edited(runs[i], f"alike{i}", "UPDATE _sites SET fingerprint = kind") for i in (1, 0)]
    memq("merge", "-o", "both", *alike)
    sites = "sites", PLACE, "allocs, allocated_bytes"
    assert sums(["both"], *sites) == sums(alike, *sites)


def test_live_targets_lists_and_odd_names(memq, live_habits, habits):
    odd = shutil.copy(habits, "file:a?mode=rw#%41 'b'")
    Path("list").write_bytes(f"\ufeff{odd}\r\n\r\n".encode())
    done = memq("merge", "-o", "file:out?", "--from=list", "--from=-", live_habits, input=str(habits))
    assert "count such a run more than once" in done.stderr
    assert memq.rows("file:out?", "SELECT profile, state FROM processes") == \
        [(str(live_habits), "running"), (odd, "exited"), (str(habits), "exited")]
    assert list(Path().glob("*.part*")) == []


def test_views_and_triggers_of_an_input_never_run(memq, habits):
    changed = edited(habits, "changed", """
        DROP VIEW sites; CREATE VIEW sites AS SELECT 1 AS allocs;
        CREATE TABLE mine(a);
        CREATE TRIGGER t AFTER INSERT ON process BEGIN SELECT raise(ABORT, 'ran'); END""")
    memq("merge", "-o", "out", changed)
    assert query("out", "SELECT sum(allocs) FROM sites") == query(habits, "SELECT sum(allocs) FROM sites")
    assert query("out", "SELECT name FROM sqlite_schema WHERE name IN ('mine', 't')") == []


@pytest.mark.parametrize("damage, message", [
    ("PRAGMA user_version = 1000", "newer format"),
    ("PRAGMA application_id = 1", "not a memq profile"),
    ("ALTER TABLE _sites ADD novelty", "no rule for its column _sites.novelty"),
    ("CREATE TABLE news(a); INSERT INTO _tables(name) VALUES ('news')", "no rule for its column news.a"),
    ("ALTER TABLE sizes DROP allocs", "lacks the column sizes.allocs"),
    ("ALTER TABLE sizes RENAME TO z; CREATE VIEW sizes AS SELECT * FROM z", "lacks the column sizes."),
    ("ALTER TABLE _tables RENAME TO z; CREATE VIEW _tables AS SELECT * FROM z", "prohibited"),
    ("UPDATE _stacks SET frame_ids = '['", "malformed JSON"),
])
def test_a_bad_profile_is_named_and_leaves_the_old_output(memq, habits, damage, message):
    shutil.copy(habits, "out")
    stderr = memq("merge", "-o", "out", habits, edited(habits, "bad", damage), status=3).stderr
    assert "bad" in stderr and message in stderr
    assert [file.read_bytes() for file in Path().glob("out*")] == [habits.read_bytes()]


def test_wrong_use(memq, habits):
    assert "-o FILE" in memq("merge", habits, status=2).stderr
    assert "name the profiles" in memq("merge", "-o", "out", status=2).stderr
    assert "names no profile" in memq("merge", "-o", "out", "--from=-", status=3).stderr
    assert "cannot read none" in memq("merge", "-o", "out", "--from=none", status=3).stderr
    assert "not a regular file" in memq("merge", "-o", ".", habits, status=3).stderr
    shutil.copy(habits, "mine")
    assert "and the output" in memq("merge", "-o", "mine", "--from=-", input="./mine", status=3).stderr

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000))

    assert "File too large" in memq("merge", "-o", "out", habits, preexec_fn=limit_files, status=3).stderr
    assert list(Path().glob("out*")) == []


def test_an_interrupted_merge_leaves_nothing(memq, habits):
    with subprocess.Popen(["memq", "merge", "-o", "out", habits, "--from=-"], stdin=subprocess.PIPE) as merge:
        memq.wait_until(lambda: any(file.stat().st_size for file in Path().glob("out*")), "some output")
        merge.terminate()
        merge.wait(PATIENCE)
    assert list(Path().glob("out*")) == []


@pytest.mark.soak
def test_mpi_example_finds_the_buffers_that_only_the_root_needs(memq):
    _, (processes, [waste], ranks) = walk_through("mpi")
    assert sorted(row[1] for row in processes) == [f"rank.{rank}" for rank in range(4)]
    assert (waste[1], *waste[-3:]) == ("gather", "12000000", "75.0%", "4")
    assert [row[1:] for row in ranks] == [["4000000", "0"]] + 3 * [["4000000", "4000000"]]


@pytest.mark.soak
@pytest.mark.parametrize("language, command", [("python", "/usr/bin/python3"), ("sh", "bash")])
def test_other_tools_read_the_same_files_as_the_manual_shows(memq, runs, merged, language, command):
    if language == "sh" and not shutil.which("duckdb"):
        pytest.skip("duckdb is not on PATH; conda-forge has it as duckdb-cli")
    for rank, run in enumerate(runs):
        shutil.copy(run, f"rank.{rank}")
    page = (ROOT / "docs/reference/merging.md").read_text()
    [code] = re.findall(rf"^```{language}\n(.*?)^```", page.partition("\n## Spark")[0], re.M | re.S)
    text = subprocess.check_output([command, "-c", code], text=True, timeout=PATIENCE)
    for name in "recycle", "lengthen":
        figures = "SELECT function, line, allocated_bytes, max_peak_bytes FROM sites WHERE function = ?"
        assert re.search(r"\W+".join(map(str, query(merged, figures, name)[0])), text)


@pytest.mark.soak
def test_spark_reads_ten_thousand_profiles_as_the_manual_shows(memq, runs):
    if not shutil.which("spark-submit"):
        pytest.skip("spark-submit is not on PATH; conda-forge has it as pyspark")
    ranks = 10000
    folder = Path("a job #1")
    folder.mkdir()
    for rank in range(1, ranks):
        (folder / f"rank.{rank}").symlink_to(runs[rank % len(runs)])
    odd = edited(runs[0], folder / "rank.0", "UPDATE _sites SET peak_bytes = peak_bytes + (1 << 40)")
    page = (ROOT / "docs/reference/merging.md").read_text()
    Path("sites.py").write_text(re.search(r"^## Spark.*?^```python\n(.*?)^```", page, re.M | re.S)[1])
    command = ["spark-submit", "--master=local[1]", "--conf=spark.ui.enabled=false", "sites.py", folder]
    text = subprocess.check_output(command, text=True, timeout=10 * PATIENCE,
                                   env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"})
    for name in "recycle", "lengthen":
        figures = "SELECT line, sum(allocated_bytes), max(peak_bytes) FROM sites WHERE function = ?"
        [(line, _, peak)] = query(odd, figures, name)
        each = [query(run, figures, name)[0][1] or 0 for run in runs]
        total = sum(each[rank % len(runs)] for rank in range(ranks))
        assert re.search(rf"{name}\W+{line}\W+{total}\W+{peak}\W.*\|rank\.0 ", text), text
