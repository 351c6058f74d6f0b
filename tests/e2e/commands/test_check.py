"""`memq check`: violations fail, and so does whatever could hide one."""

import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

PASSING = "-- rule: fine\nSELECT 1 WHERE 0;\n"


def check(memq, target, text, *arguments, status):
    Path("r.sql").write_bytes(text if isinstance(text, bytes) else text.encode())
    return memq("check", target, "r.sql", "--junit=out.xml", *arguments, status=status)


def junit():
    """Each case's name, and its element or "pass"."""
    suite = ElementTree.parse("out.xml").find("testsuite")
    cases = [(case.get("name"), case[0].tag if len(case) else "pass") for case in suite]
    tags = [tag for _, tag in cases]
    assert [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")] == [
        len(tags), *map(tags.count, ("failure", "error", "skipped"))]
    return cases


def kinds(done):
    return set(re.findall(r"--allow=(\w+)", done.stderr))


def test_violations_are_capped_and_counted(memq, habits):
    rules = PASSING + "-- rule: many\nSELECT size FROM leaks WHERE size = :size -- of the payloads"
    text = check(memq, habits, rules, "size=1000", "--limit=3", status=1).stdout
    assert "ok    fine\nFAIL  r.sql:3: rule many: 300 violations\n" in text
    assert text.count("│ 1000 │") == 3
    assert text.endswith("and 297 more\n1 passed, 1 failed, 0 in error, 0 skipped\n")
    assert junit() == [("fine", "pass"), ("many", "failure")]
    assert "300 violations" in check(memq, habits, rules + "\n;", "size=1000", status=1).stdout
    check(memq, habits, rules, "size=1001", status=0)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_headers_are_found_only_in_line_comments(memq, habits, ending):
    lines = ["\ufeff-- Rules for a test.", "-- param n=2: For the whole file.", "CREATE TEMP TABLE t(a);",
             "INSERT INTO t VALUES (1), (2);", "/*", "-- rule: hidden", "*/", "--rule:  one ",
             "SELECT '", "-- rule: quoted", "' FROM t WHERE a > :n", "-- rule: two", "-- param n=1: Its own.",
             "WITH u(a) AS (SELECT * FROM t) SELECT * FROM u WHERE a > :n"]
    assert "r.sql:12: rule two: 1 violation" in check(memq, habits, ending.join(lines), status=1).stdout
    assert junit() == [("one", "pass"), ("two", "failure")]


def test_setup_lasts_for_its_file(memq, habits):
    Path("other.sql").write_text("-- rule: real\nSELECT * FROM leaks WHERE size = 7777")
    check(memq, habits, "CREATE TEMP TABLE leaks(size);\n" + PASSING, "other.sql", status=1)


@pytest.mark.parametrize("text, message, kind", [
    ("", "r.sql:1: there is no line", "no_rules"),
    ("/*\n" + PASSING + "*/", "r.sql:1: there is no line", "no_rules"),
    ("SELECT 1;\n" + PASSING, "r.sql:1: only CREATE and INSERT", "bad_rule"),
    ("CREATE TEMP VIEW;\n" + PASSING, "r.sql:2: rule fine: not run", "bad_rule"),
    ("-- rule: a\n-- Nothing.\n" + PASSING, "r.sql:1: rule a: it has no query", "bad_rule"),
    ("-- rule:\nSELECT 1 WHERE 0", "needs a name", "bad_rule"),
    (PASSING + "-- Rule: a\n", "r.sql:3: rule fine: a header must be spelt", "bad_rule"),
    (PASSING + "-- rule a\n", "a header must be spelt", "bad_rule"),
    (PASSING + "-- rlue: a\nSELECT 1", "r.sql:4: rule fine: a second statement", "bad_rule"),
    (PASSING + PASSING, "r.sql:3: rule fine: r.sql:1 has this name too", "bad_rule"),
    (PASSING + "/*\n-- rule: a\nSELECT 1", "r.sql:3: rule fine: this comment is never closed", "bad_rule"),
    ("-- rule: a\nSELECT 1\nFORM sites x", "r.sql:3: rule a: near", "bad_rule"),
    ('-- rule: a\nSELECT 1 FROM sites WHERE "live_byte" < 0', "did you mean live_bytes?", "bad_rule"),
    ("-- rule: a\nSELECT 1 WHERE ?", "a parameter needs a name", "bad_rule"),
    ("-- rule: a\nCOMMIT", "rule a: this is no query", "bad_rule"),
    ("CREATE TEMP TABLE t(a);\n-- rule: a\nWITH u AS (SELECT 1) DELETE FROM t", "no query", "bad_rule"),
    ("-- rule: a\nSELECT * FROM errors", "--collect=errors", "unavailable"),
    ("-- rule: a\nSELECT * FROM baseline.notices", "r.sql:2: rule a: it needs --baseline", "no_baseline"),
    ("-- rule: a\nSELECT * FROM site_matches", "it needs --baseline", "no_baseline"),
    ('-- rule: a\nSELECT * FROM "BASELINE" . [sites]', "it needs --baseline", "no_baseline"),
    ("-- rule: a\nSELECT * FROM my_site_matches", "my_site_matches", "bad_rule"),
    ("-- rule: a\nSELECT baseline.size FROM sites", "baseline.size", "bad_rule"),
])
def test_faulty_rules_are_errors_unless_allowed(memq, habits, text, message, kind):
    done = check(memq, habits, text, status=3)
    assert message in done.stderr and kinds(done) == {kind}
    assert "error" in dict(junit()).values()
    check(memq, habits, text, f"--allow={kind}", status=0)
    assert "skipped" in dict(junit()).values()


@pytest.mark.parametrize("arguments, status, message", [
    (["peak_budget"], 3, "peak_budget:3: rule peak_budget: it needs max_bytes=VALUE"),
    (["peak_budget", "max_bytes=10MB"], 3, "must be a number"),
    (["peak_budget", "max_bytes="], 3, "must be a number"),
    (["no_leak"], 3, "no_leak: no such file"),
    (["no_growth", "--baseline=absent"], 3, "absent"),
    (["no_leaks", "posible=1"], 2, "no rule has a parameter 'posible'"),
    (["no_leaks", "--allow=all"], 2, "--allow takes no 'all'"),
    (["no_leaks", "--limit=-1"], 2, "--limit takes a whole number"),
    (["n=1"], 2, "name a file of rules"),
])
def test_wrong_arguments_are_errors_in_the_xml_too(memq, habits, arguments, status, message):
    assert message in memq("check", habits, *arguments, "--junit=out.xml", status=status).stderr
    assert [tag for _, tag in junit()] == ["error"]


def test_xml_takes_any_name(memq, habits):
    text = b"-- rule: <a&\"b'>\x01\xff\xef\xbf\xbf\xc3\xa9\nSELECT ']]>' || char(0, 27) || x'ff' AS \"<\""
    assert "\033" not in check(memq, habits, text, status=1).stdout
    assert junit() == [("<a&\"b'>" + r"\x01\xff\xef\xbf\xbfé", "failure")]
    assert r"]]>\x00\x1b\xff" in ElementTree.parse("out.xml").findtext(".//failure")


def test_status_and_xml_outlast_a_closed_pipe(memq, habits):
    Path("r.sql").write_text("-- rule: a\nSELECT *, printf('%.999c', 'x') FROM leaks")
    pipeline = f"set -o pipefail; memq check {habits} r.sql --limit=300 --junit=out.xml | true"
    done = subprocess.run(["bash", "-c", pipeline], capture_output=True)
    assert (done.returncode, done.stderr, junit()) == (1, b"", [("a", "failure")])


def test_ready_rules(memq, habits, prefix):
    installed = sorted((prefix / "share/memq/rules").iterdir())
    assert [path.stem for path in installed] == re.findall(r"^\w+", memq("check", "--list").stdout, re.M)
    assert memq("check", "--show=no_errors").stdout == installed[1].read_text()
    assert re.search(r"definite │ +7777 │ +1 │.*lose", memq("check", habits, "no_leaks", status=1).stdout)
    peak = memq.value(habits, "SELECT peak_bytes FROM process")
    for budget, status in (peak, 0), (peak - 1, 1), ("plenty", 1):
        memq("check", habits, "peak_budget", f"max_bytes={budget}", status=status)
    shutil.copy(habits, "alike")
    subprocess.run(["sqlite3", "alike", "UPDATE _sites SET fingerprint = 'one'"], check=True)
    memq("check", "alike", "no_site_growth", "min_bytes=0", "max_percent=0", "--baseline=alike", status=0)
    assert "never ran" in memq("check", habits, "no_allocs_in_phase", "phase=serve", status=1).stdout


def test_live_snapshot_and_killed(memq, live_habits, habits):
    rules = "CREATE TEMP TABLE t AS SELECT allocs FROM process;\n-- rule: a\nSELECT * FROM t WHERE 0"
    check(memq, live_habits, rules, "no_growth", f"--baseline={habits}", status=0)
    assert live_habits.tell("") == "grown"  # By 101,600 bytes, which is 7 to 8% of each size.
    memq("check", live_habits, "no_growth", f"--baseline={habits}", "max_percent=7", status=1)
    memq("check", live_habits, "no_growth", f"--baseline={habits}", "max_percent=8", status=0)
    grown = memq("check", live_habits, "no_site_growth", f"--baseline={habits}", status=1).stdout
    assert "1 violation" in grown and re.search(r" 0 │ 100000 │ .* checked_alloc", grown)
    memq("save", live_habits, "snapshot")
    assert kinds(check(memq, "snapshot", PASSING, status=3)) == {"unfinished"}

    subprocess.run(["kill", "-KILL", str(live_habits.pid)], check=True)
    live_habits.finish()
    killed = live_habits.profile
    assert kinds(check(memq, killed, PASSING, status=3)) == {"killed"}
    assert junit() == [("fine", "error")]
    assert "baseline is incomplete" in check(memq, habits, PASSING, f"--baseline={killed}", status=3).stderr
    rules = PASSING + "-- rule: lost\nSELECT * FROM leaks WHERE kind = 'definite'"
    assert kinds(check(memq, killed, rules, "--allow=killed", status=3)) == {"leaks_unknown"}
    assert junit() == [("fine", "pass"), ("lost", "error")]
    rules = """CREATE TEMP VIEW lost AS SELECT size FROM leaks WHERE kind = 'definite';
               -- rule: sizes\nSELECT size AS findings FROM leaks WHERE 0
               -- rule: lost\nSELECT * FROM lost"""
    check(memq, killed, rules, "--allow=killed", status=3)
    assert junit() == [("sizes", "pass"), ("lost", "error")]
    memq("check", killed, "no_leaks", "--allow=killed", status=3)
    memq("check", killed, "no_leaks", "--allow=killed", "--allow=leaks_unknown", status=0)
    page = memq("report", killed, f"--baseline={killed}").stdout
    assert re.search(r"baseline missed\n.*\n  killed (.*\n)*Leaks\n.*\n  unknown ", page)


def test_forked_children_need_merging_but_no_tracing(memq, program):
    parent = memq.profile(program("obey.c"), input="fork 1\nwait\nfork 1\nwait\n")
    assert "started 2 processes whose work" in check(memq, parent, PASSING, status=3).stderr
    memq("merge", "-o", "all", *Path().glob(parent.name + "*"))
    check(memq, "all", PASSING, status=0)


@pytest.mark.parametrize("arguments", [
    "check {} no_leaks --junit=./own", "check other own --junit=own", "report {} -o ./own",
    "report other --baseline={} -o own", "report other --section={} -o own", "merge --from={} -o own",
    "report {} --format=html -o own", "export {} --format=dot -o own", "merge other {} -o own"])
def test_no_output_replaces_an_input(memq, arguments):
    Path("own").write_text("precious")
    assert "both an input and the output" in memq(*arguments.format("own").split(), status=2).stderr
    assert Path("own").read_text() == "precious"


VIEWS = "CREATE TEMP VIEW heap AS SELECT * FROM sites; CREATE TEMP VIEW top AS SELECT peak_at FROM process;"


def test_a_rule_is_refused_only_if_it_needs_a_total_that_is_null(memq, habits):
    memq("merge", "-o", "merged", habits, habits)
    for setup, query, is_refused in [
        (VIEWS, "SELECT * FROM top", True),
        (VIEWS, "SELECT 1 FROM heap WHERE bytes_at_peak > 0", True),
        (VIEWS, "SELECT * FROM heap WHERE max_size < 0", False),
        (VIEWS, "SELECT peak_bytes FROM processes WHERE peak_bytes < 0", False),
        ("", "WITH h AS (SELECT * FROM sites) SELECT 1 FROM h WHERE PEAK_BYTES > 0", True),
        ("", "WITH h AS (SELECT * FROM sites) SELECT max_size AS peak_bytes FROM h WHERE 0", False),
        ("", "SELECT 1 FROM processes, main.process p WHERE p.[peak_bytes] > 0", True),
        ("", 'SELECT 1 FROM process WHERE "peak_bytes" > 0', True),
        ("", "SELECT 1 FROM processes WHERE EXISTS (SELECT 1 FROM process WHERE peak_bytes > 0)", True),
        ("", "SELECT 1 FROM processes JOIN process USING (pid)", True),
        ("", "SELECT 1 FROM heap_by_function WHERE bytes_at_peak > 0", True),
        ("", "SELECT rowid FROM process WHERE 0 AND EXISTS (SELECT 1 FROM findings, _sites, _tables)", False),
        ("CREATE TEMP TABLE t(a); INSERT INTO t SELECT pid FROM process;", "SELECT count(*) FROM t", True),
        ("CREATE TEMP TABLE t AS SELECT peak_at FROM process;", "SELECT allocs FROM process WHERE 0", False),
    ]:
        done = check(memq, "merged", f"{setup}\n-- rule: a\n{query}", status=3 * is_refused)
        assert kinds(done) == ({"no_total"} if is_refused else set()), query
    rule = "-- rule: a\nSELECT 1 FROM (SELECT * FROM sites) AS peak_bytes WHERE peak_bytes.recycling"
    assert "sites.recycling is NULL" in check(memq, "merged", rule, status=3).stderr
    rule = "-- rule: a\nSELECT 1 FROM process, {}.process b WHERE b.peak_bytes < 0"
    done = check(memq, habits, rule.format("baseline"), "--baseline=merged", status=3)
    assert "the baseline is incomplete: process.peak_bytes is NULL" in done.stderr
    check(memq, habits, rule.format("baseline"), "--baseline=merged", "--allow=no_total", status=0)
    check(memq, habits, rule.format("main"), "--baseline=merged", status=0)


def test_static_program(memq, shared_profile, program):
    static = shared_profile(program("habits.c", "-static"))
    assert kinds(memq("check", static, "no_leaks", status=3)) == {"static_binary"}
    memq("check", static, "no_leaks", "--allow=static_binary", status=0)
    assert "statically linked" in memq("export", static, "--format=massif").stderr
    assert "Leaks\n  kind\n  unknown\n" in memq("report", static).stdout


def test_work_of_other_processes(memq):
    command = ["sh", "-c", "/bin/false; exec /bin/true"]
    untraced = memq.profile(*command)
    assert kinds(check(memq, untraced, PASSING, status=3)) == {"children", "exec"}

    shell = memq.profile(*command, options=["--trace-children=yes"])
    assert kinds(check(memq, shell, PASSING, status=3)) == {"children", "exec"}
    child, successor = sorted(Path().glob(shell.name + ".*"))
    assert "no allocation was seen" in check(memq, successor, PASSING, status=0).stderr
    assert kinds(check(memq, child, PASSING, status=3)) == {"early_exit"}
    memq("merge", "-o", "some", shell, successor)
    assert kinds(check(memq, "some", PASSING, status=3)) == {"children"}
    memq("merge", "-o", "all", shell, child, successor)
    done = memq("check", "all", "no_leaks", "peak_budget", "max_bytes=1e6", status=0)
    assert done.stderr == "memq: note on the profile: `/bin/false` exited with status 1\n"
    for query in "process WHERE peak_bytes", "process WHERE exit_code", "sites WHERE peak_objects":
        assert kinds(check(memq, "all", f"-- rule: a\nSELECT 1 FROM {query}", status=3)) == {"no_total"}
    assert kinds(memq("check", shell, "no_leaks", "--allow=children", "--allow=exec", status=3)) == {
        "leaks_unknown"}
    assert re.search(r"highest peaks\n(.*\n)*.* exited +1 +/bin/false", memq("report", "all").stdout)
