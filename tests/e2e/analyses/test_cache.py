"""--collect=cache."""

import collections
import contextlib
import sqlite3
import subprocess
from pathlib import Path

import pytest
from conftest import first_row, run_peer

USUAL = ("--I1=32768,8,64", "--D1=32768,8,64", "--LL=262144,16,64")
# The distance between sets is above, at or below the line size; ways need not be a power of two.
GEOMETRIES = [USUAL, ("--I1=16384,4,32", "--D1=24576,12,32", "--LL=393216,3,128"),
              ("--I1=8192,1,64", "--D1=8192,1,64", "--LL=131072,2,64")]
EVENTS = {"d1_read_misses": ["D1mr"], "d1_write_misses": ["D1mw"], "ll_data_misses": ["DLmr", "DLmw"],
          "i1_misses": ["I1mr"], "branches": ["Bc", "Bi"], "mispredicts": ["Bcm", "Bim"]}
# A function, and the figures that are large in it.
COMPARED = {"transpose": ["d1_read_misses", "d1_write_misses", "ll_data_misses", "branches"],
            "scatter": ["d1_read_misses", "ll_data_misses"], "straddle": ["d1_read_misses", "ll_data_misses"],
            "toss": ["branches", "mispredicts"], "alternate": ["branches", "mispredicts"],
            "sprawl": ["i1_misses"]}


@pytest.fixture
def misses(shared_profile, program):
    return shared_profile(program("analyses/misses.c"), options=("--collect=cache", *USUAL))


def cachegrind(binary, geometry):
    """Its events by function, and under None in all."""
    run_peer("cachegrind", [binary], "--cache-sim=yes", "--branch-sim=yes", "--cachegrind-out-file=out",
             *geometry)
    found = collections.defaultdict(collections.Counter)
    for line in Path("out").read_text().splitlines():
        if line.startswith("events:"):
            events = line.split()[1:]
        elif line.startswith("fn="):
            function = line[3:]
        elif line[:1].isdigit():
            for key in function, None:
                found[key].update(dict(zip(events, map(int, line.split()[1:]))))
    return found


@pytest.mark.parametrize("geometry", GEOMETRIES, ids=lambda geometry: geometry[1])
def test_within_two_percent_of_cachegrind(memq, program, shared_profile, geometry):
    binary = program("analyses/misses.c")
    profile = shared_profile(binary, options=("--collect=cache", *geometry))
    rows = memq.records("sql", profile, "SELECT * FROM function_misses")
    ours = {row["function"]: row for row in rows}
    ours[None] = {column: sum(row[column] for row in rows) for column in EVENTS}
    theirs = cachegrind(binary, geometry)
    whole = {None: ["d1_read_misses", "d1_write_misses", "ll_data_misses"]}
    for function, columns in (COMPARED | whole).items():
        for column in columns:
            expected = sum(theirs[function][event] for event in EVENTS[column])
            assert expected >= 1000
            assert ours[function][column] == pytest.approx(expected, rel=0.02), (function, column)


def test_views_add_up_in_stock_sqlite(misses):
    with contextlib.closing(sqlite3.connect(misses)) as db:
        totals = {db.execute(sql).fetchone() for sql in [
            "SELECT sum(d1_read_misses + d1_write_misses), sum(ll_data_misses) FROM line_misses",
            "SELECT sum(d1_read_misses + d1_write_misses), sum(ll_data_misses) FROM function_misses",
            "SELECT sum(d1_read_misses + d1_write_misses), sum(ll_misses) FROM access_misses",
            "SELECT sum(d1_misses), sum(ll_misses) FROM site_misses"]}
    [(d1, ll)] = totals
    assert d1 > ll > 100000


def test_live_and_after_a_kill(memq, program):
    analysis = memq.start(program("analyses/misses.c"), "more", options=["--collect=cache", *USUAL])
    assert analysis.read_line() == "ready"
    # The first sweep is not counted, and leaves the cache warm for the second.
    sweep = "SELECT d1_read_misses, branches FROM function_misses WHERE function = 'sweep'"
    assert memq.rows(analysis, sweep) == [(0, 64)]
    subprocess.run(["kill", "-KILL", str(analysis.pid)], check=True)
    analysis.finish()
    assert memq.rows(analysis.profile, sweep) == [(0, 64)]


def test_geometry_is_the_machines_unless_given(memq):
    profile = memq.profile("true", options=["--collect=cache", "--LL=65536,2,128"])
    i1, d1, ll = memq.rows(profile, "SELECT name, size, associativity, line_size, source FROM caches")
    assert ll == ("LL", 65536, 2, 128, "option")
    for cache, index in (d1, 0), (i1, 1):
        size = Path(f"/sys/devices/system/cpu/cpu0/cache/index{index}/size")
        expected = (size.read_text(), "machine") if size.exists() else ("32K\n", "default")
        assert (f"{cache[1] >> 10}K\n", cache[4]) == expected


def test_a_bad_geometry_stops_the_run(memq):
    done = memq("run", "--collect=cache", "--D1=49152,8,64", "--", "echo", "ran", status=None)
    assert done.returncode and not done.stdout
    assert "--D1=49152,8,64" in done.stderr and "number of sets" in done.stderr


@pytest.mark.parametrize("name, expected", [
    ("misses_by_line", {"place": "transpose"}),
    ("misses_by_site", {"site": None, "kind": "global"}),
    ("mispredicts", {"place": "toss", "branches": 100000}),
])
def test_scripts(memq, misses, name, expected):
    assert first_row(memq, misses, name, [], expected) == expected


def test_report_has_misses_only_when_they_were_collected(memq, misses, habits):
    assert "transpose (misses.c:" in memq("report", misses).stdout.partition("Lines that miss")[2]
    assert "Lines that miss" not in memq("report", habits).stdout
    Path("mine.sql").write_text("SELECT * FROM caches")
    assert "--collect=cache" in memq("report", habits, "--section=mine.sql", status=3).stderr
    assert "--collect=cache" in memq("script", habits, "misses_by_site", status=3).stderr
