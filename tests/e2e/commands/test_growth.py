"""Comparing moments: diff, watch, --baseline and query-time --alloc-fn."""

import re
import subprocess
from pathlib import Path

import pytest
from conftest import edited

PAYLOAD_PLACE = "SELECT function FROM {}sites WHERE max_size = 1000 AND live_objects >= 300"


def changes(rows):
    return [(row["old_bytes"], row["new_bytes"], row["objects_change"], row["allocs_change"]) for row in rows]


def test_diff_of_two_moments(memq, live_habits):
    live_habits.tell("grow")
    memq("save", live_habits, "before")
    live_habits.tell("grow")
    assert changes(memq.records("diff", "before", live_habits)) == [(100000, 200000, 100, 100),
                                                                    (1600, 3200, 100, 100)]
    assert memq.records("diff", live_habits, "before")[0]["bytes_change"] == -100000
    assert memq.records("diff", "before", "before") == []
    assert len(memq.records("diff", "--all", "before", "before")) > 5


def test_diff_of_two_builds(memq, habits, program):
    other = memq.profile(program("habits.c", "-DNODES_PER_STEP=50", "-no-pie"))
    heap = [row for row in memq.records("diff", habits, other) if row["kind"] == "heap"]
    assert changes(heap) == [(300000, 150000, -150, -150), (4800, 2400, -150, -150)]


def test_baseline(memq, habits, live_habits):
    live_habits.tell("grow")
    sql = "SELECT count(*) FROM {}objects WHERE size = 1000 AND freed_at IS NULL"
    both = f"SELECT ({sql.format('baseline.')}), ({sql.format('')})"
    assert memq.rows(live_habits, both, "--baseline", habits) == [(300, 400)]
    assert "missing" in memq("sql", "--baseline=missing", habits, "SELECT 1", status=3).stderr


@pytest.mark.parametrize("kind", ["habits", "live_habits"])
def test_alloc_fn_at_query_time(memq, habits, request, kind):
    target = request.getfixturevalue(kind)
    assert memq.value(target, PAYLOAD_PLACE.format("")) == "checked_alloc"
    assert memq.value(target, PAYLOAD_PLACE.format(""), "--alloc-fn=checked_*") == "new_payload"
    options = ["--alloc-fn=checked_alloc", "--alloc-fn=new_*", "--alloc-fn=it's", f"--baseline={habits}"]
    assert memq.value(target, PAYLOAD_PLACE.format(""), *options) == "grow"
    assert memq.value(target, PAYLOAD_PLACE.format("baseline."), *options) == "grow"
    assert memq.rows(target, "SELECT DISTINCT function FROM leaks WHERE size = 1000", *options) == [("grow",)]


def watch(target, *arguments):
    command = ["memq", "watch", str(target), "--every=0.01", *arguments]
    return subprocess.Popen(command)


def test_watch_saves_when_an_expression_turns_true(memq, live_habits):
    before = memq.value(live_habits, "SELECT live_bytes FROM process")
    with watch(live_habits, "--when", f"live_bytes > {before + 50000}", "--save", "big") as watcher:
        live_habits.tell("grow")
    assert watcher.returncode == 0
    assert memq.value("big", "SELECT live_bytes FROM process") > before + 50000


def test_watch_leaves_the_program_paused(memq, live_habits):
    memq("watch", live_habits, "--when", "SELECT live_objects >= 300 FROM sites", "--pause")
    assert memq.value(live_habits, "SELECT state FROM process") == "paused"
    memq("shell", live_habits, input=".resume")
    assert live_habits.tell("grow") == "grown"


def test_watch_on_what_has_ended(memq, habits):
    assert "never" in memq("watch", habits, "--when", "live_bytes < 0", "--save", "no", status=1).stderr
    assert "live_bytes" in memq("watch", habits, "--when", "live_byte", "--save", "no", status=3).stderr
    assert "cannot write" in memq("watch", habits, "--when", "0", "--save", "no/file", status=3).stderr
    assert "not a running program" in memq("watch", habits, "--when", "1", "--pause", status=3).stderr
    assert list(Path().iterdir()) == []


def test_growth_counts_a_site_that_is_new(memq, live_habits):
    for _ in range(4):
        live_habits.tell("grow")
    largest = memq.records("script", live_habits, "growth")[0]
    assert (largest["growth"], largest["live_objects"]) == (400000, 400)


@pytest.fixture
def growers(shared_profile, program):
    return lambda *arguments: shared_profile(program("comparing/growers.cpp"), *arguments)


@pytest.mark.parametrize("arguments", [(), ("free",)])
def test_growth_of_every_kind_whether_or_not_it_is_freed_at_the_end(memq, growers, arguments):
    rows = memq.records("script", growers(*arguments), "growth")
    assert [(row["place"].split()[0], row["kind"]) for row in rows] == [
        ("map", "mmap"), ("grows_vector", "heap"), ("grows_pool", "pool"), ("grows_nodes", "heap")]
    for row, whole in zip(rows, [100 * 65536, 262144, 2000 * 64, 2000 * 40]):
        assert row["held_bytes"] == pytest.approx(whole, rel=0.02)
        assert row["live_bytes"] == (0 if arguments else whole)
        assert row["growth"] == pytest.approx(whole / 2, rel=0.3)


def test_mappings_are_reported_where_they_matter(memq, program, growers, habits):
    said = memq("run", "-o", "profile", "--", program("comparing/growers.cpp"), "free").stderr
    assert "peak mapped 6.3 MiB, apart from the heap; 6.3 MiB of it in map (growers.cpp:" in said
    report = memq("report", "profile").stdout
    assert re.search(r"peak mapped +6.3 MiB", report)
    assert re.search(r"6.3 MiB +0 B +200 +\d+ +map \(", report)
    assert "mapped" not in memq("report", habits).stdout.lower()
    said = memq("run", "-o", "profile", "--", program("comparing/growers.cpp"), "a", "thread").stderr
    assert "mapped" not in said


def test_rules_see_mappings_grow(memq, growers):
    more = growers("free")
    fewer = edited(more, "fewer", """
        UPDATE process SET peak_mapped_bytes = peak_mapped_bytes / 2;
        UPDATE _sites SET allocated_bytes = allocated_bytes / 2 WHERE kind = 'mmap'""")
    found = memq("check", more, "no_growth", "no_site_growth", f"--baseline={fewer}", status=1).stdout
    assert "no_growth: 1 violation" in found and "peak_mapped_bytes" in found
    assert "no_site_growth: 2 violations" in found


def test_who_touches_says_that_an_object_stands_for_its_site(memq, habits):
    [(object, site, count)] = memq.rows(habits, """
        SELECT o.id, s.id, allocs FROM objects o JOIN sites s ON s.id = site_id
        WHERE allocs > 1 AND s.writes LIMIT 1""")
    rows = memq.records("script", habits, "who_touches", f"object={object}")
    assert {row["covers"] for row in rows} == {f"all of site {site}: {count:,} objects"}


def test_calls_that_differ_only_in_their_lines_keep_their_own_fingerprints(memq, program):
    sites = "SELECT max_size, fingerprint FROM sites WHERE kind = 'heap' ORDER BY 1"
    old = memq.rows(memq.profile(program("comparing/twins.c")), sites)
    assert [size for size, _ in old] == [1, 2, 3, 4, 5, 6]
    assert len({fingerprint for _, fingerprint in old}) == 6
    assert memq.rows(memq.profile(program("comparing/twins.c", "-DMOVED", "-O0", "-fno-plt")), sites) == old


def test_containers_on_one_line_keep_their_own_fingerprints(memq, program):
    profile = memq.profile(program("comparing/one_line.cpp"))
    assert memq.value(profile, "SELECT count(DISTINCT fingerprint) FROM sites WHERE function = 'main'") == 3
    assert memq.rows(profile, "SELECT * FROM notices") == []
