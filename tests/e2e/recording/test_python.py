"""Python's frames and objects. tracemalloc is the oracle."""

import ast
import collections
import fcntl
import functools
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import PATIENCE, PROGRAMS

DEBIAN = "/usr/bin/python3"
KEEPER = PROGRAMS / "python/keeper.py"
NOTICES = "SELECT kind FROM notices"
SHORTFALLS = """SELECT name FROM functions f
                JOIN (SELECT function_id AS id, sum(instructions) AS own FROM contexts GROUP BY 1) USING (id)
                WHERE address ISNULL AND instructions <> own"""
SOAKED = [pytest.param(f"python=3.{minor}", marks=pytest.mark.soak) for minor in (12, 13, 14)]
VERSIONS = ["debian", "python=3.14", *SOAKED[:2]]


@functools.cache
def python(packages):
    if packages == "debian":
        return DEBIAN
    folder = Path.home() / ".cache/memq-dev" / packages.replace("=", "-").replace(" ", "-")
    command = ["micromamba", "create", "--quiet", "--yes", "--prefix", folder, "--override-channels",
               "--channel", "conda-forge", *packages.split()]
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Another worker may want the same one.
        is_there = (folder / "bin/python3").exists()
        if not is_there and (not shutil.which("micromamba") or subprocess.run(command).returncode):
            pytest.skip(f"micromamba could not install {packages}")
    return folder / "bin/python3"


@pytest.fixture
def keeper(shared_profile):
    return lambda version: shared_profile(python(version), "-S", KEEPER)


def python_frames(memq, profile, stack):
    return memq.rows(profile, f"""SELECT function, line FROM frames
                                  WHERE stack_id = {stack} AND language = 'python' ORDER BY depth""")


@pytest.mark.parametrize("version", VERSIONS)
def test_every_block_has_the_lines_that_tracemalloc_gives(memq, keeper, version):
    printed = subprocess.check_output([python(version), "-S", KEEPER, "traced"], text=True, timeout=PATIENCE)
    expected = collections.Counter((size, tuple(stack)) for size, stack in ast.literal_eval(printed))
    stacks = collections.defaultdict(list)
    for block, size, file, line in memq.rows(keeper(version), """
            SELECT l.object_id, l.size, f.file, f.line
            FROM leaks l JOIN sites s ON s.id = l.site_id JOIN frames f USING (stack_id)
            WHERE s.function = 'keep' AND NOT s.reallocs AND l.size > 100 AND f.language = 'python'
            ORDER BY l.object_id, f.depth"""):
        stacks[block, size].append((file, line))
    assert len(expected) > 140
    assert collections.Counter((size, tuple(stack)) for (_, size), stack in stacks.items()) == expected


@pytest.mark.parametrize("version", VERSIONS)
def test_an_object_from_a_free_list_is_the_new_owner_s(memq, keeper, version):
    live = dict(memq.rows(keeper(version), "SELECT function, sum(live_objects) FROM sites GROUP BY 1"))
    assert live["remember"] == 200 * len(["list", "its items", "dict", "its table", "tuple", "float"])
    assert live["churn"] == 0


@pytest.mark.parametrize("version", VERSIONS)
def test_functions_have_qualified_names_and_contexts(memq, keeper, version):
    profile = keeper(version)
    callers = dict(memq.rows(profile, """
        SELECT p.function, sum(c.entries) FROM contexts c JOIN contexts p ON p.id = c.parent_id
        WHERE c.function = 'keep' GROUP BY 1"""))
    assert callers == {"Store.__init__": 102, "Store.__del__": 101, "größe": 101, "<module>": 30, "sizes": 3,
                       "main": 3, "fail": 2, "Pause.__await__": 1, "wait": 1, "in_thread": 1}
    assert memq.rows(profile, "SELECT calls, file, line, reads FROM functions WHERE name = 'keep'") == [
        (sum(callers.values()), str(KEEPER), 13, None)]
    assert memq.rows(profile, SHORTFALLS) == []
    assert memq.rows(profile, """
        SELECT count(*) = count(DISTINCT site_id), max(a.line), sum(a.reads) > 0
        FROM accesses a JOIN functions f ON f.id = a.function_id
        WHERE f.name = '_PyEval_EvalFrameDefault' AND site_id NOTNULL""") == [(1, None, 1)]
    assert memq.value(profile, "SELECT sum(reads) = (SELECT reads FROM process) FROM accesses")
    assert ("contexts_capped",) not in memq.rows(profile, NOTICES)
    assert memq.value(profile, "SELECT sum(instructions) = (SELECT instructions FROM process) FROM functions")


def test_a_full_tree_costs_python_s_functions_nothing(memq, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    Path("app.py").write_text("""def leaf(n):
    return len(str(n)) + n % 7
def branch(depth):
    return sum(map(leaf, range(20))) + (depth and branch(depth - 1) + branch(depth - 1))
branch(5)
""")
    query = """SELECT calls, instructions, total_instructions FROM functions
               WHERE name IN ('leaf', 'branch') ORDER BY name"""
    whole = memq.rows(memq.profile(DEBIAN, "-S", "app.py"), query)
    full = memq.profile(DEBIAN, "-S", "app.py", options=["--max-contexts=50"])
    assert [calls for calls, _, _ in whole] == [63, 63 * 20]
    assert memq.rows(full, query) == [pytest.approx(row, rel=0.01) for row in whole]
    assert memq.rows(full, SHORTFALLS) == []


def test_with_malloc_as_the_allocator_only_its_calls_count(memq, monkeypatch):
    Path("app.py").write_text("def churn(x):\n    while x < 5000:\n        x += 1.0\nchurn(0.5)\n")
    allocs = "SELECT total(allocs) FROM sites WHERE function = 'churn'"
    assert memq.value(memq.profile(DEBIAN, "-S", "app.py"), allocs) == pytest.approx(5000, abs=10)
    monkeypatch.setenv("PYTHONMALLOC", "malloc")
    assert memq.value(memq.profile(DEBIAN, "-S", "app.py"), allocs) < 10


@pytest.mark.parametrize("version", VERSIONS)
def test_objects_are_reachable_through_what_holds_them(memq, keeper, version):
    profile = keeper(version)
    assert memq.rows(profile, "SELECT DISTINCT kind FROM leaks") == [("reachable",)]
    assert memq.value(profile, "SELECT count(*) FROM leaks WHERE root = 'Python''s collector'") > 0
    path = memq.records("script", profile, "holders")
    assert path[0]["place"] == path[1]["place"] == "Store.fill (keeper.py:24)"
    assert path[1]["size"] > 100000 and path[-1]["step"] < 12
    top = memq.records("script", profile, "retainers")[0]
    assert top["object"] == path[1]["object"] and top["retained_bytes"] > 3000 * 400
    assert memq.value(profile, """SELECT count(*) FROM shadow WHERE object_id = (
                                      SELECT object_id FROM leaks ORDER BY size DESC LIMIT 1)""") <= 32 + 1
    assert memq.rows(profile, "SELECT kind, function FROM findings") == [("unread", "Store.fill")]
    assert not {("heap_unseen",), ("interpreter_unknown",)} & {*memq.rows(profile, NOTICES)}


def test_attributes_are_reachable_in_a_block_that_held_an_object(memq):
    Path("app.py").write_text("""import os
classes = [type("Point", (), {}) for _ in range(100)]
kept = ["x" * size for size in [*range(180, 230, 8)] * 200][::3]
for _ in range(100):
    bytes(1000000)  # These push the strings out of the quarantine.
points = [each() for each in classes for _ in range(5)]
os._exit(0)
""")
    profile = memq.profile(DEBIAN, "-S", "app.py")
    assert memq.rows(profile, "SELECT DISTINCT kind FROM leaks") == [("reachable",)]


@pytest.mark.parametrize("version", ["debian", *SOAKED])
def test_a_healthy_interpreter_has_no_error_and_sees_no_change(memq, version):
    command = [python(version), "-S", KEEPER]
    blocks, variables = ast.literal_eval(memq("run", "--collect=errors", "-o", "p", "--", *command).stdout)
    assert memq.rows("p", "SELECT kind, function FROM errors") == []
    native = ast.literal_eval(subprocess.check_output(command, text=True))
    assert (blocks, variables) == (pytest.approx(native[0], rel=0.01), native[1])


@pytest.mark.soak
def test_the_debug_allocator_s_headers_hide_no_pointer(memq):
    profile = memq.profile(DEBIAN, "-S", "-X", "dev", KEEPER)
    assert memq.rows(profile, "SELECT DISTINCT kind FROM leaks") == [("reachable",)]


def test_native_and_python_frames_take_turns(memq, program):
    library = program("python/calls_back.c", "-shared", "-fPIC")
    Path("user.py").write_text(f"""import ctypes
library = ctypes.CDLL({str(library)!r})
def inner():
    global kept
    kept = bytes(8888)
    library.read_past_end(10)
def outer():
    library.call_back(ctypes.CFUNCTYPE(None)(inner))
outer()
""")
    profile = memq.profile(DEBIAN, "-S", "user.py", options=["--collect=errors"])
    own = "SELECT function, line, language FROM frames WHERE NOT in_runtime AND line NOTNULL AND stack_id = "
    stack = [("read_past_end", 15, "native"), ("inner", 6, "python"), ("call_back", 8, "native"),
             ("outer", 8, "python"), ("<module>", 9, "python")]
    assert memq.rows(profile, "SELECT kind, function FROM errors") == [("invalid_read", "read_past_end")]
    assert memq.rows(profile, own + "(SELECT stack_id FROM errors)") == stack
    places = "SELECT function, line FROM sites WHERE max_size IN (7777, 8888 + 33) ORDER BY max_size"
    assert memq.rows(profile, places) == [("call_back", 9), ("inner", 5)]
    assert memq.rows(profile, places, "--alloc-fn=call_back") == [("outer", 8), ("inner", 5)]


def test_the_log_and_the_xml_have_python_frames(memq, program):
    library = program("python/calls_back.c", "-shared", "-fPIC")
    Path("a&b.py").write_text(f"""import ctypes
def overrun():
    ctypes.CDLL({str(library)!r}).read_past_end(10)
    ctypes.CDLL({str(library)!r}).read_past_end(10)
    ctypes.CDLL(None).malloc(4321)
overrun()
""")
    run = ["run", "--collect=errors", "--leak-check=full", "-o", "p"]
    command = ["--", DEBIAN, "-S", "a&b.py"]
    log = memq(*run, "--gen-suppressions=all", *command).stderr
    lines = [int(line) for line in re.findall(r"by 0x0: overrun \(a&b.py:(\d+)\)", log)]
    assert lines[:4] == [3, 3, 4, 4] and 5 in lines  # Each error has its block's stack too.
    assert log.count("by 0x0: <module> (a&b.py:6)") == len(lines)

    memq(*run, "--xml=yes", "--xml-file=log.xml", *command)
    stack = ElementTree.parse("log.xml").find("error/stack")
    frames = [(frame.findtext("fn"), frame.findtext("file"), frame.findtext("line")) for frame in stack]
    assert frames[0] == ("read_past_end", "calls_back.c", "15")
    assert [frame for frame in frames if frame[1] == "a&b.py"] == [
        ("overrun", "a&b.py", "3"), ("<module>", "a&b.py", "6")]
    entry = re.search(r"^{\n.*?^}\n", log, re.M | re.S)[0]
    assert "Memcheck:Addr" in entry and "obj:*" not in entry


def test_an_import_has_short_stacks_that_keep_their_lines(memq):
    Path("table.py").write_text("def build():\n    return bytes(9999)\nTABLE = build()\n")
    Path("user.py").write_text("\nimport table\n")
    profile = memq.profile(DEBIAN, "-S", "user.py")
    stack = memq.value(profile, "SELECT stack_id FROM sites WHERE max_size = 9999 + 33")
    assert python_frames(memq, profile, stack) == [("build", 2), ("<module>", 3), ("<module>", 2)]
    assert memq.rows(profile, """
        SELECT p.function, g.function, c.total_instructions = f.total_instructions
        FROM contexts c JOIN contexts p ON p.id = c.parent_id JOIN contexts g ON g.id = p.parent_id
        JOIN functions f ON f.id = c.function_id WHERE c.function = 'build'""") == [
        ("<module>", "_find_and_load", 1)]
    assert memq.value(profile, "SELECT count(*) FROM contexts") < 20000


def test_runs_compare_and_merge_by_line_though_comments_move_it(memq):
    text = """def fill(n):
    a = [bytes(500) for _ in range(n)]
    b = bytes(7000)
    c = bytes(n * 100)
fill({})
"""
    profiles = []
    for comment, count in ("", 10), ("# New.\n\n", 1000):
        Path("app.py").write_text(comment + text.format(count))
        profiles.append(memq.profile(DEBIAN, "-S", "app.py"))
    query = """SELECT DISTINCT fingerprint FROM sites
               WHERE function GLOB 'fill*' AND max_size > 500 AND NOT reallocs ORDER BY line"""
    old, new = (memq.rows(profile, query) for profile in profiles)
    assert old == new and len(old) == 3
    assert "(app.py:4)" in memq("diff", *profiles).stdout
    memq("merge", "-o", "merged", profiles[1], memq.profile(DEBIAN, "-S", "app.py"))
    assert memq.rows("merged", "SELECT sum(allocs), line FROM sites WHERE max_size = 7033") == [(2, 5)]
    assert memq.value("merged", "SELECT calls FROM functions WHERE name = 'fill'") == 2
    for stacks in [], ["--stacks=calls"]:
        assert ";fill" in memq("export", "--format=folded", *stacks, profiles[1]).stdout


def test_an_unknown_version_gets_a_notice_and_no_frames(memq, program):
    profile = memq.profile(program("python/later_version.c"))
    assert memq.value(profile, "SELECT count(*) FROM notices WHERE kind = 'interpreter_unknown'") == 1
    assert memq.rows(profile, "SELECT DISTINCT language FROM frames") == [("native",)]


@pytest.mark.soak
def test_a_free_threaded_build_gets_notices_and_no_frames(memq):
    profile = memq.profile(python("python-freethreading=3.13"), "-S", KEEPER)
    assert {("interpreter_unknown",), ("heap_unseen",)} <= set(memq.rows(profile, NOTICES))
    assert memq.rows(profile, "SELECT DISTINCT language FROM frames") == [("native",)]


@pytest.mark.soak
def test_numpy_s_arrays_have_their_python_callers(memq):
    Path("user.py").write_text("import numpy\ndef build():\n    return numpy.arange(123456)\nbuild()\n")
    profile = memq.profile(python("python=3.13 numpy"), "user.py")
    stack = memq.value(profile, "SELECT stack_id FROM sites WHERE max_size = 8 * 123456")
    assert python_frames(memq, profile, stack) == [("build", 3), ("<module>", 4)]


@pytest.mark.soak
def test_compiled_code_gets_a_notice_and_no_stale_frames(memq, monkeypatch):
    monkeypatch.setenv("PYTHON_JIT", "1")
    Path("user.py").write_text("def fill():\n    for n in range(20000):\n        '%1000d' % n\nfill()\n")
    profile = memq.profile(python("python=3.14"), "-S", "user.py")
    assert ("interpreter_compiles",) in memq.rows(profile, NOTICES)
    stack = memq.value(profile, "SELECT stack_id FROM sites ORDER BY allocated_bytes DESC LIMIT 1")
    assert python_frames(memq, profile, stack) == []
