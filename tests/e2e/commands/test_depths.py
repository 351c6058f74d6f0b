"""Two profiles whose stacks differ in depth are compared on the frames that both have."""

import functools
import itertools
import json

import pytest
from conftest import edited

WHOLE = 0
DEPTHS = [4, 12, WHOLE, 20, 200]


@pytest.fixture(scope="module")
def run(shared_profile, program):
    @functools.cache
    def profile(depth, grown="nothing", *flags):
        options = (f"--num-callers={depth}",) if depth else ()
        binary = program("comparing/depths.cpp", "-O0", "-std=c++17", *flags)
        return shared_profile(binary, grown, options=options)

    return profile


def heap_changes(memq, old, new):
    return [row for row in memq.records("diff", old, new) if row["kind"] == "heap"]


def changed_sites(memq, old, new):
    report = json.loads(memq("report", new, f"--baseline={old}", "--format=json").stdout)
    return next(section["rows"] for section in report["sections"] if section["name"] == "changed_sites")


def assert_unchanged(memq, old, new):
    assert heap_changes(memq, old, new) == []
    assert changed_sites(memq, old, new) == []
    memq("check", new, "no_site_growth", "max_percent=0", "min_bytes=1", f"--baseline={old}")


# Each depth with its neighbours, both ways. The soak has the other pairs.
@pytest.mark.parametrize("old, new", [
    pytest.param(old, new, marks=[] if abs(i - j) == 1 else pytest.mark.soak)
    for (i, old), (j, new) in itertools.permutations(enumerate(DEPTHS), 2)])
def test_one_program_shows_no_change(memq, run, old, new):
    assert_unchanged(memq, run(old), run(new))


def test_lines_may_move(memq, run):
    assert_unchanged(memq, run(12), run(WHOLE, "nothing", "-DMOVED"))


@pytest.mark.parametrize("depth", [7, 12, 30])
def test_a_profile_that_does_not_state_its_depth(memq, run, depth):
    older = edited(run(depth), "older", "ALTER TABLE process DROP COLUMN stack_limit")
    assert_unchanged(memq, older, run(WHOLE))
    assert_unchanged(memq, run(20), older)


@pytest.mark.parametrize("old, new", [(12, WHOLE), (WHOLE, 12), (8, 20)])
def test_growth_beside_a_larger_call_on_another_line(memq, run, old, new):
    old, new = run(old), run(new, "twin", "-DMOVED")
    assert [row["bytes_change"] for row in heap_changes(memq, old, new)] == [100000]
    assert [row["allocated_change_bytes"] for row in changed_sites(memq, old, new)] == [100000]
    assert "1 violation" in memq("check", new, "no_site_growth", f"--baseline={old}", status=1).stdout


def test_growth_is_placed_although_the_baseline_never_left_the_library(memq, run):
    old, new = run(6), run(WHOLE, "table")
    placed = "SELECT sum(allocs) FROM sites WHERE function = 'fill_table'"
    assert memq.value(old, placed) == 1  # The string that is copied.
    assert {row["function"] for row in changed_sites(memq, old, new)} == {"fill_table"}
    assert "fill_table" in memq("check", new, "no_site_growth", f"--baseline={old}", status=1).stdout


def test_frames_count_as_far_as_both_have_them(memq, run):
    new = run(WHOLE, "left")
    assert heap_changes(memq, run(16), new) == []
    assert sorted(row["bytes_change"] for row in heap_changes(memq, run(17), new)) == [-50000, 50000]


def test_profiles_of_one_depth_go_by_fingerprint(memq, run):
    others = """SELECT count(*) FROM site_matches JOIN _sites ON id = site_id
                WHERE NOT is_baseline AND key <> fingerprint"""
    assert memq.value(run(WHOLE, "table"), others, f"--baseline={run(WHOLE)}") == 0
    assert memq.value(run(WHOLE), others, f"--baseline={run(12)}") > 0


def test_either_side_may_be_running(memq, run, program):
    live = memq.start(program("comparing/depths.cpp", "-O0", "-std=c++17"), options=["--pause-at=exit"])
    memq.wait_for_pause(live)
    assert heap_changes(memq, live, run(12)) == heap_changes(memq, run(12), live) == []
    memq("check", live, "no_site_growth", f"--baseline={run(12)}")


def test_a_merge_of_two_depths_compares_at_the_lesser(memq, run):
    assert "different stack depths" in memq("merge", "-o", "mixed", run(12), run(WHOLE)).stderr
    assert "depths" not in memq("merge", "-o", "whole", run(WHOLE), run(WHOLE, "nothing", "-DMOVED")).stderr
    assert_unchanged(memq, "mixed", "whole")
