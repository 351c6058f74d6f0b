"""What the tables and commands say of undefined values, on a program with one known error per function."""

import lzma
import re
from pathlib import Path

import pytest
from conftest import PROGRAMS, ROOT

SOURCE = "analyses/origins.cpp"
NAMED = ("--collect=errors,variables",)


def line_of(text):
    lines = (PROGRAMS / SOURCE).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


# The function, the origin's kind and name, and text on the origin's line.
ORIGINS = [
    ("local_scalar", "stack", "limit", "void local_scalar"),
    ("local_field", "stack", "job.limits.high", "void local_field"),
    ("local_of_inlined", "stack", "inlined", "void local_of_inlined"),
    ("local_in_scope", "stack", "late", "void local_in_scope"),
    ("heap_field", "heap", "struct Limits.high", "malloc(3 *"),
    ("vector_field", "heap", "struct Job.limits.low", "jobs.reserve"),
    ("list_field", "heap", "struct Job.limits.high", "jobs.emplace_back(1)"),
    ("pool_block", "pool", None, "MALLOCLIKE"),
    ("requested", "client", None, "MAKE_MEM_UNDEFINED"),
    ("as_index", "stack", "index", "void as_index"),
    ("as_argument", "stack", "fd", "void as_argument"),
    ("sent", "heap", None, "malloc(20)"),
    ("checked", "heap", None, "malloc(21)"),
]
ORIGIN_ROWS = """SELECT origin_function, origin_kind, origin_name, origin_line FROM errors
                 WHERE origin_file LIKE '%/origins.cpp' ORDER BY id"""
EXPECTED = [(*row[:3], line_of(row[3])) for row in ORIGINS]

BYTES = "SELECT name, undefined_bytes, partly_defined_bytes FROM objects WHERE size = 1000 ORDER BY id"
RUNS = """SELECT o.name, byte_offset, s.size, defined_bits FROM objects o JOIN shadow s ON s.object_id = o.id
          WHERE o.size = 1000 ORDER BY o.id, byte_offset"""


@pytest.fixture
def origins(shared_profile, program):
    return shared_profile(program(SOURCE), options=NAMED)


def assert_tells_undefined_bytes(memq, target):
    assert memq.rows(target, BYTES) == [("freed", 897, 3), ("kept", 897, 3)]
    assert memq.rows(target, RUNS) == [(name, *run) for name in ("freed", "kept")
                                       for run in [(0, 100, 255), (100, 3, 0xf0), (103, 897, 0)]]
    rows = memq.records("script", target, "undefined", "partly=1")
    assert [(row["state"], row["undefined_bytes"], row["partly_defined_bytes"], row["of_size"])
            for row in rows] == [("freed", 897, 3, 0.9), ("live", 897, 3, 0.9)]
    assert len(memq.records("script", target, "undefined")) > len(rows)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_each_origin_has_its_place_and_name(memq, program, level):
    assert memq.rows(memq.profile(program(SOURCE, level), options=NAMED), ORIGIN_ROWS) == EXPECTED


def test_each_kind_has_a_phrase(memq, origins):
    rows = memq.rows(origins, "SELECT kind, message FROM errors ORDER BY id")
    branch = "branches on an undefined value; origin: "
    block = "a 23-byte block from misused"
    assert [(kind, re.sub(r":\d+", "", message)) for kind, message in rows[6:]] == [
        ("undefined_branch", branch + "struct Job.limits.high in a heap block from list_field"),
        ("undefined_branch", branch + "offset 8 of a pool block from pool_block"),
        ("undefined_branch", branch + "a client request in requested"),
        ("undefined_address",
         "forms an address from an undefined value; origin: index in the frame of as_index"),
        ("undefined_syscall",
         "passes an undefined value as close(fd); origin: fd in the frame of as_argument"),
        ("undefined_syscall",
         "passes 8 undefined bytes in write(buf), at offset 12 of a 20-byte block from sent; "
         "origin: offset 12 of a heap block from sent"),
        ("client_check", "fails its own check for 2 bytes at offset 1 of a 21-byte block from checked; "
                         "origin: offset 1 of a heap block from checked"),
        ("overlap", "strncpy copies over its own source at offset 0 of a 22-byte block from overlapping"),
        ("fishy_size", "passes -1 as malloc(size)"),
        ("invalid_read", f"reads 1 byte at offset 23 of {block}"),
        ("invalid_write", f"writes 1 byte at offset -1 of {block}"),
        ("invalid_free", f"frees a pointer to offset 1 of {block}"),
        ("use_after_free", f"uses 1 byte at offset 2 of {block}, freed in misused"),
        ("double_free", f"again frees {block}, freed in misused"),
        ("mismatched_free", "calls free on a 4-byte block from misused, made by operator new"),
    ]


def test_a_live_program_answers_as_its_profile_does(memq, program, origins):
    assert_tells_undefined_bytes(memq, origins)
    analysis = memq.start(program(SOURCE), options=[*NAMED, "--pause-at=exit"])
    memq.wait_for_pause(analysis)
    assert_tells_undefined_bytes(memq, analysis)
    assert memq.rows(analysis, ORIGIN_ROWS) == EXPECTED


def test_without_the_analysis_nothing_is_called_defined(memq, habits):
    assert memq.value(habits, "SELECT count(undefined_bytes) + count(partly_defined_bytes) FROM objects") == 0
    assert memq.value(habits, "SELECT count(defined_bits) FROM shadow") == 0
    assert "--collect=errors" in memq("script", habits, "undefined", status=3).stderr


def test_commands_show_origins(memq, origins):
    stacks = memq.records("script", origins, "error", "id=5")
    assert [row["place"].split()[0] for row in stacks if row["event"] == "origin"] == [
        "malloc", "heap_field", "main"]
    for command in ["report", origins], ["check", origins, "no_errors"], [
            "export", origins, "--format=csv", "--table=errors"]:
        assert "origin: limit in the frame of local_scalar" in memq(*command, status=None).stdout, command
    wrapped = "SELECT origin_function FROM errors WHERE id = 5"
    assert memq.value(origins, wrapped, "--alloc-fn=heap_field") == "main"


def test_a_merge_keeps_origins_beside_the_kinds_of_format_1(memq, origins):
    Path("old").write_bytes(lzma.decompress((ROOT / "tests/formats/1/analyses.xz").read_bytes()))
    memq("merge", "-o", "all", "old", origins)
    assert memq.rows("all", ORIGIN_ROWS) == EXPECTED
    messages = "SELECT kind, message FROM errors WHERE origin_kind NOTNULL ORDER BY id"
    assert memq.rows("all", messages) == memq.rows(origins, messages)
    assert memq.value("all", "SELECT count(message) FROM errors") == sum(
        memq.value(profile, "SELECT count(*) FROM errors") for profile in ("old", origins))
