"""Every command on a native profile: nothing unmeasured is a zero, and resident memory is explained."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

NEED_VALGRIND = {"call_tree", "hot_calls", "hot_functions", "hot_lines", "offload", "who_touches", "unread",
                 "unwritten", "unwritten_tails"}


@pytest.fixture(scope="module")
def native(shared_profile, tmp_path_factory):
    binary = tmp_path_factory.mktemp("native") / "fragmentation"
    subprocess.run(["cc", "-g", ROOT / "tests/cases/native/fragmentation.c", "-o", binary], check=True)
    return shared_profile(binary, options=("--native",))


def test_no_table_has_a_count_of_accesses(memq, native):
    columns = memq.rows(native, """
        SELECT table_name, c.name FROM _columns c JOIN _tables t ON t.name = table_name
        WHERE unavailable IS NULL AND table_name NOT GLOB '_*'
          AND (c.name GLOB '*instructions' OR c.name GLOB '*stack_bytes' OR c.name GLOB 'container_*'
               OR c.name GLOB '*read_bytes' OR c.name GLOB '*written_bytes'
               OR c.name IN ('calls', 'reads', 'writes'))""")
    assert len(columns) > 40
    sql = " UNION ALL ".join(
        f"SELECT '{table}.{name}' FROM {table} WHERE {name} NOTNULL" for table, name in columns)
    assert memq.rows(native, f"SELECT DISTINCT * FROM ({sql})") == []


def test_scripts_answer_or_say_why_not(memq, native):
    for name in (file.stem for file in ROOT.glob("sql/scripts/*/*.sql")):
        done = memq("script", native, name, status=None)
        assert ("without --native" in done.stderr) == (name in NEED_VALGRIND), name
        assert (done.returncode != 0) == (name in NEED_VALGRIND), name


def test_the_report_and_a_script_lead_to_the_line(memq, native):
    report = memq("report", native).stdout
    assert re.search(r"pins free pages .* add_receipt", report) and "fragmentation" in report
    assert not re.search("instructions|Hot |never written", report)
    first = memq.records("script", native, "resident")[0]
    assert (first["kind"], first["place"].split()[0]) == ("heap_free", "add_receipt")


@pytest.mark.parametrize("sql, needs", [
    ("SELECT id FROM sites WHERE unwritten_bytes > 0", "without --native"),
    ("SELECT 1 FROM process WHERE instructions > 5", "without --native"),
    ("SELECT id FROM threads WHERE peak_stack_bytes > 5", "without --native"),
    ("SELECT line FROM lines", "without --native"),
    ("SELECT kind FROM findings WHERE kind = 'unread'", "--native"),
    ("SELECT kind FROM findings WHERE kind = 'leak' OR bytes > 1e9", "--native"),
    ("SELECT kind FROM findings WHERE kind <> 'leak' AND bytes > 1e9", "--native"),
    ("SELECT kind FROM findings f WHERE f.kind IN ('leak', 'zeros')", "without --native"),
    ("SELECT id FROM sites WHERE kind = 'pool'", "without --native"),
    ("SELECT id FROM threads WHERE stack_id", "without --native"),
    ("SELECT site_id FROM duplicates WHERE zero_bytes", "without --native"),
    ("SELECT name FROM functions WHERE name = 'strlen'", "--native"),
])
def test_no_rule_passes_for_want_of_a_figure(memq, native, sql, needs):
    Path("rules.sql").write_text(f"-- rule: mine\n{sql};\n")
    done = memq("check", native, "rules.sql", status=3)
    assert needs in done.stdout + done.stderr


@pytest.mark.parametrize("query, needs", [
    ("findings WHERE kind = 'fragmentation'", "with --native"),
    ("findings WHERE kind = :kind", "with --native"),
    ("findings WHERE kind IN ('leak', 'fragmentation')", "with --native"),
    ("findings WHERE [kind] LIKE 'frag%'", "with --native"),
    ("findings WHERE kind GLOB '*field*'", "--collect=variables"),
    ("findings WHERE 'false_sharing' = kind", "--collect=flow"),
    ("padded WHERE bytes", "--collect=variables"),
    ("findings WHERE kind <> 'fragmentation' AND kind != 'padding' AND kind NOT IN ('a', 'padding')", None),
    ("findings WHERE kind NOT GLOB '*field*' AND function LIKE '%read%'", None),
])
def test_no_rule_passes_for_want_of_a_kind_of_finding(memq, habits, query, needs):
    Path("rules.sql").write_text(
        "-- param kind=fragmentation: Which.\n"
        "CREATE TEMP VIEW padded AS SELECT * FROM findings WHERE kind = 'padding';\n"
        f"-- rule: mine\nSELECT 1 FROM {query} AND bytes > 1e12;\n")
    done = memq("check", habits, "rules.sql", status=3 if needs else 0)
    assert (needs or "") in done.stdout + done.stderr


def test_a_native_run_is_judged_by_the_findings_that_it_has(memq, native):
    for kind, status in ("fragmentation", 1), ("leak", 0):
        Path("rules.sql").write_text(f"-- rule: mine\nSELECT line FROM findings f WHERE f.kind = '{kind}';\n")
        memq("check", native, "rules.sql", status=status)


def test_a_sample_serves_only_for_the_sums_of_a_process(memq):
    profile = memq.profile("ls", options=("--native", "--sample=1000000"))
    memq("check", profile, "peak_budget", "max_bytes=100000000")
    for sql in "sites WHERE function = 'xmalloc'", "leaks", "sizes", "threads WHERE allocs":
        Path("rules.sql").write_text(f"-- rule: mine\nSELECT 1 FROM {sql};\n")
        done = memq("check", profile, "rules.sql", status=3)
        assert "--sample misses" in done.stdout + done.stderr


def test_a_budget_for_resident_memory_needs_a_native_run(memq, native, habits):
    Path("rules.sql").write_text("-- rule: rss\nSELECT 1 FROM process WHERE peak_resident_bytes > 1e9;\n")
    memq("check", native, "rules.sql", "no_leaks")
    done = memq("check", habits, "rules.sql", status=3)
    assert "with --native" in done.stdout + done.stderr


def test_exports_have_real_time_and_no_accesses(memq, native):
    def export(name, *options, status=0):
        return memq("export", native, f"--format={name}", *options, status=status)

    assert "time_unit: ms" in export("massif").stdout
    dhat = json.loads(export("dhat").stdout)
    assert (dhat["tu"], dhat["bkacc"], "rb" in dhat["pps"][0]) == ("ns", False, False)
    counters = {event["name"] for event in json.loads(export("perfetto").stdout)["traceEvents"]}
    assert "resident" in counters and "stack" not in counters
    for refused in ["callgrind"], ["dot"], ["folded", "--metric=instructions"], ["folded", "--metric=reads"]:
        assert "without --native" in export(*refused, status=3).stderr


def test_merging_keeps_to_one_unit_of_time(memq, native, habits):
    memq("merge", "-o", "both", native, native)
    assert memq.rows("both", "SELECT time_unit, instructions, allocs FROM process") == [
        ("nanoseconds", None, 2 * memq.value(native, "SELECT allocs FROM process"))]
    assert "add_receipt" in memq("report", "both").stdout
    for pair in (native, habits), (habits, "both"):
        assert "different units" in memq("merge", "-o", "mixed", *pair, status=3).stderr
    assert "add_receipt" in memq("diff", habits, native).stdout


def test_a_period_is_in_nanoseconds(memq, program):
    memq.profile(program("period.c", "-O0"), options=("--native",))
    memq("save", "--since=before", "after", "period")
    assert memq.rows("period", "SELECT allocs, instructions FROM process") == [(20, None)]
    assert "nanoseconds since" in memq("report", "period").stdout


def test_mappings_have_resident_bytes_under_valgrind_too(memq):
    subprocess.check_call(["cc", "-g", ROOT / "tests/cases/native/resident_mappings.c", "-o", "app"])
    profile = memq.profile("./app")
    sql = "SELECT resident_bytes FROM {} WHERE function = 'map' ORDER BY 1"
    for table in "sites", "objects":
        assert memq.rows(profile, sql.format(table)) == [(0,), (1 << 20,), (8 << 20,)]
    assert memq.rows(profile, "SELECT resident_bytes, peak_resident_bytes FROM process") == [(None, None)]
