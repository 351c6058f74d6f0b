"""The time between two snapshots or marks, as a profile of its own."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from conftest import PATIENCE, ROOT, memq_in


@pytest.fixture(scope="module")
def snapshots(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("period")
    with memq_in(folder) as memq:
        memq.profile(program("period.c", "-O0"), options=["--collect=all"])
        memq("save", "--since=before", "after", "period")
    return folder


@pytest.mark.parametrize("sql, expected", [
    ("SELECT allocs, frees, allocated_bytes, live_objects, live_bytes, peak_at FROM process",
     [(20, 11, 1205, 10, 160, None)]),
    ("SELECT function, allocs, frees, live_bytes, writes FROM sites WHERE allocs + frees ORDER BY id",
     [("work", 0, 1, 0, 0), ("work", 10, 0, 160, 20), ("work", 10, 10, 0, 0)]),
    ("SELECT kind, count(*) FROM leaks GROUP BY 1", [("reachable", 10)]),
    ("SELECT name, calls FROM functions WHERE name IN ('work', 'start_up') AND instructions", [("work", 1)]),
    ("SELECT name, writes FROM variables WHERE name IN ('total', 'only_before')", [("total", 15)]),
    ("SELECT type, field, reads, writes FROM fields WHERE writes AND type GLOB 'struct [es]*' ORDER BY 2",
     [("struct entry", "key", 0, 10), ("struct entry", "value", 20, 10)]),
    ("SELECT function, entries, iterations FROM loops WHERE entries", [("work", 1, 10)]),
    ("SELECT count(*) FROM objects WHERE kind = 'heap' AND allocated_at BETWEEN 1 AND 1000", [(20,)]),
])
def test_sums_are_those_of_the_period(memq, snapshots, sql, expected):
    assert memq.rows(snapshots / "period", sql) == expected


@pytest.mark.parametrize("figure, tables", [
    ("instructions", ["functions", "lines", "basic_blocks", "threads", "contexts"]),
    ("reads", ["functions", "lines", "accesses", "threads", "contexts"]),
    ("allocs", ["sites", "sizes", "timeline", "threads", "contexts"]),
    ("frees", ["sites", "lifetimes", "timeline"]),
])
def test_the_tables_add_up(memq, snapshots, figure, tables):
    sums = ", ".join(f"(SELECT sum({figure}) FROM {table})" for table in tables)
    [(whole, *parts)] = memq.rows(snapshots / "period", f"SELECT {figure}, {sums} FROM process")
    assert dict(zip(tables, parts)) == dict.fromkeys(tables, whole)


@pytest.mark.parametrize("name", ["callgrind", "csv", "dhat", "dot", "folded", "massif", "perfetto"])
def test_an_export_lacks_what_came_before(memq, snapshots, name):
    whole = memq("export", snapshots / "after", f"--format={name}").stdout
    part = memq("export", snapshots / "after", f"--format={name}", "--baseline", snapshots / "before").stdout
    earlier = {"callgrind": "frame_dummy", "dot": "ld-linux|_dl_"}.get(name, r"1048\d{3}")
    assert re.search(earlier, whole) and not re.search(earlier, part) and "work" in part


def test_a_report_has_the_period_and_the_changes(memq, snapshots):
    text = memq("report", snapshots / "after", "--baseline", snapshots / "before").stdout
    assert "Changes since the baseline" in text and "work (period.c" in text and "start_up (" not in text
    assert "start_up (" in memq("report", snapshots / "after").stdout


def test_a_query_with_a_baseline_still_sees_both_whole(memq, snapshots):
    sql = "SELECT n.allocs - o.allocs FROM process n, baseline.process o"
    assert memq.value(snapshots / "after", sql, "--baseline", snapshots / "before") == 20


def test_what_is_no_earlier_snapshot_is_refused(memq, snapshots):
    memq("merge", "-o", "merged", snapshots / "before")
    for start, end, message in [
        (snapshots / "after", snapshots / "before", "the later of the two"),
        (memq.profile("true"), snapshots / "after", "different runs"),
        (snapshots / "before", snapshots / "period", "a period already"),
        ("merged", snapshots / "after", "merged"),
        ("absent", snapshots / "after", "absent"),
    ]:
        assert message in memq("export", end, "--format=folded", "--baseline", start, status=3).stderr


def test_the_shell_covers_the_time_between_marks(memq):
    subprocess.run(["cc", "-g", ROOT / "examples/request/search.c", "-o", "search"], check=True)
    server = memq.start("./search", "100", options=["-q", "--collect=loops"])
    command = ["memq", "shell", "--list", str(server)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as shell:
        def ask(*lines):
            print(*lines, "SELECT 'over';", sep="\n", file=shell.stdin, flush=True)
            return "".join(iter(shell.stdout.readline, "over\n"))

        finds = "SELECT calls, reads > 0, (SELECT total(entries) FROM loops WHERE function = name)" \
                " FROM functions WHERE name = 'find';"
        server.tell("1")
        ask(".mark first")
        server.tell("20")
        ask(".collect off", ".mark second")
        server.tell("300")
        assert ask(".between first second", finds) == "20|1|20.0\n"
        assert ask(".between", finds) == "300|0|0.0\n"
        ask(".collect on", ".mark third")
        server.tell("4")
        assert ask(".between third", finds) == "4|1|4.0\n"
        assert ask(".between off", finds) == "325|1|25.0\n"
        assert "build_index" in ask(".report")
        ask(".mark")
        server.tell("5")
        server.finish()
        assert "build_index (" not in ask(".report", ".export dhat request.json").split("Leaks")[1]
        assert sum(point["tb"] for point in json.loads(Path("request.json").read_text())["pps"]) == 20
        shell.communicate(timeout=PATIENCE)
    assert shell.returncode == 0
