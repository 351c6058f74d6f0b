"""Each problem gets its finding and no other, and tidy code gets none."""

import json
import re

import pytest

FINDINGS = "SELECT function, kind, bytes, count FROM findings"


@pytest.fixture
def advice(shared_profile, program):
    return shared_profile(program("findings/advice.cpp"))


def test_findings_are_exact_and_ranked(memq, advice):
    assert memq.rows(advice, FINDINGS, "--alloc-fn=*::wrapper") == [
        ("recycled", "recycled", 199 * 10000, 200),
        ("unwritten", "unwritten", 900000, 1),
        ("unwritten_calloc", "unwritten", 800000, 1),
        ("unread", "unread", 750000, 1),
        ("container_growth", "container_growth", 4 * (2**17 - 1), 17),
        ("temporary", "temporary", 2000 * 256, 2000),
        ("realloc_growth", "realloc_growth", sum(range(100, 10000, 100)), 99),
        ("small", "small", 20000 * 24, 20000),
        ("unwritten_among_others", "unwritten", 250000, 1),
        ("short_lived", "short_lived", 4500 * 20, 4500),
        ("temporary_strdup", "temporary", 3000 * 4, 3000),
        ("leak", "leak", 100, 1),
    ]


def section(memq, profile, name):
    report = json.loads(memq("report", profile, "--format=json").stdout)
    return next(each["rows"] for each in report["sections"] if each["name"] == name)


def test_the_report_ranks_footprint_and_churn_apart(memq, advice):
    rows = section(memq, advice, "findings")
    goals = [row["goal"] for row in rows]
    assert goals == sorted(goals, reverse=True) and goals.count("churn") >= 5
    churn = [row["bytes"] for row in rows if row["kind"] in ("recycled", "temporary", "short_lived")]
    assert churn == sorted(churn, reverse=True) and churn[0] == 199 * 10000


def test_advice_that_is_hard_to_follow_or_gains_little_comes_last(memq, program):
    done = memq("run", "-o", "profile", "--", program("findings/ranking.cpp", "-O0"))
    ranked = [row["function"] for row in section(memq, "profile", "findings")]
    assert ranked == ["buffer", "records", "scratch", "output", "words"]
    assert re.findall(r"^memq: \w+ in (\w+) ", done.stderr, re.M) == ranked[:3]


def test_a_run_does_not_end_with_minor_advice(memq, program):
    done = memq("run", "-o", "profile", "--", program("findings/ranking.cpp", "-O0"), "minor")
    assert [row["function"] for row in section(memq, "profile", "findings")] == ["output", "words"]
    assert " in " not in done.stderr


def test_a_run_ends_with_what_the_peak_would_lose(memq, program):
    done = memq("run", "-o", "profile", "--", program("../cases/advice/footprint_and_churn.c"))
    first, second = [line for line in done.stderr.splitlines() if " in " in line]
    assert "unwritten in oversized" in first and first.endswith("The peak would lose 972.7 KiB.")
    assert "temporary in churn" in second and "peak" not in second


def test_the_peak_is_promised_only_what_another_moment_leaves(memq, program):
    done = memq("run", "-o", "profile", "--", program("../cases/advice/two_high_moments.c"))
    assert re.findall(r"in (\w+) .* would lose (.*)\.$", done.stderr, re.M) == [
        ("table", "195.3 KiB"), ("output", "48.8 KiB")]
    table, output = section(memq, "profile", "findings")
    assert "frees 878.9 KiB there" in output["detail"] and "another moment" not in table["detail"]


@pytest.mark.parametrize("case, promise, figure", [
    ("two_high_moments.c", "peak_fall_bytes", "peak_bytes"),
    ("arrays_of_one_size.c", "peak_fall_bytes", "peak_bytes"),
    ("unread_and_unwritten_arrays.c", "peak_fall_bytes", "peak_bytes"),
    ("containers_that_never_grew.c", "peak_fall_bytes", "peak_bytes"),
    ("growth_by_fixed_steps.c", "peak_fall_bytes", "peak_bytes"),
    ("growth_to_an_unknown_size.c", "peak_fall_bytes", "peak_bytes"),
    ("unread_members_of_an_array.c", "peak_fall_bytes", "peak_bytes"),
    ("blocks_that_the_caller_frees.c", "count", "allocs"),
    ("all_blocks_of_a_line.c", "count", "allocs"),
    ("growth_of_a_short_lived_buffer.c", "count", "allocs"),
    ("stream_used_at_two_lines.cpp", "count", "allocs"),
])
def test_taking_the_advice_gains_what_it_promised(memq, program, case, promise, figure):
    memq("run", "-q", "-o", "before", "--", program(f"../cases/advice/{case}", "-O0"))
    memq("run", "-q", "-o", "after", "--", program(f"../cases/advice/{case}", "-O0", "-DADVISED"))
    before, after = (memq.value(name, f"SELECT {figure} FROM process") for name in ("before", "after"))
    promised = memq.value("before", f"SELECT {promise} FROM findings LIMIT 1")
    assert before - after == pytest.approx(promised, rel=0.01)


def test_the_report_shows_where_the_stacks_of_one_place_part(memq, program):
    [row] = section(memq, memq.profile(program("findings/far_callers.c", "-O0")), "peak")
    left, right = row["detail"].splitlines()
    assert "< ... < left (" in left and "< ... < right (" in right


def test_the_report_has_the_notices_that_the_run_ended_with(memq, advice):
    report = memq("report", advice).stdout
    assert "realloc_sizes_capped" in report and "shadow_capped" not in report


def test_findings_give_evidence_and_a_site_at_their_place(memq, advice):
    messages = dict(memq.rows(advice, """
        SELECT function, message FROM findings f JOIN sites s USING (function, file, line)
        WHERE s.id = f.site_id"""))
    assert len(messages) == 12 and all(messages.values())
    assert messages["unwritten"].startswith("90% of these 1,000,000 bytes are never written.")
    assert messages["recycled"].startswith("2,000,000 bytes are allocated, but at most 10,000 are live")
    assert messages["realloc_growth"].endswith("grow by a larger factor.")
    assert messages["leak"].startswith("1 block is definitely lost, 100 bytes")


@pytest.mark.parametrize("command", [["true"], ["date"], ["sed", "-n", "s/root/x/p", "/etc/passwd"]], ids=str)
def test_tidy_programs_get_no_advice(memq, command):
    assert memq.rows(memq.profile(*command), FINDINGS + " WHERE kind <> 'leak'") == []


def test_work_that_is_inlined_into_the_library_gets_its_advice(memq, program):
    """And the library's own reserve for exceptions gets none."""
    profile = memq.profile(program("findings/lambda.cpp", "-O2", "-g0", "-pthread", "-static-libstdc++"))
    [(function, *finding)] = memq.rows(profile, FINDINGS)
    assert function.startswith("std::thread::") and finding == ["unwritten", 8000000, 1]


def test_openmp_gets_advice_only_for_what_the_program_sizes(memq, program, monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")
    profile = memq.profile(program("findings/tasks.c", "-fopenmp"))
    assert memq.value(profile, "SELECT sum(frees) FROM sites") > 2000
    [(function, kind, size, count)] = memq.rows(profile, FINDINGS)
    assert (function, kind, count) == ("main", "unwritten", 1) and size == pytest.approx(1000000, abs=64)
