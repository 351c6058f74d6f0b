"""The canned scripts, on a program whose answers are known, and scripts of the user's own."""

import re
from pathlib import Path

import pytest
from conftest import ROOT, first_row

PAYLOADS = "SELECT id FROM sites WHERE max_size = 1000 AND live_objects = 300"

# A script, its parameters, and what its first row holds. A place is given by its function.
FIRST_ROWS = [
    ("hot_functions", [], {"name": "scan", "calls": 4}),
    ("hot_lines", [], {"place": "scan", "reads": 8000000, "writes": 0}),
    ("hot_lines", ["function=scrib*"], {"place": "scribble", "writes": 60000}),
    ("call_tree", ["function=scan"], {"entries": 4, "allocs": 0}),
    ("hot_calls", ["function=scan"], {"caller": "main", "callee": "scan", "calls": 4}),
    ("offload", [], {"rank": 1, "function": "scan", "calls": 4}),
    ("top_allocators", [], {"place": "oversize", "allocated_bytes": 1000000, "allocs": 1}),
    ("peak", [], {"place": "oversize", "bytes_at_peak": 1000000}),
    ("live", [], {"place": "oversize", "live_bytes": 1000000, "live_objects": 1}),
    ("largest_objects", [], {"place": "oversize", "size": 1000000, "state": "live", "writes": 100000}),
    ("object_at", [], {"place": "oversize", "byte_offset": 0}),
    ("unwritten", [], {"place": "oversize", "unwritten_bytes": 900000, "of_allocated": 0.9}),
    ("unread", [], {"place": "scribble", "unread_bytes": 60000}),
    ("unwritten_tails", [], {"place": "oversize", "size": 1000000, "tail_bytes": 900000}),
    ("who_touches", [], {"place": "scan", "reads": 4000000}),
    ("stack", [], {"depth": 0, "place": "malloc"}),
    ("leaks", [], {"place": "lose", "kind": "definite", "bytes": 7777, "objects": 1}),
    ("leaks", ["kind=reachable"], {"place": "oversize", "kind": "reachable"}),
    ("retainers", [], {"place": "oversize", "root": "buffer", "retained_bytes": 1000000}),
    ("roots", [], {"root": "buffer", "bytes": 1000000, "objects": 1}),
    ("largest_objects", ["kind=pool,heap"], {"size": 1000000}),
    ("holders", [], {"step": 0, "place": "oversize", "root": "buffer"}),
    ("growth", [], {"place": "checked_alloc", "live_bytes": 300000}),
    ("temporary", [], {"place": "churn", "temporary_allocs": 5000, "of_allocs": 1.0}),
    ("reallocs", [], {"place": "stretch", "realloc_copied_bytes": 4500, "max_size": 1000}),
    ("sizes", [], {"min_size": 64, "max_size": 64, "allocs": 5000}),
    ("threads", [], {"thread": 1, "share": 1.0}),
    ("timeline", ["steps=1"], {"heap": "#" * 50}),
]


@pytest.mark.parametrize("name, parameters, expected", FIRST_ROWS, ids=[row[0] for row in FIRST_ROWS])
def test_canned_script(memq, habits, name, parameters, expected):
    assert first_row(memq, habits, name, parameters, expected) == expected


def test_canned_scripts_answer_live(memq, live_habits):
    for name, parameters, expected in FIRST_ROWS:
        assert first_row(memq, live_habits, name, parameters, expected) == expected, name


def test_every_canned_script_is_listed_with_a_purpose_and_tested(memq):
    listed = dict(re.findall(r"^(\w+) +(.*)$", memq("script", "--list").stdout, re.M))
    files = [*ROOT.glob("sql/scripts/*/*.sql"), *ROOT.glob("memq/analyses/*/sql/scripts/*.sql")]
    assert set(listed) == {file.stem for file in files}
    # A script that needs an analysis is tested with that analysis.
    tests = "".join(file.read_text() for file in ROOT.glob("tests/e2e/*/test_*.py"))
    assert [name for name in listed if f'"{name}"' not in tests] == []
    assert all(purpose.endswith(".") and len(purpose) <= 83 for purpose in listed.values())
    assert "-- param limit=20" in memq("script", "--show", "peak").stdout


def test_holders_folds_a_list_into_one_row(memq, habits):
    path = memq.records("script", habits, "holders", f"site={memq.value(habits, PAYLOADS)}")
    assert [(row["size"], row["objects"]) for row in path] == [(1000, 1), (16, 300)]
    assert path[-1]["root"] == "list"


def test_object_at_takes_a_hexadecimal_address(memq, habits):
    address = memq.value(habits, "SELECT address FROM objects WHERE size = 1000000")
    [row] = memq.records("script", habits, "object_at", f"address={address + 5:#x}", "limit=1")
    assert (row["size"], row["byte_offset"]) == (1000000, 5)


def test_a_whole_answer_or_a_chosen_limit_gets_no_remark(memq, habits):
    assert memq("script", habits, "leaks").stderr == ""
    assert memq("script", habits, "hot_functions", "limit=3").stderr == ""


def test_only_a_box_shortens_names(memq, habits):
    name = "map<std::pair<int const, std::vector<int> > >::find<int>"
    Path("mine.sql").write_text(f"SELECT '{name}' AS name, 'a < b and, far off from it, c > d' AS prose")
    box = memq("script", habits, "mine.sql").stdout
    assert re.search(r"│ map<pair\.\.\.#\w{6}>::find<int> │ a < b and, far off from it, c > d │", box)
    assert memq.records("script", habits, "mine.sql")[0]["name"] == name


def test_parameters_are_bound_and_typed(memq, habits):
    Path("mine.sql").write_bytes(
        "\ufeff-- Mine.\r\n-- param text=std::*: A name.\r\n-- param n=1\r\n-- param any=\r\n"
        "SELECT :text, :n, :any, @given, ':not_one' /* :nor_this */ -- :nor_that".encode())

    def run(*parameters):
        return list(memq.records("script", habits, "mine.sql", *parameters)[0].values())[:4]

    assert run("given=x") == ["std::*", 1, None, "x"]
    assert run("text=007", "n=-2.5", "any=0x10", "given='); DROP --") == ["007", -2.5, 16, "'); DROP --"]
    assert "needs given=VALUE" in memq("script", habits, "mine.sql", status=2).stderr


@pytest.mark.parametrize("arguments, status, message", [
    (["peak", "limt=3"], 2, "no parameter 'limt'; it takes limit=20"),
    (["peak", "limit=many"], 2, "limit must be a number"),
    (["peak", "3"], 2, "expected NAME=VALUE"),
    (["leaks", "kind=definite,all"], 2, "kind takes definite, indirect, possible, suppressed, reachable;"),
    (["leaks", "kind=def"], 2, "not 'def'"),
    (["stack", "site=99999"], 0, "There is no such site."),
    (["hot_functions"], 0, "stopped at 20 rows; limit=N may show more"),
    (["peek"], 3, "no script or file is named peek"),
    (["wide.sql"], 3, "UTF-16"),
    (["comment.sql"], 3, "holds no SQL statement"),
    (["."], 3, "Is a directory"),
])
def test_script_errors(memq, habits, arguments, status, message):
    Path("comment.sql").write_bytes(b"-- SELECT 1;\n")
    Path("wide.sql").write_text("SELECT 1;", encoding="utf-16")
    assert message in memq("script", habits, *arguments, status=status).stderr


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_every_reader_takes_any_line_end(memq, habits, end):
    text = f"-- Mine.{end}SELECT 1; -- One.{end}{end}SELECT 2{end}"
    Path("mine.sql").write_bytes(text.encode())
    assert memq("script", "--list", habits, "mine.sql").stdout == "1\n2\n"
    assert memq("sql", "--list", habits, input=text).stdout == "1\n2\n"
    assert memq("shell", "--list", habits, input=text).stdout == "1\n2\n"
    assert memq("shell", "--list", habits, input=".read mine.sql").stdout == "1\n2\n"


def test_a_share_is_a_percentage_for_people_and_a_number_for_programs(memq, habits):
    for mode in "box", "markdown", "line":
        assert " 90.0%" in memq("script", f"--{mode}", habits, "unwritten", "limit=1").stdout
    assert ",0.9," in memq("script", "--csv", habits, "unwritten", "limit=1").stdout
