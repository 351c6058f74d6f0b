"""`memq merge` counts once what a parent did before a fork, and the blocks that its children inherit."""

import subprocess
from collections import Counter
from pathlib import Path

import pytest
from conftest import PATIENCE, edited
from test_merge import LOOP, PLACE, SUMS, query, sums

ROUNDS = 1 + 2 + 4 + 8 + 16 + 32
BLOCKS = "SELECT size, kind FROM leaks WHERE size BETWEEN 101 AND 106 ORDER BY size"
LIVE = [(101, "reachable"), (103, "definite"), (104, "reachable"), (105, "definite"), (106, "reachable")]
WORK = "SELECT sum(allocs), sum(frees) FROM sites WHERE function = 'work'"

# Other ways to count the instructions, reads and allocations of `process`.
ALIKE = {
    "instructions": ["functions", "lines", "basic_blocks", "threads", "contexts", "process_functions",
                     "process_lines"],
    "reads": ["functions", "lines", "accesses", "threads"],
    "allocs": ["threads", "thread_allocators", "process_timeline", "sites WHERE kind = 'heap'",
               "process_sites WHERE kind = 'heap'",
               "sizes WHERE site_id IN (SELECT id FROM sites WHERE kind = 'heap')"],
    "live_bytes": ["sites WHERE kind = 'heap'", "(SELECT size AS live_bytes FROM leaks)"],
}


def record(folder, *command, options=()):
    """The profiles, in the order in which their processes began."""
    subprocess.run(["memq", "run", "-q", *options, "-o", folder / "%p", "--", *command], check=True,
                   capture_output=True, timeout=PATIENCE)
    return sorted(folder.iterdir(), key=lambda path: query(path, "SELECT inherited_allocs FROM process"))


@pytest.fixture(scope="session")
def family(program, tmp_path_factory):
    """Parent, first child, grandchild, second child."""
    return record(tmp_path_factory.mktemp("family"), program("comparing/family.c"), options=["--collect=all"])


def value(profile, sql):
    [(only,)] = query(profile, sql)
    return only


def notices(profile):
    rows = query(profile, "SELECT kind FROM notices WHERE process_id IS NULL AND kind <> 'merged'")
    return {kind for (kind,) in rows}


def assert_consistent(profile):
    for figure, tables in ALIKE.items():
        total = value(profile, f"SELECT {figure} FROM process")
        for table in tables:
            assert value(profile, f"SELECT sum({figure}) FROM {table}") == total, (figure, table)


def test_every_table_counts_the_work_once(memq, family):
    assert memq("merge", "-o", "all", *reversed(family)).stderr == ""
    assert_consistent("all")
    own = "SELECT instructions - inherited_instructions FROM process"
    assert value("all", own) == value("all", "SELECT instructions FROM process") == \
        sum(value(run, own) for run in family)
    assert query("all", WORK) == [(2 * ROUNDS, 2 * ROUNDS)]
    for expected, sql in [
        (0, "SELECT count(*) FROM notices WHERE kind IN ('forked', 'children_untraced')"),
        (3, "SELECT children FROM process"),
        (6, "SELECT calls FROM functions WHERE name = 'work'"),
        (3, "SELECT calls FROM call_edges WHERE caller = 'main' AND callee = 'work'"),
        (ROUNDS, "SELECT sum(writes) FROM fields WHERE type = 'struct ticket' AND field = 'number'"),
        (ROUNDS, "SELECT sum(writes) FROM field_accesses WHERE type = 'struct ticket' AND field = 'number'"),
        (ROUNDS, "SELECT iterations FROM loops WHERE function = 'work'"),
        (ROUNDS, "SELECT sum(count) FROM patterns WHERE function = 'work' AND line = 34"),
        (6, "SELECT executions FROM basic_blocks JOIN functions USING (address) WHERE name = 'work'"),
        (2000, "SELECT writes FROM variables WHERE name = 'counters'"),
        (1, "SELECT count(DISTINCT process_id) FROM cache_line_users WHERE name = 'counters'"),
        (1, "SELECT sum(count) FROM errors WHERE kind = 'invalid_write'"),
        (4, "SELECT group_concat(process_id) + 0 FROM process_errors WHERE kind = 'invalid_write'"),
        (4, "SELECT process_id FROM errors WHERE kind = 'invalid_write'"),
        (1, "SELECT count(*) FROM phases WHERE name = 'start'"),
        (1, "SELECT count(*) FROM shared_cache_lines WHERE name = 'counters'"),
        (1 << 20, "SELECT live_bytes FROM sites WHERE function = 'prepare' AND kind = 'mmap'"),
    ]:
        assert value("all", sql) == expected, sql
    for sql in ["SELECT mapped_bytes FROM process",
                "SELECT sum(unwritten_bytes) FROM sites WHERE function = 'prepare'",
                "SELECT sum(bytes) FROM flows WHERE consumer = 'count'",
                "SELECT sum(count) FROM dependences JOIN loops ON id = loop_id WHERE function = 'count'",
                "SELECT sum(branches) FROM line_misses WHERE function = 'count'"]:
        assert value("all", sql) == value(family[0], sql) > 0, sql
    assert sum(row["share"] for row in memq.records("script", "all", "processes")) == pytest.approx(1, 1e-4)
    lifetimes = "SELECT min(mean_lifetime BETWEEN min_lifetime AND max_lifetime) FROM sites WHERE frees"
    assert value("all", lifetimes) == 1


def test_a_block_is_live_once_and_lost_if_any_process_lost_it(memq, family):
    memq("merge", "-o", "all", *family)
    assert query("all", BLOCKS) == LIVE
    assert query("all", "SELECT size, process_id FROM leaks WHERE size IN (103, 105, 106) ORDER BY 1") == \
        [(103, 4), (105, 1), (106, 2)]
    assert value("all", "SELECT l.size FROM errors JOIN leaks l USING (object_id)") == 105


def test_blocks_are_the_same_whether_parents_come_first_or_last(memq, family):
    memq("merge", "-o", "first", *family)
    memq("merge", "-o", "last", *reversed(family))
    assert_consistent("first")
    for sql in ["SELECT l.size, l.kind, h.size FROM leaks l LEFT JOIN leaks h ON h.object_id = l.held_by",
                "SELECT fingerprint, live_objects, live_bytes FROM sites"]:
        assert Counter(query("first", sql)) == Counter(query("last", sql)), sql


def test_a_suppressed_leak_is_lost_too(memq, family):
    runs = [edited(run, f"run{i}", "UPDATE _leaks SET kind = 'suppressed' WHERE kind = 'definite'")
            for i, run in enumerate(family)]
    for order in runs, reversed(runs):
        memq("merge", "-o", "all", *order)
        assert query("all", BLOCKS) == [(size, kind.replace("definite", "suppressed")) for size, kind in LIVE]
        assert_consistent("all")


@pytest.mark.parametrize("tables", ["x'00'", "substr(tables, 1, 1000)", "zeroblob(100)", "'some text'"])
def test_damaged_tables_of_the_parent_are_an_error(memq, family, tables):
    child = edited(family[1], "child", f"UPDATE _ancestry SET tables = {tables} WHERE tables NOTNULL")
    done = subprocess.run(["memq", "merge", "-o", "all", family[0], child], capture_output=True, text=True)
    assert done.returncode and "parent's tables is damaged" in done.stderr
    assert not Path("all").exists()


def test_a_column_that_older_profiles_lack_is_null(memq, family):
    """In their copy of the parent's tables too."""
    drop = "ALTER TABLE process DROP dropped_objects"
    [(packed,)] = query(family[1], "SELECT tables FROM _ancestry WHERE tables NOTNULL")
    subprocess.run(["zstd", "-d", "-o", "forked"], input=packed, check=True)
    tables = subprocess.check_output(["zstd", "-c", edited("forked", "old", drop)])
    child = edited(family[1], "child", f"""{drop}; DELETE FROM _columns WHERE name = 'dropped_objects';
                   UPDATE _ancestry SET tables = x'{tables.hex()}' WHERE tables NOTNULL""")
    memq("merge", "-o", "mixed", family[0], child)
    memq("merge", "-o", "new", *family[:2])
    assert query("mixed", WORK) == query("new", WORK)
    assert [value(name, "SELECT dropped_objects FROM process") for name in ("mixed", "new")] == [None, 0]


def test_without_the_parent_its_work_up_to_the_last_fork_counts_once(memq, family):
    assert "not merged: 2" in memq("merge", "-o", "children", *family[1:]).stderr
    assert notices("children") == {"parent_missing"}
    assert_consistent("children")
    assert value("children", "SELECT sum(allocs) FROM sites WHERE function = 'work'") == 2 * (ROUNDS - 32)
    assert query("children", BLOCKS) == sorted([*LIVE, (102, "reachable")])
    memq("merge", "-o", "alone", family[2])
    for table, key, figures in SUMS:
        assert sums(["alone"], table, key, figures) == sums([family[2]], table, key, figures), table


def test_merging_in_stages_gives_the_same(memq, family):
    memq("merge", "-o", "all", *family)
    memq("merge", "-o", "cousins", family[2], family[3])
    memq("merge", "-o", "children", family[1], "cousins")
    memq("merge", "-o", "staged", "children", family[0])
    assert notices("staged") == set()
    assert query("staged", BLOCKS) == LIVE
    for table, key, figures in SUMS:
        if table == "patterns":  # What was inherited is shared out among the patterns of a line.
            key = f"{LOOP}, {PLACE}"
        assert sums(["staged"], table, key, figures) == sums(["all"], table, key, figures), table


def test_a_parent_that_ends_in_exec(memq, program):
    Path("runs").mkdir()
    runs = record(Path("runs"), program("comparing/family.c"), "/bin/true", options=["--trace-children=yes"])
    assert len(runs) == 5
    assert memq("merge", "-o", "all", *runs).stderr == ""
    assert_consistent("all")
    assert query("all", WORK) == [(2 * ROUNDS, 2 * ROUNDS)]
    assert query("all", BLOCKS) == [(101, None), (103, "definite"), (104, None), *LIVE[3:]]


def test_profiles_without_ancestry_are_exact_where_they_can_be(memq, family):
    old = [edited(run, f"old{i}", "DROP TABLE _ancestry") for i, run in enumerate(family)]
    assert "once more for each" in memq("merge", "-o", "old", *old).stderr
    assert notices("old") == {"inherited_work"}
    memq("merge", "-o", "new", *family)
    memq("merge", "-o", "again", "old")
    totals = "SELECT instructions, allocs, allocated_bytes, inherited_allocs FROM process"
    assert query("old", totals) == query("new", totals) == query("again", totals)
    assert query("old", BLOCKS) == query("again", BLOCKS) == LIVE


def test_subshells_of_bash(memq):
    Path("runs").mkdir()
    runs = record(Path("runs"), "bash", "-c", "a=$(echo $(echo 1)); (:) | (read -r b; :)")
    assert len(runs) >= 5
    assert memq("merge", "-o", "all", *runs).stderr == ""
    assert_consistent("all")
