"""Each walk-through runs, and shows what its README says."""

import re

import pytest
from conftest import walk_through


def test_bzip2_never_writes_its_tail(memq):
    _, (live, saved) = walk_through("bzip2")
    for [[function, size, tail, share]] in live, saved:
        assert (function, size, share) == ("BZ2_bzCompressInit", "3600136", "12.0%")
        assert 899000 < int(tail) < 901000


def test_sort_spends_its_time_collating(memq):
    _, (functions, calls, [[utf8, plain]]) = walk_through("sort")
    assert "strcoll" in functions[0][0]
    assert calls[0][1] == "strcoll" and float(calls[0][-1].rstrip("%")) > 50
    assert int(utf8) > 3 * int(plain)


def test_redis_growth_and_its_holder(memq):
    _, (wrapped, unwrapped, path) = walk_through("redis")
    assert re.match("z.*alloc", wrapped[0][0])
    assert unwrapped[0][0] == path[0][3] == "createStringObject"
    assert int(unwrapped[0][1]) >= 2000 * 200
    assert [path[-1][3], path[-1][-1]] == ["initServer", "server"]


def test_redis_structs_by_their_fields(memq):
    memq("run", "-q", "-o", "probe", "--", "redis-server", "--version")
    if not memq.value("probe", "SELECT count(*) FROM functions WHERE name = 'main' AND file NOTNULL"):
        pytest.skip("needs a redis-server with debug info on PATH")
    _, ([server], headers, keys, [copies]) = walk_through("redis_structs")
    assert server == ["redis.sock", "600"]
    assert headers[1:] == [["4", "11", "200"], ["2", "6", "100"]]
    assert keys == [["page:", "0", "300"], ["user:", "4", "200"], ["likes:", "2", "100"]]
    assert copies[1:3] == ["300", "1"]


def test_unit_test_catches_an_allocation(memq):
    text, [allocations] = walk_through("unit_test")
    assert re.findall(r"SKIP|PASS|FAIL|status \d+", text) == ["SKIP", "PASS", "FAIL", "status 1"]
    assert {row[0] for row in allocations} == {"format_price"}


def test_splitting_off_cold_fields_cuts_the_misses(memq):
    _, (_, layout, [spread, unread], _, [before], [after]) = walk_through("cold_fields")
    heat = {row[1]: row[-1] for row in layout if row[0] in ("char", "int")}
    assert len(heat["name[56];"]) == 1 < len(heat["rate;"])
    assert "(balance, accrued, rate, days_overdrawn)" in " ".join(spread)
    assert "reads notes of struct account" in " ".join(unread)
    assert all(int(old) > 2 * int(new) for old, new in zip(before, after))


def test_pipeline_gets_its_pragma_on_the_rows_of_blur(memq):
    text, (flows, tree, parallel, blockers, threads) = walk_through("pipeline")
    assert {tuple(row[:2]) for row in flows} == {("draw", "blur"), ("blur", "dither"), ("dither", "checksum")}
    assert [row[0] for row in tree[:3]] == ["main", "blur", "loop"]
    assert parallel[0][1] == "blur" and blockers[0][1:3] == ["raw", "dither"]
    assert "#pragma omp parallel for\n    for (int y = RADIUS;" in text
    serial_sum, parallel_sum = re.findall(r"^checksum \w+$", text, re.M)
    assert serial_sum == parallel_sum
    assert [row[:2] for row in threads] == [[thread, "47"] for thread in "1234"]


def test_ci_catches_a_regression(memq):
    text, (leaks, growth, phase, sites) = walk_through("ci")
    assert re.findall(r"\d passed, \d failed|status \d", text) == [
        "4 passed, 0 failed", "0 passed, 4 failed", "status 1"]
    assert leaks[0][:3] == ["definite", "64000", "1000"]
    assert {row[0] for row in growth} == {"peak_bytes", "live_bytes", "allocated_bytes", "allocs"}
    assert phase == [["serve", "allocated", "1000", "64000"]]
    assert sites[0][0] == "total_of"
    assert re.search(r"(\| \+62.5 KiB ){3}\| \+1,000 \| new \| \d+ \| total_of \(orders.c:", text)


def test_a_request_is_seen_without_the_start(memq):
    text, (functions, loops) = walk_through("request")
    assert [row[:2] for row in functions[:2]] == [["checksum", "1000"], ["find", "1000"]]
    assert loops[0] == ["checksum", "1000", "500500", "reduction"]
    assert sorted(re.findall(r";handle_request;loop .*?;(\w+);loop", text)) == ["checksum", "find"]


def test_python_cache_and_its_dict(memq):
    _, (lines, path, [container]) = walk_through("python_cache")
    assert lines[0][:2] == path[0][3:5] == ["Site.render", "(pages.py:11)"]
    assert path[1][3:5] == container[1:3] == ["Site.get", "(pages.py:15)"]
    assert int(container[-1]) > int(lines[0][2]) > 2000 * 500


def test_a_traced_field_shows_the_overrun(memq):
    text, (writers, stack) = walk_through("overrun")
    assert text.count("user 617 has the rights 12336") == 2
    assert [(row[0], row[2]) for row in writers] == [("change_nick", "1"), ("sign_up", "1000")]
    assert "strcpy" in stack[0][1]
    assert [row[:2] for row in stack[1:]] == [["12336", "change_nick"], ["12336", "main"]]


def test_fragmentation_is_found_and_cured(memq):
    _, ([[live, before]], parts, [[_, after]], *redis) = walk_through("fragmentation")
    assert int(live) < 1.1e6 and int(before) > 100e6 and int(after) < 10e6
    assert parts[0][2:4] == ["heap_free", "keep_title"]
    [[_, before]], parts, [[_, after]] = redis
    assert parts[0][2] == "heap_free" and int(parts[0][0]) > 30e6 and 2 * int(after) < int(before)


@pytest.mark.soak
def test_a_live_heap_is_plotted(memq):
    text, _ = walk_through("live_plot")
    assert "has ended" in text
    assert 3.8 < float(re.search(r"^createStringObject.* ([\d.]+)$", text, re.M)[1]) < 5
    assert (memq.folder / "heap.png").read_bytes().startswith(b"\x89PNG")
