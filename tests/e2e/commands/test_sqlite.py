"""SQLite's own clients, with memq's extension. The oracle for a running program is its snapshot."""

import collections
import contextlib
import json
import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
from pathlib import Path

import pytest
from conftest import PATIENCE, ROOT, wait_until
from processes import BALANCE, load_extension, server_of

# Too many objects to fetch for a join.
LARGE = "-DNODES_PER_STEP=2000"
LOOKUPS = "SELECT o.size FROM json_each(?) ids CROSS JOIN objects o ON o.id = ids.value"
NODES = "SELECT live_objects FROM process"


def connect(analysis, path=":memory:", **options):
    db = load_extension(sqlite3.connect(path, **options))
    assert value(db, "SELECT memq_connect(?)", analysis.pid) == analysis.pid
    return db


def value(db, sql, *parameters):
    [(only,)] = db.execute(sql, parameters)
    return only


def failure(db, sql, *parameters):
    with pytest.raises(sqlite3.OperationalError) as caught:
        db.execute(sql, parameters).fetchall()
    return str(caught.value)


def plan(db, sql):
    return "\n".join(row[-1] for row in db.execute(f"EXPLAIN QUERY PLAN {sql}"))


@pytest.fixture
def large(memq, program):
    analysis = memq.start(program("habits.c", LARGE), options=["--collect=variables"])
    assert analysis.read_line() == "ready"
    return analysis


def test_it_uses_only_the_clients_sqlite(memq):
    library = f"{memq('--tool-dir').stdout.strip()}/sqlite/memq.so"
    symbols = subprocess.check_output(["nm", "-D", library], text=True).splitlines()
    assert [line.split()[1:] for line in symbols if "sqlite" in line or line[0] != " "] == [
        ["T", "sqlite3_memq_functions_init"], ["T", "sqlite3_memq_init"]]


def random_query(draw):
    def constant(column):
        texts = ["'heap'", "'HEAP'", "'checked_alloc'", "'16'", "'it''s'", "16", "NULL", "x'00'"]
        numbers = ["4", "5", "16", "1000", "1e3", "16.5", "-1", "'16'", "'many'", "NULL", "9" * 19, ":n"]
        return draw.choice([":text", *(texts if column in ("kind", "function") else numbers)])

    def condition(table, depth=0):
        if depth < 2 and draw.random() < 0.3:
            left, right = condition(table, depth + 1), condition(table, depth + 1)
            return f"({left} {draw.choice(['AND', 'OR'])} {right})"
        column = draw.choice(["id", "kind", "function", "line", "size" if table == "o" else "max_size"])
        operator = draw.choice("=,=,=,IS,IS NOT,<>,<,>=,IN,NOTNULL,COLLATE NOCASE =".split(","))
        first, second = constant(column), constant(column)
        right = {"IN": f"({first}, {second})", "NOTNULL": ""}.get(operator, first)
        return f"{table}.{column} {operator} {right}"

    o, s, some = condition("o"), condition("s"), "o.id % 64 < 2"
    return draw.choice([
        f"SELECT o.id, o.size FROM objects o WHERE {o}",
        f"SELECT s.kind FROM sites s WHERE {s} AND {condition('s')}",
        f"SELECT o.id FROM objects o WHERE {o} ORDER BY o.size DESC, o.id LIMIT 5 OFFSET {draw.randrange(3)}",
        f"SELECT o.id FROM objects o WHERE {some} ORDER BY o.id DESC LIMIT 3",
        f"SELECT s.id, count(*) FROM sites s JOIN objects o ON o.site_id = s.id WHERE {o} AND {s} GROUP BY 1",
        f"SELECT s.id, m.n FROM mine m {draw.choice(['LEFT', 'RIGHT', 'CROSS'])} JOIN sites s"
        f" ON (s.id = m.n OR s.line = m.n OR s.function = m.word) AND {s}",
        "SELECT s.kind FROM mine m CROSS JOIN sites s WHERE s.kind = m.word OR s.max_size = m.n",
        f"SELECT m.n, (SELECT sum(size) FROM objects o WHERE o.id = m.n AND {o}) FROM mine m",
        f"SELECT s.id FROM sites s WHERE s.kind IN (SELECT word COLLATE NOCASE FROM mine) AND {s}",
        f"SELECT s.id FROM sites s WHERE s.id IN (SELECT n FROM mine) UNION ALL SELECT n FROM mine, sites s"
        f" WHERE s.max_size > n AND {s}",
    ])


def test_random_queries_give_what_the_snapshot_gives(memq, large):
    memq("save", large, "snapshot")
    live, saved = connect(large), sqlite3.connect(":memory:")
    saved.execute("ATTACH 'snapshot' AS snapshot")
    for table in "objects", "sites":  # As tables, with the declared types and no index.
        columns = value(live, "SELECT group_concat(name || ' ' || type) FROM pragma_table_info(?)", table)
        saved.execute(f"CREATE TABLE {table}({columns})")
        saved.execute(f"INSERT INTO {table} SELECT * FROM snapshot.{table}")
    for db in live, saved:
        db.executescript("""CREATE TABLE mine(n, word); INSERT INTO mine VALUES (4, 'heap'), (5.0, 'HEAP'),
            ('6', 'checked_alloc'), (16, NULL), (NULL, 16), (6000, 'heap'), (4, 'mmap')""")
    draw, parameters, answered = random.Random(1), {"n": 16, "text": "heap"}, 0
    for _ in range(int(os.environ.get("MEMQ_TEST_QUERIES", 120))):
        sql = random_query(draw)
        expected = collections.Counter(saved.execute(sql, parameters))
        assert collections.Counter(live.execute(sql, parameters)) == expected, sql
        answered += bool(expected)
    assert answered > 40


def test_every_table_is_there_and_a_missing_analysis_says_so(memq, live_habits):
    db = connect(live_habits)
    tables = db.execute("SELECT name, unavailable FROM _tables WHERE name NOT GLOB '_*'").fetchall()
    assert len(tables) > 40
    for table, reason in tables:
        sql = f"SELECT * FROM {table}"
        if reason:
            assert failure(db, sql) == reason
        elif table != "process":
            assert len(db.execute(sql).fetchall()) == memq.value(live_habits, f"SELECT count(*) FROM {table}")


def test_filters_keys_and_limits_are_passed_on(live_habits):
    db = connect(live_habits)
    assert plan(db, "SELECT size FROM objects WHERE id = 7 AND freed_at IS NULL").endswith(
        'SELECT "id", "size", "freed_at" FROM "objects" WHERE "id" = 7 AND "freed_at" IS NULL')
    assert plan(db, "SELECT size FROM objects ORDER BY size DESC LIMIT 3").count('"size" DESC LIMIT 3') == 1
    assert " 0= */" in plan(db, LOOKUPS.replace("?", "'[1]'"))


@pytest.mark.parametrize("options", [["--keep-freed=100"], ["--keep-freed=100", "--native"]], ids=str)
def test_a_statement_sees_one_instant(memq, program, options):
    analysis = memq.start(program("lifecycle/churn.c"), options=options)
    analysis.read_line()
    db = connect(analysis)
    correlated = """SELECT count(*) FROM sites s WHERE kind = 'heap' AND live_objects <> (
        SELECT count(*) FROM objects WHERE site_id = s.id AND freed_at IS NULL)"""
    seeds = "SELECT min(seed) = max(seed) FROM (SELECT value_of(value) AS seed FROM json_each(?))"
    instants = set()
    while len(instants) < 5:
        [(*totals, instant)] = db.execute(BALANCE.replace("instructions", "allocs"))
        assert len(set(totals)) == 1
        assert value(db, correlated) == 0
        assert value(db, seeds, str(["seed"] * 20).replace("'", '"'))
        instants.add(instant)


def test_an_open_cursor_keeps_its_instant_and_holds_nothing(live_habits):
    db = connect(live_habits)
    before = value(db, NODES)
    cursor = db.execute(f"SELECT ({NODES} WHERE pid = p.pid + 0 * s.id) FROM process p, sites s")
    assert cursor.fetchone() == (before,)
    assert live_habits.tell("") == "grown"
    assert value(db, NODES) == before + 200
    assert set(cursor) == {(before,)}


def test_a_cursor_with_lookups_to_come_lets_the_program_go_and_then_fails(large):
    db = connect(large)
    ids = str(list(range(100, 110)))
    assert len(db.execute(LOOKUPS, [ids]).fetchall()) == 10
    before = value(db, NODES)
    cursor = db.execute(LOOKUPS, [ids])
    cursor.fetchone()
    print(file=large.process.stdin, flush=True)
    wait_until(lambda: value(db, NODES) == before + 4000, "the program to go on")
    with pytest.raises(sqlite3.OperationalError, match="the program has moved on"):
        cursor.fetchall()
    assert len(db.execute(LOOKUPS, [ids]).fetchall()) == 10


def test_a_client_is_killed_in_a_statement(memq, large):
    forever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT bytes_at(i, 1) FROM n"
    load = f".load {memq('--tool-dir').stdout.strip()}/sqlite/memq"
    with subprocess.Popen(["sqlite3", ":memory:", load, "SELECT memq_connect()", forever],
                          stdout=subprocess.PIPE) as shell:
        assert shell.stdout.read(100).split() == [b"%d" % large.pid]
        shell.kill()
    assert large.tell("") == "grown"


@pytest.mark.soak
def test_a_stopped_server_is_an_error_and_can_be_used_again(live_habits):
    db, server = connect(live_habits), server_of(live_habits)
    os.kill(server, signal.SIGSTOP)
    try:
        assert "is it stopped?" in failure(db, NODES)
    finally:
        os.kill(server, signal.SIGCONT)
    assert value(db, NODES) > 600


def test_the_programs_own_data(large):
    db = connect(large)
    db.execute("CREATE VIRTUAL TABLE temp.node USING instances('struct node')")
    assert value(db, "SELECT count(*) FROM node a JOIN node b ON b.object_address = a.next") == 5999
    assert db.execute("""SELECT size, bytes_at(payload, 2), string_at(payload), string_at(1) FROM node
        JOIN objects ON address = payload WHERE object_address = value_of('list')""").fetchall() == [
        (1000, b"\0\0", "", None)]
    assert "nothing" in failure(db, "SELECT value_of('nothing')")
    assert "struct none" in failure(db, "CREATE VIRTUAL TABLE temp.t USING instances('struct none')")
    assert "temp.t" in failure(db, "CREATE VIRTUAL TABLE t USING instances('struct node')")


def test_an_ended_program_says_so_and_another_can_follow(memq, program, live_habits):
    db = connect(live_habits)
    live_habits.finish()
    for sql in NODES, BALANCE, "SELECT value_of('list')":
        assert failure(db, sql) == (
            f"the program with pid {live_habits.pid} has ended; its profile is {live_habits.profile}")
    assert "no running analysis has pid" in failure(db, "SELECT memq_connect(?)", live_habits.pid)
    assert "ATTACH" in failure(db, "SELECT memq_connect(?)", str(live_habits.profile))
    assert "takes a pid" in failure(db, "SELECT memq_connect(NULL)")
    second = memq.start(program("habits.c"))
    load_extension(db).execute("SELECT memq_connect(?)", [str(second.socket)])
    assert value(db, "SELECT pid FROM process") == second.pid


def test_a_forked_client_has_a_connection_of_its_own(live_habits):
    db = connect(live_habits)
    child = os.fork()
    is_right = False
    try:
        own = 1 + bool(child)
        is_right = all(value(db, "SELECT id FROM sites WHERE id = ?", own) == own for _ in range(100))
    finally:
        if not child:
            os._exit(not is_right)
    assert is_right and os.waitpid(child, 0)[1] == 0


def test_nothing_is_written_into_the_clients_database(habits, live_habits):
    shutil.copy(habits, "mine")
    live_habits.tell("")
    for path, uri in ("mine", False), ("file:mine?immutable=1", True):
        with contextlib.closing(connect(live_habits, path, uri=uri)) as db:
            assert value(db, "SELECT new.allocs - old.allocs FROM process new, main.process old") == 200
            assert "may not be modified" in failure(db, "DELETE FROM sites")
    assert Path("mine").read_bytes() == habits.read_bytes()


def test_a_file_cannot_reach_a_program(live_habits):
    with contextlib.closing(sqlite3.connect("strange")) as db:
        db.executescript(f"""CREATE VIEW a AS SELECT memq_connect({live_habits.pid});
            CREATE VIEW b AS SELECT value_of('list'); PRAGMA writable_schema = ON; INSERT INTO sqlite_master
            VALUES ('table', 'c', 'c', 0, 'CREATE VIRTUAL TABLE c USING memq("a")')""")
    db = connect(live_habits, "strange")
    assert "unsafe use" in failure(db, "SELECT * FROM a") and "unsafe use" in failure(db, "SELECT * FROM b")
    assert "must be temporary" in failure(db, "SELECT * FROM c")


def test_the_sql_function_loads_it_too_and_memory_needs_a_program(memq, habits):
    library = f"{memq('--tool-dir').stdout.strip()}/sqlite/memq"
    statements = [f"SELECT load_extension('{library}')", "SELECT human_size(2048)", "SELECT string_at(1)"]
    done = subprocess.run(["sqlite3", habits, *statements], capture_output=True, text=True, timeout=PATIENCE)
    assert done.stdout.split() == ["2.0", "KiB"] and "call memq_connect() first" in done.stderr


def code_in(page, language):
    [code] = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)
    return code


@pytest.mark.soak
def test_pandas_as_the_guide_shows(live_habits):
    command = ["/usr/bin/python3", "-c", code_in("guide/sqlite.md", "python")]
    text = subprocess.check_output(command, text=True, timeout=PATIENCE)
    assert re.search(r"checked_alloc \(habits.c:\d+\) +300000", text)


# Conda-forge's Python also brings a SQLite of its own, far newer than the one that memq was built with.
@pytest.mark.soak
def test_datasette_as_the_manual_shows(memq, live_habits):
    if not shutil.which("datasette"):
        pytest.skip("datasette is not on PATH; conda-forge has it")
    memq("save", live_habits, "sessions.memq")
    live_habits.tell("")
    Path("plugins").mkdir()
    Path("plugins/live.py").write_text(code_in("reference/sqlite.md", "python"))
    command = code_in("guide/sqlite.md", "sh").strip()
    page = "/sessions.json?_shape=arrayfirst&sql=SELECT+human_size(sum(size))+FROM+leaks+WHERE+size=1000"
    for option, size in ("", "293.0 KiB"), ("--plugins-dir=plugins", "390.6 KiB"):
        text = subprocess.check_output(f"{command} {option} --get '{page}'", shell=True, timeout=PATIENCE)
        assert json.loads(text) == [size]
        visit = f"{command} {option} --get '/sessions.json?sql=SELECT+memq_connect({live_habits.pid})'"
        answer = json.loads(subprocess.run(visit, shell=True, capture_output=True, timeout=PATIENCE).stdout)
        assert answer["rows"] == [[None]] if option else "no such function" in answer["error"]
