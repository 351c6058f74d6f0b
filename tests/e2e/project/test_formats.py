"""What a release saved opens whole in every later one, and its names stay. The samples never change."""

import contextlib
import csv
import lzma
import re
import shlex
import sqlite3
import subprocess
from pathlib import Path

import pytest
from conftest import PATIENCE, ROOT

TESTS = ROOT / "tests"
FORMATS = TESTS / "formats"
each_release = pytest.mark.parametrize("folder", [FORMATS / "1"], ids=lambda path: path.name)
each_sample = pytest.mark.parametrize(
    "folder, name", [pytest.param(path.parent, path.stem, id=f"{path.parent.name}-{path.stem}")
                     for path in sorted(FORMATS.glob("*/*.xz"))])


def unpack(folder, name):
    Path(name).write_bytes(lzma.decompress((folder / f"{name}.xz").read_bytes()))
    return name


def test_no_released_name_is_gone(memq):
    names = subprocess.check_output([TESTS / "interface/list"], text=True, timeout=PATIENCE).splitlines()
    released = (TESTS / "interface/released.txt").read_text().splitlines()
    assert len(released) > 900
    assert sorted(set(released) - set(names)) == []


@pytest.mark.parametrize("number, name", [("1", "analyses"), ("2", "packed")])
def test_queries_keep_their_answers(memq, number, name):
    folder = FORMATS / number
    sample = unpack(folder, name)
    cases = re.findall(r"^(SELECT [^;]*;)\n((?:-- .*\n)+)", (folder / "queries.sql").read_text(), re.M)
    assert len(cases) > 5
    for query, answer in cases:
        assert memq("sql", "--list", sample, query).stdout == re.sub(r"(?m)^-- ", "", answer), query


@each_release
def test_commands_keep_their_answers(memq, folder):
    for sample in folder.glob("*.xz"):
        unpack(folder, sample.stem)
    cases = re.findall(r"^\$ (.*)\n((?:.+\n)*)", (folder / "commands.txt").read_text(), re.M)
    assert len(cases) > 10
    for command, lines in cases:
        done = memq(*shlex.split(command), status=None)
        assert done.returncode in (0, 1), done
        assert set(lines.splitlines()) <= set(done.stdout.splitlines()), done


@each_sample
def test_memq_hides_no_table_column_or_row_of_the_file(memq, folder, name):
    memq("export", unpack(folder, name), "--format=csv", "-o", "tables")
    with contextlib.closing(sqlite3.connect(name)) as db:
        tables = db.execute("SELECT name FROM _tables WHERE name NOT GLOB '_*' AND unavailable IS NULL")
        stored = {table: db.execute(f"SELECT * FROM {table}") for [table] in tables.fetchall()}
        assert len(stored) > 20
        for table, rows in stored.items():
            header, *exported = csv.reader(Path(f"tables/{table}.csv").read_text().splitlines(keepends=True))
            assert {column for column, *_ in rows.description} <= set(header), table
            assert len(exported) == len(rows.fetchall()), table


@each_sample
def test_every_command_takes_it(memq, folder, name, habits):
    sample = unpack(folder, name)
    reasons = {reason for [reason] in memq.rows(sample, "SELECT unavailable FROM _tables")} - {None}
    reasons.add("older memq, which had no table `resident`")  # Only the script of that name needs it.

    def answers(*command):
        """Or else says that the sample lacks a table, for the reason that the sample gives."""
        done = memq(*command, status=None)
        assert done.returncode in (0, 1) or any(reason in done.stderr for reason in reasons), done

    for script in re.findall(r"^\w+", memq("script", "--list").stdout, re.M):
        answers("script", sample, script)
    for rule in re.findall(r"^\w+", memq("check", "--list").stdout, re.M):
        budget = ["max_bytes=1"] * (rule == "peak_budget")
        answers("check", sample, rule, *budget, f"--baseline={habits}")
    for form in "text", "markdown", "json", "html":
        memq("report", sample, f"--format={form}", "-o", form)
    for form in "callgrind", "csv", "dhat", "dot", "folded", "massif", "perfetto", "pprof":
        answers("export", sample, f"--format={form}", "-o", form)
    for graph in "flow", "loops":
        answers("export", sample, "--format=dot", f"--graph={graph}")
    assert "since the baseline" in memq("report", habits, f"--baseline={sample}", "--alloc-fn=l*").stdout
    assert "oversize" in memq("diff", sample, habits, "--alloc-fn=l*").stdout
    todays = memq.profile("ls", options=["--native"]) if name == "native" else habits
    memq("merge", "-o", "both", sample, todays)
    allocs = [memq.value(profile, "SELECT allocs FROM process") for profile in (sample, todays, "both")]
    assert allocs[0] + allocs[1] == allocs[2]


@each_release
def test_its_sites_match_those_of_a_run_today(memq, folder, program):
    sites = """SELECT max_size, kind, fingerprint FROM sites
               WHERE max_size BETWEEN 1001 AND 1007 OR function = 'shop::carve' ORDER BY max_size"""
    old = memq.rows(unpack(folder, "default"), sites)
    # Like calls on one line share one, as unrolling copies a call.
    assert len(old) == 8 and len({fingerprint for *_, fingerprint in old}) == 7
    assert memq.rows(memq.profile(program("comparing/landmarks.cpp")), sites) == old


@each_release
def test_a_newer_baseline_does_not_lend_it_tables(memq, folder, habits):
    sample = unpack(folder, "default")
    newer = "SELECT name FROM baseline._tables EXCEPT SELECT name FROM main._tables"
    names = memq("sql", "--list", f"--baseline={habits}", sample, newer).stdout.split()[1:]
    assert names
    for name in names:
        assert name in memq("sql", f"--baseline={habits}", sample, f"SELECT 1 FROM {name}", status=3).stderr


@each_release
def test_a_table_that_came_later_says_so(memq, folder, habits):
    sample = unpack(folder, "default")
    for side, table, arguments in [("profile", "duplicates", [sample]),
                                   ("profile", "duplicates", [sample, f"--baseline={habits}"]),
                                   ("baseline", "baseline.duplicates", [habits, f"--baseline={sample}"])]:
        done = memq("sql", *arguments, f"SELECT * FROM {table}", status=3)
        assert f"the {side} is from an older memq, which had no table `duplicates`" in done.stderr
    Path("rules.sql").write_text("-- rule: copies\nSELECT * FROM duplicates")
    assert "1 skipped" in memq("check", sample, "rules.sql", "--allow=unavailable").stdout
