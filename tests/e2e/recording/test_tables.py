"""What holds between the tables of any run, live and saved, and for the stock sqlite3."""

import contextlib
import sqlite3
import subprocess

import pytest

HEAP_SITES = "FROM sites WHERE kind = 'heap'"
COUNTS = "sum(reads), sum(writes), sum(read_bytes), sum(written_bytes)"
STATES = "sum(unwritten_bytes), sum(untouched_bytes), sum(unread_bytes)"
PUBLIC_COLUMNS = """FROM _columns c JOIN _tables t ON t.name = table_name
                    WHERE unavailable IS NULL AND t.name NOT GLOB '_*'"""

# The queries of one group give the same rows.
AGREEING = [
    [f"SELECT {COUNTS} FROM {table}" for table in ("process", "threads", "functions", "lines", "accesses")],
    [f"SELECT sum(instructions) FROM {table}"
     for table in ("process", "threads", "functions", "lines", "basic_blocks")]
    + ["SELECT max(at) FROM timeline"],
    [f"SELECT sum(allocs), sum(allocated_bytes) {source}"
     for source in ("FROM process", "FROM threads", "FROM thread_allocators", HEAP_SITES,
                    "FROM heap_tree WHERE depth = 0")],
    [f"SELECT sum(allocs), sum(frees) {source}" for source in ("FROM process", "FROM timeline", HEAP_SITES)],
    ["SELECT live_objects, live_bytes FROM process",
     f"SELECT sum(live_objects), sum(live_bytes) {HEAP_SITES}",
     "SELECT count(*), sum(size) FROM objects WHERE kind = 'heap' AND freed_at IS NULL",
     f"SELECT count(*), sum(size) FROM leaks WHERE site_id IN (SELECT id {HEAP_SITES})",
     "SELECT live_objects, live_bytes FROM timeline ORDER BY at DESC LIMIT 1"],
    ["SELECT sum(live_bytes) FROM sites WHERE kind <> 'mmap'",
     "SELECT sum(size) FROM leaks WHERE kind IS NOT NULL"],
    ["SELECT sum(retained_bytes) FROM leaks WHERE kind = 'definite'",
     "SELECT sum(size) FROM leaks WHERE kind IN ('definite', 'indirect')"],
    ["SELECT peak_bytes FROM process", f"SELECT sum(bytes_at_peak) {HEAP_SITES}",
     "SELECT max(max_live_bytes) FROM timeline"],
    ["SELECT mapped_bytes FROM process",
     "SELECT sum(size) FROM objects WHERE kind = 'mmap' AND freed_at IS NULL"],
    ["SELECT id, allocs, min_size, max_size FROM sites ORDER BY 1",
     "SELECT site_id, sum(allocs), min(min_size), max(max_size) FROM sizes GROUP BY 1",
     "SELECT site_id, count(*), min(size), max(size) FROM objects WHERE site_id GROUP BY 1"],
    [f"SELECT id, {COUNTS}, min_lifetime, max_lifetime, round(mean_lifetime, 3) FROM sites GROUP BY 1",
     f"""SELECT site_id, {COUNTS}, min(freed_at - allocated_at), max(freed_at - allocated_at),
         round(avg(freed_at - allocated_at), 3) FROM objects WHERE site_id GROUP BY 1"""],
    ["SELECT kind, sum(reads), sum(writes) FROM objects GROUP BY 1 HAVING sum(reads + writes)",
     "SELECT object_kind, sum(reads), sum(writes) FROM accesses WHERE object_kind <> 'other' GROUP BY 1"],
    ["SELECT id, reads, writes FROM sites WHERE reads + writes ORDER BY 1",
     "SELECT site_id, sum(reads), sum(writes) FROM accesses WHERE site_id GROUP BY 1"],
    [f"SELECT {STATES} FROM sites",
     f"SELECT {STATES} FROM objects WHERE id NOT IN (SELECT previous_id FROM objects WHERE previous_id)"],
    ["""SELECT id, size, untouched_bytes, unread_bytes FROM objects
        WHERE id IN (SELECT object_id FROM shadow) ORDER BY 1""",
     """SELECT object_id, sum(size), sum(size * NOT (written OR read)), sum(size * (written AND NOT read))
        FROM shadow GROUP BY 1"""],
    ["SELECT total(reallocs), total(realloc_copied_bytes) FROM sites",
     "SELECT total(count), total(count * min(old_size, new_size)) FROM realloc_sizes",
     """SELECT total(1), total(min(a.size, b.size)) FROM objects a JOIN objects b ON b.id = a.previous_id
        WHERE a.kind <> 'mmap'"""],
    ["SELECT count(*) FROM call_edges",
     "SELECT count(*) FROM (SELECT DISTINCT caller_id, callee_id FROM call_edges)"],
]

# These find no row.
VIOLATIONS = [
    "SELECT * FROM functions WHERE name IS NULL OR name LIKE '%@%' OR total_instructions < instructions",
    "SELECT * FROM functions f WHERE calls < (SELECT sum(calls) FROM call_edges WHERE callee_id = f.id)",
    """SELECT * FROM call_edges e JOIN functions f ON f.id = callee_id
       WHERE e.total_instructions > f.total_instructions""",
    "SELECT * FROM lines WHERE function IS NULL OR line = 0 OR file = ''",
    "SELECT 1 FROM lines GROUP BY function_id, function, file, line HAVING count(*) > 1",
    """SELECT 1 FROM accesses GROUP BY function_id, function, file, line, object_kind, site_id
       HAVING count(*) > 1""",
    "SELECT * FROM accesses WHERE (site_id IS NULL) <> (object_kind IN ('stack', 'global', 'other'))",
    "SELECT * FROM basic_blocks WHERE instructions < executions",
    "SELECT * FROM objects WHERE (unwritten_bytes IS NULL) <> (kind NOT IN ('heap', 'pool')) OR name = ''",
    "SELECT * FROM objects WHERE thread_id NOT IN (SELECT id FROM threads) OR freed_at < allocated_at",
    "SELECT * FROM sites WHERE function IS NULL OR instr(stack, function) = 0 OR bytes_at_peak > peak_bytes",
    "SELECT * FROM sites WHERE stack LIKE '%< main %<%' OR stack LIKE '%__libc_start%'",
    "SELECT * FROM sites WHERE stack_id NOT IN (SELECT stack_id FROM frames WHERE depth = 0)",
    "SELECT * FROM leaks WHERE (root IS NULL) <> (kind IN ('definite', 'indirect')) OR retained_bytes < size",
    """SELECT * FROM shadow a JOIN shadow b ON b.object_id = a.object_id
       WHERE b.byte_offset = a.byte_offset + a.size AND a.written = b.written AND a.read = b.read""",
    """SELECT 1 FROM timeline t JOIN site_timeline s USING (at)
       GROUP BY at HAVING sum(s.live_bytes) <> t.live_bytes""",
    """SELECT 1 FROM timeline_peaks t LEFT JOIN site_timeline_peaks s USING (at)
       GROUP BY at HAVING total(s.live_bytes) <> t.live_bytes""",
]


def assert_consistent(rows):
    for first, *others in AGREEING:
        expected = rows(first)
        assert expected, first
        for sql in others:
            assert rows(sql) == expected, f"{sql}\ndiffers from\n{first}"
    for sql in VIOLATIONS:
        assert rows(sql) == [], sql


def open_profile(path):
    return contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True))


@pytest.mark.parametrize("source", ["habits.c", "heap/shapes.c", "heap/pools.c"])
def test_saved_tables_agree(shared_profile, program, source):
    with open_profile(shared_profile(program(source))) as db:
        assert_consistent(lambda sql: db.execute(sql).fetchall())


def test_live_tables_agree_and_a_save_equals_them(memq, program):
    live = memq.start(program("heap/shapes.c"), options=["--save=pointers,shadow", "--pause-at=exit"])
    assert live.read_line() == "ready"
    live.process.stdin.close()
    memq.wait_for_pause(live)
    assert_consistent(lambda sql: memq.rows(live, sql))
    memq("save", live, "saved")
    for table, columns in memq.rows(live, f"""SELECT table_name, group_concat(c.name) {PUBLIC_COLUMNS}
                                              AND c.name <> 'seconds' GROUP BY 1"""):
        sql = f"SELECT {columns} FROM {table} ORDER BY {columns}"
        assert memq.rows(live, sql) == memq.rows("saved", sql), table
    for table, column in memq.rows("saved", """SELECT table_name, c.name FROM _columns c
                                               JOIN sqlite_schema s ON s.name = table_name
                                               WHERE s.type = 'table' AND position = 0"""):
        sql = f"SELECT rowid, {column} FROM {table} ORDER BY 1"
        assert memq.rows(live, sql) == memq.rows("saved", sql), table


def test_stock_sqlite3_reads_everything_as_declared(habits):
    with open_profile(habits) as db:
        columns = db.execute(f"SELECT table_name, c.name, lower(type) {PUBLIC_COLUMNS}").fetchall()
    checks = "".join(f"SELECT '{table}.{name}' FROM {table} WHERE typeof({name}) NOT IN ('null', '{type}');"
                     for table, name, type in columns)
    shown = subprocess.check_output(["sqlite3", "-bail", "-readonly", habits],
                                    input="PRAGMA integrity_check;" + checks, text=True)
    assert shown == "ok\n"
