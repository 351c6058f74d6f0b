"""The program's own data in SQL: instances, value_of and the rest, and that no profile holds any."""

import base64
import gzip
import re
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAMS

SECRET = "correct-horse-battery"


def started(memq, executable, *options):
    analysis = memq.start(executable, options=options)
    assert analysis.read_line() == "ready"
    return analysis


def ask(memq, target, sql, **types):
    """The rows of `sql` as text, with a table of instances for each keyword."""
    tables = "".join(map("CREATE VIRTUAL TABLE temp.{} USING instances('{}');".format, types, types.values()))
    return memq("sql", "--list", target, tables + sql).stdout.splitlines()


def refusal(memq, target, sql):
    return memq("sql", target, sql, status=3).stderr


def check_shelves(memq, target):
    sql = "SELECT sum(unused_capacity_bytes) FROM duplicates JOIN sites ON id = site_id WHERE max_size = 8000"
    assert ask(memq, target, sql) == ["792000"]
    sql = "SELECT bytes, count FROM findings WHERE kind = 'unused_capacity' AND function GLOB '*shelves*'"
    assert ask(memq, target, sql) == ["792000|100"]


@pytest.mark.parametrize("compiler, flags", [
    ("g++", ["-O2"]), ("g++", ["-O0", "-D_GLIBCXX_USE_CXX11_ABI=0"]),
    ("clang++", []), ("clang++", ["-stdlib=libc++"])])
def test_the_cxx_libraries(memq, program, compiler, flags):
    executable = program("data/library.cpp", "-std=c++17", *flags, compiler=compiler)
    live = started(memq, executable, "--collect=variables")
    sql = 'SELECT "id:2", id, length(name), "items.size", "items.capacity", visits, label FROM c ORDER BY 1'
    assert ask(memq, live, sql, c="shop::Cart") == ["1|-1|5|2|10|3|a view", "2|-1|48|2|10|3|a view"]
    assert ask(memq, live, "SELECT price FROM i WHERE price < 99 ORDER BY 1", i="struct shop::Item") == [
        "10", "11", "20", "21"]
    names = "first.name", "shop::first.id", "first.items.size", "first.items[1].price", "first.gift->price"
    assert [memq.value(live, f"SELECT value_of('{name}')") for name in names] == ["short", 1, 2, 11, 99]
    assert memq.value(live, "SELECT value_of('first.items[2].price')") is None
    memq("save", live, "snapshot")
    check_shelves(memq, "snapshot")


@pytest.mark.parametrize("level", ["0", "2"])
def test_rusts_library(memq, level):
    source = PROGRAMS / "data/library.rs"
    subprocess.run(["rustc", "-g", f"-Copt-level={level}", source, "-o", "app"], check=True)
    live = started(memq, "./app", "--collect=variables")
    assert memq.value(live, "SELECT value_of('VISITS')") == 7
    sql = ('SELECT c.name, c.label, c."items.size", c."items.capacity", c.payment, c."payment.Card.number",'
           ' c."payment.Voucher.__0", c.discount, n.name'
           ' FROM c LEFT JOIN c n ON n.object_address = c.next ORDER BY 1')
    assert ask(memq, live, sql, c="library::Cart") == [
        "|fixed|2|10|Voucher||xmas||bob", "ada|fixed|2|10|Cash||||", "bob|fixed|2|10|Card|42||5|ada"]
    assert ask(memq, live, "SELECT price, count(*) FROM i GROUP BY 1", i="library::Item") == ["-1|3", "0|3"]
    check_shelves(memq, live)


@pytest.fixture
def oddities(memq, program):
    return started(memq, program("data/oddities.c"))


def test_values_of_every_shape(memq, oddities):
    sql = '''SELECT negative, level, stray, whole, hex(bytes), ratio, wide, counts, "full", "object_id:2"
             FROM o'''
    assert ask(memq, oddities, sql, o="odd") == ["-2|LOW|7|67305985|01020304|0.5|1.5|[1,-2,3]|abcd|9"]
    sql = "SELECT last, count(*) FROM b WHERE last = 2 AND a00 = 0 GROUP BY last"
    assert ask(memq, oddities, sql, b="struct broad") == ["2|1"]
    values = {"odd.negative": -2, " odd . next -> next->grid[1][0x2] ": 6, "odd.bytes[3]": 4, "calls": 5,
              "main::calls": 5, "oddities.c::broad[1].last": 2, "notes->text": "<b>first</b>",
              "odd.wild->level": None, "notes->next->text": None, "&odd.wild->wild->level": None,
              "notes[0].text[1]": ord("b")}
    assert {name: memq.value(oddities, f"SELECT value_of('{name}')") for name in values} == values


def test_what_cannot_be_read_is_null(memq, oddities):
    sql = ("SELECT string_at(hex_address(e)), length(bytes_at(e, 3)), bytes_at(e, 4),"
           " string_at(value_of('forbidden')), bytes_at(0x2d4000000000, 8), bytes_at(-8, 16),"
           " bytes_at(0x7fffffffffffffff, 2) FROM (SELECT value_of('edge') AS e)")
    assert memq.rows(oddities, sql) == [("xxx", 3, None, None, None, None, None)]
    assert oddities.finish().returncode == 0


def test_mistakes_are_named(memq, oddities):
    create = "CREATE VIRTUAL TABLE {} USING instances({})".format
    messages = {
        "SELECT value_of('nothing')": "no global or static variable `nothing`",
        "SELECT value_of('')": "does not start with a variable's name",
        "SELECT value_of('odd')": "name one, as in `odd.negative`",
        "SELECT value_of('odd.nil')": "`odd` has no member `nil`",
        "SELECT value_of('odd.next.level')": "`odd.next` is a pointer; use ->",
        "SELECT value_of('odd.opaque->x')": "points to void",
        "SELECT value_of('odd.counts[3]')": "`odd.counts` has fewer elements",
        "SELECT value_of('odd.counts[-1]')": "cannot read `[-1]`",
        "SELECT value_of('odd.level[1]')": "is no pointer, array or vector",
        "SELECT value_of('per_thread')": "thread-local",
        "SELECT value_of('environ')": "bytes_at(value_of('&environ'), 8)",
        "SELECT bytes_at(1, -1)": "a size from 0 to 64 MiB",
        "SELECT string_at('edge')": "takes an address",
        create("temp.t", "'struct nothing'"): "no type `struct nothing`",
        create("temp.t", "'struct unseen'"): "--collect=variables, or MEMQ_TYPE",
        create("temp.t", ""): "write CREATE VIRTUAL TABLE temp.NAME",
        create("t", "'struct odd'"): "write CREATE VIRTUAL TABLE temp.NAME",
        create("temp.t", "'struct odd'") + "; UPDATE t SET whole = 1": "read-only",
    }
    for sql, part in messages.items():
        assert part in refusal(memq, oddities, sql)


def test_the_shell_makes_a_table_that_follows_the_program(memq, oddities):
    assert oddities.tell("second") == "ready"
    done = memq("shell", oddities, input=".mode list\n.instances struct note\n.instances 'struct note'\n"
                "PRAGMA copy_views_to_temp;\n"
                "SELECT n.text FROM note m JOIN note n ON n.object_address = m.next;\n"
                "DROP TABLE note;\n")
    assert done.stdout.count("second") == 2 and done.stdout.endswith("\n<b>first</b>\n")
    assert done.stderr.count("the table `note` has the 2 instances") == 2


def test_no_profile_holds_the_programs_data(memq, program):
    live = started(memq, program("data/oddities.c"), "--collect=variables", "--save=pointers,shadow")
    assert live.tell(SECRET) == live.tell(SECRET) == "ready"
    sql = "SELECT value FROM objects CROSS JOIN _object_values ON object_id = id WHERE function = 'add_note'"
    assert f"{SECRET}\n" in [value for value, in memq.rows(live, sql)]
    memq("save", live, "snapshot")
    memq("report", "--format=html", live, "-o", "report.html")
    blocks = re.findall(r'type="application/gzip" id="memq-\w+">([^<]*)<', Path("report.html").read_text())
    live.finish()
    memq("merge", "-o", "merged", live.profile)
    files = [Path(name).read_bytes() for name in ("snapshot", "report.html", "merged", live.profile)]
    assert len(blocks) >= 2
    files += [gzip.decompress(base64.b64decode(block)) for block in blocks]
    assert not any(SECRET.encode() in each for each in files)
    for sql in ("SELECT value_of('odd.level')", "SELECT bytes_at(1, 1)", "SELECT string_at(1)",
                "CREATE VIRTUAL TABLE temp.t USING instances('struct odd')"):
        assert "only in a running program" in refusal(memq, "snapshot", sql)


def test_a_baselines_views_cannot_read_the_program(memq, oddities):
    memq("save", oddities, "snapshot")
    subprocess.run(["sqlite3", "snapshot", "CREATE VIEW peek AS SELECT value_of('odd.level')"], check=True)
    done = memq("sql", "--baseline=snapshot", oddities, "SELECT * FROM baseline.peek", status=3)
    assert "unsafe use of value_of" in done.stderr


def test_contents_merge_and_are_unknown_after_a_kill(memq, program):
    executable = program("../cases/data/duplicates.c", "-O0")
    memq("merge", "-o", "merged", memq.profile(executable), memq.profile(executable))
    sql = "SELECT live_objects, duplicate_bytes FROM duplicates WHERE function = 'copy_icon'"
    assert memq.rows("merged", sql) == [(6000, 2 * 3067904)]
    assert memq.rows("merged", "SELECT bytes FROM findings WHERE kind = 'duplicate'") == [(2 * 3067904,)]
    live = memq.start(executable, options=["--pause-at=inspect"])
    memq.wait_for_pause(live)
    subprocess.run(["kill", "-KILL", str(live.pid)], check=True)
    live.finish()
    assert memq.rows(live.profile, sql) == [(4000, None)]


def test_the_native_recorder_needs_no_accesses_for_it(memq, program):
    profile = memq.profile(program("../cases/data/duplicates.c", "-O0"), options=["--native"])
    assert memq.rows(profile, "SELECT function, bytes FROM findings") == [("copy_icon", 3067904)]
    assert memq.value(profile, "SELECT count(zero_bytes) FROM duplicates") == 0
    live = started(memq, program("data/oddities.c"), "--native")
    assert ask(memq, live, "SELECT text, value_of('calls') FROM n", n="struct note") == ["<b>first</b>|5"]
