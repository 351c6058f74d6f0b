"""--collect=flow."""

import contextlib
import sqlite3
import subprocess

import pytest
from conftest import first_row

EDGE = "producer = 'produce' AND consumer = 'consume'"
HEAP_EDGE = f"SELECT bytes, addresses, fresh_bytes FROM flows WHERE {EDGE} AND object_kind = 'heap'"
ADVICE = "SELECT function, site_id IS NULL, count FROM findings WHERE kind = 'false_sharing' ORDER BY 1"


@pytest.fixture
def relay(shared_profile, program):
    return shared_profile(program("analyses/relay.c", "-pthread"), options=("--collect=flow",))


def test_every_byte_read_is_in_one_flow_in_stock_sqlite(relay):
    with contextlib.closing(sqlite3.connect(relay)) as db:
        def rows(sql):
            return db.execute(sql).fetchall()

        assert (rows("SELECT object_kind, site_id, sum(bytes) FROM flows GROUP BY 1, 2")
                == rows("""SELECT object_kind, site_id, sum(read_bytes) AS bytes FROM accesses
                           GROUP BY 1, 2 HAVING bytes"""))
        assert (rows("SELECT consumer_thread_id, sum(bytes) FROM thread_flows GROUP BY 1")
                == rows("SELECT id, read_bytes FROM threads ORDER BY 1"))
        assert (rows("SELECT sum(in_bytes + own_bytes + initial_bytes), sum(in_bytes) FROM function_flows")
                == rows("SELECT (SELECT read_bytes FROM process), sum(out_bytes) FROM function_flows"))
        assert not rows("""SELECT * FROM flows WHERE consumer IS NULL OR max(addresses, fresh_bytes) > bytes
                           OR (producer IS NULL) <> (producer_function_id IS NULL)""")


def test_globals_are_told_apart(memq, relay):
    sql = f"SELECT variable, bytes, addresses FROM variable_flows WHERE {EDGE} ORDER BY 1"
    assert memq.rows(relay, sql) == [("first", 40, 40), ("second", 24, 24)]


def test_producers_survive_mremap_and_a_partial_munmap_but_not_mmap(memq, relay):
    sql = """SELECT producer, sum(bytes) FROM flows WHERE consumer = 'consume' AND object_kind = 'mmap'
             GROUP BY 1"""
    assert memq.rows(relay, sql) == [(None, 8192), ("produce", 8192)]


def test_false_sharing_is_found_although_main_sets_up_and_sums(memq, relay, habits):
    lines = """SELECT name, threads, writes, false_sharing, contended FROM shared_cache_lines
               WHERE name IN ('tallies', 'total') ORDER BY 1"""
    assert memq.rows(relay, lines) == [("tallies", 3, 2002, 0, 1), ("total", 2, 2000, 0, 0)]
    assert memq.rows(relay, ADVICE) == [("between_threads", 0, 2000), ("work", 1, 2000)]
    assert "a cache line in tallies" in memq("report", relay).stdout
    assert memq.rows(habits, ADVICE) == []


def test_live_beside_the_other_analyses_and_after_a_kill(memq, program):
    analysis = memq.start(program("analyses/relay.c", "-pthread"), options=["--collect=all"])
    assert analysis.read_line() == "ready"
    assert memq.rows(analysis, HEAP_EDGE) == [(200000, 100000, 100000)]
    subprocess.run(["kill", "-KILL", str(analysis.pid)], check=True)
    analysis.finish()
    assert memq.rows(analysis.profile, HEAP_EDGE) == [(200000, 100000, 100000)]
    assert len(memq.rows(analysis.profile, ADVICE)) == 2


@pytest.mark.parametrize("name, parameters, expected", [
    ("flows", [], {"producer": "produce", "consumer": "consume", "kind": "heap", "fresh_bytes": 100000}),
    ("flows", ["with_stack=1"], {"kind": "stack", "bytes": 200000, "addresses": 1000}),
    ("flows", ["function=work", "with_own=1"], {"producer": "work", "consumer": "work"}),
    ("flow_totals", [], {"function": "consume", "in_bytes": 208256, "initial_bytes": 8192}),
    ("flow_totals", ["with_stack=1"], {"function": "consume", "out_bytes": 0}),
    ("sharing", [], {"memory": "tallies", "lines": 1, "contended": 1}),
])
def test_scripts(memq, relay, name, parameters, expected):
    assert first_row(memq, relay, name, parameters, expected) == expected


def test_report_has_flows_only_when_they_were_collected(memq, relay, habits):
    assert "through_heap:" in memq("report", relay).stdout.partition("Data that passes")[2]
    assert "Data that passes" not in memq("report", habits).stdout
    for table in "flows", "variable_flows", "function_flows", "thread_flows", "shared_cache_lines":
        assert "--collect=flow" in memq("sql", habits, f"SELECT * FROM {table}", status=3).stderr
