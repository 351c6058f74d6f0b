"""A packed profile gives the answers that plain tables would, also without memq."""

import contextlib
import os
import signal
import sqlite3
from pathlib import Path

import pytest
from conftest import edited

PACKED = ("--save=packed",)
LIVE_BLOCKS = "../../bench/programs/live_blocks.c"


def query(profile, sql, *parameters):
    with contextlib.closing(sqlite3.connect(profile)) as db:
        return db.execute(sql, parameters).fetchall()


@pytest.fixture
def records(shared_profile, program):
    return shared_profile(program(LIVE_BLOCKS), "records", 20000, options=PACKED)


@pytest.fixture
def plain_records(shared_profile, program):
    return shared_profile(program(LIVE_BLOCKS), "records", 20000)


@pytest.mark.parametrize("options", [(), ("--collect=errors",), ("--native",)], ids=" ".join)
def test_it_has_the_rows_of_the_live_tables(memq, program, options):
    live = memq.start(program("heap/shapes.c"), options=[*PACKED, *options])
    assert live.read_line() == "ready"
    memq.wait_until(lambda: Path(f"/proc/{live}/syscall").read_text().startswith("0 "), "its read")
    memq("save", live, "saved")
    assert query("saved", "PRAGMA user_version") == [(2,)]
    assert query("saved", "PRAGMA integrity_check") == [("ok",)]
    for table in "objects", "leaks":
        every_row = f"SELECT * FROM {table} ORDER BY 1"
        assert query("saved", every_row) == memq.rows(live, every_row)
    assert len(query("saved", "SELECT DISTINCT kind FROM leaks")) == 4


def test_only_a_large_heap_is_packed_unasked(memq, program, plain_records):
    assert query(plain_records, "PRAGMA user_version") == [(1,)]
    large = memq.profile(program(LIVE_BLOCKS), "list", 1000000)
    assert large.stat().st_size < 30e6
    assert query(large, """
        SELECT count(*), sum(size), sum(retained_bytes), sum(held_by = object_id + 1), min(root) FROM leaks
        """) == [(1000000, 24000000, 12 * 1000000 * 1000001, 999999, "head")]


def test_a_child_that_inherited_a_large_heap_is_packed_and_merges(memq, program):
    memq("run", "-q", "-o", "p", program("obey.c"), input="keep 100000\nfork 5\n")
    assert [query(name, "PRAGMA user_version") for name in ("p", "p.1")] == [[(1,)], [(2,)]]
    kept = "SELECT count(*) FROM leaks WHERE function = 'keep'"
    memq("merge", "-o", "all", "p", "p.1")
    assert [query(name, kept) for name in ("p", "p.1", "all")] == [[(100010,)], [(100005,)], [(100015,)]]
    blocks = "SELECT size, kind, count(*), count(held_by), count(root) FROM leaks GROUP BY 1, 2 ORDER BY 1, 2"
    for name, options in ("plain", []), ("packed", PACKED):
        memq("run", "-q", *options, "-o", name, program("obey.c"), input="keep 50\nfork 5\n")
        memq("merge", "-o", f"all-{name}", name, f"{name}.1")
    assert query("all-packed", blocks) == query("all-plain", blocks)


def test_varied_blocks_keep_every_value(records, plain_records):
    # The two runs need not start main at the same time.
    objects = """
        SELECT id, address, size, site_id, allocated_at - start, freed_at - start, reads, writes,
               unwritten_bytes
        FROM objects, (SELECT min(allocated_at) AS start FROM objects WHERE kind = 'heap')
        WHERE kind = 'heap' ORDER BY 1"""
    for sql in objects, "SELECT * FROM leaks ORDER BY 1":
        rows = query(records, sql)
        assert len(rows) >= 20000 and rows == query(plain_records, sql)


@pytest.mark.parametrize("table, column", [("objects", "id"), ("objects", "address"), ("objects", "site_id"),
                                           ("leaks", "object_id"), ("leaks", "site_id")])
def test_lookups_need_no_scan(records, table, column):
    lookup = f"SELECT * FROM {table} WHERE {column} = ?"
    assert not [step for *_, step in query(records, f"EXPLAIN QUERY PLAN {lookup}", 1) if "SCAN" in step]
    rows = query(records, f"SELECT {column}, * FROM {table} WHERE {column} NOTNULL ORDER BY 2")
    for key in {row[0] for row in rows[::997]}:
        expected = [row[1:] for row in rows if row[0] == key]
        assert query(records, f"{lookup} ORDER BY 1", key) == expected
        assert len(query(records, lookup, str(key))) == len(expected)


@pytest.mark.parametrize("table, column", [("objects", "previous_id"), ("objects", "address"),
                                           ("leaks", "held_by")])
def test_joins_scan_only_their_outer_table(records, table, column):
    join = f"SELECT * FROM sites s CROSS JOIN {table} t ON t.{column} = s.allocs"
    plan = query(records, f"EXPLAIN QUERY PLAN {join}")
    assert len([step for _, parent, _, step in plan if not parent and step.startswith("SCAN")]) == 1


def test_after_a_kill_its_leaks_have_no_verdict(memq, program):
    live = memq.start(program("habits.c"), options=PACKED)
    assert live.read_line() == "ready"
    blocks = memq.value(live, "SELECT count(*) FROM leaks")
    os.kill(live.pid, signal.SIGKILL)
    live.finish()
    memq.wait_until(live.profile.exists, "the profile")
    assert query(live.profile, """
        SELECT count(*), count(kind), count(held_by), count(root), count(retained_bytes) FROM leaks
        """) == [(blocks, 0, 0, 0, 0)]


def test_it_merges_as_plain_tables_do_and_its_views_are_not_trusted(memq, records, plain_records):
    altered = edited(records, "altered", "DROP VIEW _leaks; CREATE VIEW _leaks AS SELECT 1")
    memq("merge", "-o", "mixed", altered, plain_records, records)
    memq("merge", "-o", "plain", plain_records, plain_records, plain_records)
    rows = query("mixed", "SELECT * FROM leaks ORDER BY 1")
    assert len(rows) == 60003 and rows == query("plain", "SELECT * FROM leaks ORDER BY 1")


def test_a_period_of_packed_snapshots(memq, program):
    live = memq.start(program("habits.c"), options=PACKED)
    assert live.read_line() == "ready"
    memq("save", live, "before")
    live.tell("")
    memq("save", live, "after")
    memq("export", "after", "--baseline=before", "--format=csv", "-o", "tables")
    last = query("before", "SELECT max(id) FROM objects")[0][0]
    expected = query("after", "SELECT object_id FROM leaks WHERE object_id > ? ORDER BY 1", last)
    exported = [(int(line.split(",")[0]),) for line in Path("tables/leaks.csv").read_text().splitlines()[1:]]
    assert len(expected) >= 100 and exported == expected
