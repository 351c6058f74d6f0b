"""`memq web` over HTTP, and the HTML report, whose backend must answer as the server does."""

import base64
import contextlib
import gzip
import http.client
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
from conftest import ROOT

SOURCE = ROOT / "tests/programs/habits.c"
COUNTER = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) "
ENDLESS = COUNTER + "SELECT count(*) FROM c WHERE n <> (SELECT pid FROM process)"
MARKUP = "</script><!--<script>alert(1)</script>"


class Server:
    def __init__(self, process):
        self.process = process
        found = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\?token=([0-9a-f]{32})\n", process.stdout.readline())
        assert found, process.stderr.read()
        self.port, self.token = int(found[1]), found[2]

    def send(self, path, body=None, **headers):
        """With a body it is a POST. A header that is None is left out."""
        headers = {"X_Memq_Token": self.token} | headers
        headers = {name.replace("_", "-"): value for name, value in headers.items() if value is not None}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, data, headers)
        return connection

    def fetch(self, *arguments, **headers):
        with contextlib.closing(self.send(*arguments, **headers)) as connection:
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def call(self, name, body=None, status=200):
        response = self.fetch(f"/api/{name}", body)
        assert response.status == status, response.text
        return json.loads(response.text)

    def query(self, sql, **members):
        return self.call("query", {"queries": [{"sql": sql, **members}]})["results"][0]

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(timeout=120)


@pytest.fixture
def web(memq):
    with contextlib.ExitStack() as stack:

        def start(*arguments, **keywords):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            process = subprocess.Popen(["memq", "web", *map(str, arguments)], text=True, **pipes, **keywords)
            stack.enter_context(process)
            stack.callback(process.kill)
            server = Server(process)
            stack.callback(lambda: server.stop() == 0 or pytest.fail(process.stderr.read()))
            return server

        yield start


def naming(profile, folder, *files):
    """A copy of a profile whose debug info also names these files."""
    copy = shutil.copy(profile, folder / "edited.memq")
    with contextlib.closing(sqlite3.connect(copy)) as db, db:
        db.executemany(
            "INSERT INTO _places(function, file) VALUES ('f', ?)", [(str(each),) for each in files]
        )
    return copy


def block(report, name):
    text = re.search(rf'id="memq-{name}">([^<]*)<', report.read_text())[1]
    return gzip.decompress(base64.b64decode(text, validate=True))


def test_only_its_own_page_with_the_token_gets_in(web, habits):
    server = web(habits)
    page = server.fetch(f"/?token={server.token}", X_Memq_Token=None)
    assert page.status == 200 and "app.js" in page.text
    assert "default-src 'none'; script-src 'self';" in page.headers["Content-Security-Policy"]
    assert page.headers["X-Content-Type-Options"] == "nosniff"
    assert page.headers["Referrer-Policy"] == "no-referrer"
    assert server.fetch("/app.js", X_Memq_Token=None).headers["Content-Type"].startswith("text/javascript")
    assert server.fetch("/api/status", Host="localhost:9", Origin="http://localhost:9").status == 200
    assert web(habits).token != server.token

    for path in "/", "/index.html", "/?token=", "/?token=" + "0" * 32, f"/api/status?token={server.token}":
        assert server.fetch(path, X_Memq_Token=None).status == 403, path
    for token in "", server.token[:-1], server.token + "0", server.token[:-1] + "x":
        assert server.fetch("/api/status", X_Memq_Token=token).status == 403
    for host in "", "example.test", "localhost.example.test", "127.0.0.1:80.example.test":
        assert server.fetch("/api/status", Host=host).status == 403, host
    for origin in "null", "http://example.test", "http://127.0.0.1:1", f"https://127.0.0.1:{server.port}":
        assert server.fetch("/api/pause", {}, Origin=origin).status == 403, origin

    listeners = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    assert [row[1] for row in listeners if row[3] == "0A" and row[1].endswith(f":{server.port:04X}")] == [
        f"0100007F:{server.port:04X}"
    ]


def test_the_programs_memory_is_behind_the_same_guards(memq, web, program):
    live = memq.start(program("data/oddities.c"))
    assert live.read_line() == live.tell("a secret") == "ready"
    server = web(live)
    body = {"queries": [{"sql": "SELECT value_of('notes->text')"}]}
    answer = server.fetch("/api/query", body)
    assert "a secret" in answer.text and answer.headers["Cache-Control"] == "no-store"
    assert "Access-Control-Allow-Origin" not in answer.headers
    for headers in ({"X_Memq_Token": None}, {"X_Memq_Token": "0" * 32}, {"Host": "example.test"},
                    {"Origin": "http://example.test"}, {"Origin": "null"}):
        for path in "/api/query", f"/api/query?token={server.token}", "/app.js/../api/query":
            refused = server.fetch(path, body, **headers)
            assert refused.status == 403 and "a secret" not in refused.text, (path, headers)


def test_bad_requests_are_told_why(web, habits):
    server = web(habits)
    one = {"sql": "SELECT 1"}
    for path, body, status, words in [
        ("/../../etc/passwd", None, 404, "nothing at"),
        ("/api/query", None, 405, "takes POST"),
        ("/api/query", "{", 400, "not JSON"),
        ("/api/query", "[" * 100000, 400, "not JSON"),
        ("/api/query", {}, 400, "must be an array"),
        ("/api/query", {"queries": [one] * 257}, 400, "at most 256"),
        ("/api/query", {"queries": [{"sql": 1}]}, 400, "a query is"),
        ("/api/query", {"queries": [{"sql": "SELECT 1\0 oops"}]}, 400, "NUL"),
        ("/api/query", {"queries": [one | {"max_rows": 10**7}]}, 400, "from 0 to 1000000"),
        ("/api/query", {"queries": [one | {"params": {"a": {"int": "1" * 30}}}]}, 400, "no SQL value"),
        ("/api/query", {"queries": [{"sql": "SELECT zeroblob(129 << 20)"}]}, 422, "128 MiB"),
        ("/api/csv", {"sql": "SELEC"}, 422, "syntax error"),
        ("/api/source", None, 400, "?path="),
        ("/api/pause", {}, 409, "not a running program"),
        ("/api/save", {}, 409, "saved profile already"),
    ]:
        response = server.fetch(path, body)
        assert (response.status, words in response.text) == (status, True), response.text
    assert server.fetch("/api/query", "", Content_Length="5000000").status == 413
    assert server.fetch("/api/query", "", Transfer_Encoding="chunked").status == 411


def test_bad_command_lines_are_told_why(memq, web, habits):
    for arguments, status, words in [
        (["web", "missing"], 3, "cannot open missing"),
        (["web", habits, "--port", "65536"], 2, "up to 65535"),
        (["web", habits, "--port", web(habits).port], 3, "already in use"),
        (["web", habits, "--source-map", "old"], 2, "OLD=NEW"),
        (["web", habits, "--baseline", "missing"], 3, "missing"),
        (["report", habits, "--format=html", "--baseline", "missing", "-o", "r.html"], 3, "missing"),
        (["report", habits, "--format=html", "--section", "peak"], 2, "--section"),
        (["report", habits, "--format=html", "-o", "no/such"], 3, "cannot write"),
    ]:
        assert words in memq(*arguments, status=status).stderr


def test_values_and_rows(web, habits):
    server = web(habits)
    params = {"big": {"int": str(-(2**63))}, "blob": {"blob": "00ff"}, "real": 0.1}
    sql = "SELECT (1 << 53) - 1, 1 << 53, :big, :blob, :real, :absent, CAST(x'41ffc3a9e282' AS TEXT), -1e999"
    assert server.query(sql, params=params)["rows"] == [
        [
            2**53 - 1,
            {"int": str(2**53)},
            params["big"],
            params["blob"],
            0.1,
            None,
            "A\ufffdé\ufffd\ufffd",
            "-Inf",
        ]
    ]
    assert server.query(COUNTER + "SELECT n FROM c", max_rows=2) == {
        "columns": ["n"],
        "rows": [[1], [2]],
        "truncated": True,
    }
    assert not server.query("VALUES (1), (2)", max_rows=2)["truncated"]
    assert server.query("SELECT sise FROM objects")["error"]["message"].endswith("did you mean size?")
    csv = server.fetch(
        "/api/csv", {"sql": COUNTER + "SELECT n, :a AS a FROM c LIMIT 100001", "params": {"a": "=1"}}
    )
    assert csv.text.startswith("n,a\r\n1,'=1\r\n") and csv.text.endswith("100001,'=1\r\n")


def test_sql_leaves_nothing_behind(web, habits, tmp_path):
    server = web(habits)
    for sql in (
        f"ATTACH '{habits}' AS x",
        "VACUUM INTO 'copy'",
        "/**/begin",
        "SAVEPOINT a",
        "DELETE FROM notices",
    ):
        assert server.query(sql)["error"]["kind"] == "denied", sql
    assert not (tmp_path / "copy").exists()
    assert server.query("CREATE TEMP TABLE process AS SELECT 7; SELECT * FROM process")["rows"] == [[7]]
    assert server.query("SELECT state FROM process")["rows"] == [["exited"]]


def test_a_replaced_profile_is_followed(web, habits, tmp_path):
    count = "SELECT count(*) FROM _places WHERE file = '/new.c'"
    profile = shutil.copy(habits, tmp_path / "profile")
    server = web(profile)
    assert server.query(count)["rows"] == [[0]]
    os.replace(naming(habits, tmp_path, "/new.c"), profile)
    assert server.query(count)["rows"] == [[1]]


def test_options_apply_to_every_connection(web, habits, tmp_path):
    (tmp_path / "app.js").write_text("mine")
    environment = os.environ | {"MEMQ_WEB_ASSETS": str(tmp_path)}
    server = web(habits, "--alloc-fn", "checked_alloc", "--baseline", habits, env=environment)
    assert server.fetch("/app.js").text == "mine"
    server.query("CREATE TEMP TABLE spoils_the_connection(x)")
    for table in "sites", "baseline.sites":
        assert server.query(f"SELECT count(*) FROM {table} WHERE function = 'checked_alloc'")["rows"] == [[0]]


def test_a_mark_is_private_and_goes_with_the_terminal(web, habits, live_habits, tmp_path):
    assert "only a running program" in web(habits).fetch("/api/mark", {}).text
    (temporary := tmp_path / "temporary").mkdir()
    server = web(live_habits.pid, "--alloc-fn", "checked_alloc", env=os.environ | {"TMPDIR": str(temporary)},
                 preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    assert server.call("status")["baseline"] is None
    for _ in range(2):
        server.call("mark", {})
    assert "marked_at" in server.call("status")["baseline"]
    assert server.query("SELECT pid FROM baseline.process")["rows"] == [[live_habits.pid]]
    assert [path.stat().st_mode & 0o777 for path in temporary.iterdir()] == [0o700]
    server.process.send_signal(signal.SIGHUP)
    assert server.process.wait(timeout=120) == 0
    assert list(temporary.iterdir()) == []


def test_only_named_source_is_served(web, habits, tmp_path):
    folder = tmp_path / "src"
    (folder / "include/c++/12").mkdir(parents=True)
    for name in "good.c", "unnamed.c", "id_rsa", "include/c++/12/vector":
        (folder / name).write_bytes(b"caf\xe9\r\n")
    (folder / "alias.h").symlink_to("good.c")
    (folder / "key.c").symlink_to("id_rsa")
    (folder / "folder.c").mkdir()
    os.mkfifo(folder / "pipe.c")
    (folder / "binary.c").write_bytes(b"a\0")
    (folder / "huge.c").touch()
    os.truncate(folder / "huge.c", 17 << 20)
    served = ["good.c", "alias.h", "include/c++/12/vector"]
    refused = {
        "id_rsa": "its name",
        "key.c": "its name",
        "folder.c": "regular",
        "pipe.c": "regular",
        "binary.c": "not text",
        "huge.c": "too large",
        "gone.c": "No such file",
    }
    profile = naming(habits, tmp_path, *(f"/old/{name}" for name in [*served, *refused]), "/older/good.c")
    os.utime(folder / "good.c", (2**32, 2**32))
    server = web(profile, "--source-map", f"/old/={folder}")

    assert server.call(f"source?path={quote(str(SOURCE))}") == {"text": SOURCE.read_text(), "stale": False}
    for name, stale in zip(served, [True, True, False]):
        assert server.call(f"source?path=/old/{quote(name)}") == {"text": "caf\ufffd\r\n", "stale": stale}
    server.query("CREATE TEMP TABLE _places AS SELECT 1 AS id, '/old/unnamed.c' AS file")
    for name, words in (refused | {"unnamed.c": "names no file", "../older/good.c": "names no file"}).items():
        assert words in server.call(f"source?path=/old/{name}", status=404)["error"]["message"], name
    assert (
        "/older/good.c: No such" in server.call("source?path=/older/good.c", status=404)["error"]["message"]
    )


def test_live_program(memq, web, live_habits, tmp_path):
    def state():
        return memq.value(live_habits, "SELECT state FROM process")

    server = web(live_habits)
    status = server.call("status")
    assert (status["live"], status["state"], status["pid"]) == (True, "running", live_habits.pid)
    assert server.query(COUNTER + "SELECT n FROM c", max_rows=1)["rows"] == [[1]]
    assert server.call(f"source?path={quote(str(SOURCE))}")["stale"] is False

    # A slow query holds the program, but not the server. Dropping it lets the program go on.
    slow = server.send("/api/query", {"queries": [{"sql": ENDLESS}] * 3})
    assert server.call("status")["live"] and server.fetch("/app.css").status == 200
    assert server.query("SELECT pid FROM process")["rows"] == [[live_habits.pid]]
    slow.close()
    assert server.query("COMMIT; BEGIN; SELECT * FROM process")["error"]["kind"] == "denied"
    assert live_habits.tell("") == "grown"

    paths = [Path(server.call("save", {})["path"]) for _ in range(2)]
    assert paths == [tmp_path / f"memq.out.{live_habits.pid}.snapshot{n}" for n in (1, 2)]
    assert memq.value(paths[1], "SELECT pid FROM process") == live_habits.pid

    for action, expected in ("pause", "paused"), ("resume", "running"), ("pause", "paused"):
        server.call(action, {})
        assert server.call("status")["state"] == state() == expected
    with contextlib.closing(server.send("/api/query", {"queries": [{"sql": ENDLESS}]})):
        server.call("status")
        assert server.stop() == 0
    assert live_habits.tell("") == "grown"

    memq("report", live_habits, "--format=html", "-o", "live.html")
    assert json.loads(block(tmp_path / "live.html", "catalog"))["status"]["live"] is False

    server = web(live_habits)
    live_habits.finish()
    assert server.query("CREATE TEMP TABLE t(x); SELECT state FROM process")["rows"] == [["exited"]]
    assert server.query("SELECT state FROM process")["rows"] == [["exited"]]
    status = server.call("status")
    assert (status["live"], status["state"], status["profile"]) == (False, "exited", str(live_habits.profile))


def function_calls(functions):
    """A query for each function, over values of every type and at the edges of rounding."""
    numbers = "0, 1, -1, 3, 8, 16, 2000, 0.5, -0.2, 1023.49, 1023.5, 1280, -1280, 1048524, 1048525, 1 << 62"
    others = "9223372036854775807, NULL, '', '12', ' 1e3 ', '1x', 'a/b.c', 'a/', '/', 'é', x'41'"
    for function in functions:
        names = "abc"[: len(function["parameters"].split(","))]
        values = others if len(names) == 3 else f"{numbers}, {others}"
        rows = ", ".join(f"({value})" for value in values.split(", "))
        arguments, tables = ", ".join(f"{each}.x" for each in names), ", ".join(f"v {each}" for each in names)
        # A double has no more than 15 certain digits.
        yield (
            f"WITH v(x) AS (VALUES {rows}) SELECT {arguments}, {function['name']}({arguments}) FROM {tables}"
            + (" WHERE abs(a.x) < 1e9 OR a.x IS NULL" if function["name"] == "percent" else "")
        )


def test_report_answers_as_the_server_does(memq, web, habits, tmp_path):
    hostile = tmp_path / "<b>.c"
    hostile.write_text(MARKUP)
    profile = naming(habits, tmp_path, hostile)
    with contextlib.closing(sqlite3.connect(profile)) as db, db:
        db.execute("UPDATE process SET command = ?", [MARKUP])
    assert "source files; --no-source" in memq("report", profile, "--format=html", "-o", "r.html").stderr
    page = (tmp_path / "r.html").read_text()
    assert "alert(1)" not in page and "Apache License" in page and "preact" in page

    server = web(profile)
    schema, scripts = server.call("schema"), server.call("scripts")
    assert {"name": "limit", "default": 20, "doc": "How many rows to show."} in scripts[3]["params"]
    assert {table["name"] for table in schema["tables"]} >= {"sites", "errors"}
    values = "SELECT :a AS a, 1 << 60, x'00ff', NULL, '', '=1', 'a,\"', -2, 0.25, ';' AS last -- ;"
    queries = [{"sql": sql} for sql in function_calls(schema["functions"])]
    queries += [
        {"sql": each["sql"], "params": {p["name"]: p["default"] for p in each["params"]}} for each in scripts
    ]
    queries += [
        {"sql": values, "params": {"a": {"int": str(2**63 - 1)}}},
        {"sql": "SELECT typeof(:a), typeof(:b), :c", "params": {"a": 2**40, "b": 0.5, "c": {"blob": "01"}}},
        {"sql": COUNTER + "SELECT n FROM c", "max_rows": 3},
        {"sql": "CREATE TEMP TABLE t AS SELECT 1 AS x; SELECT x FROM t; -- The end."},
        {"sql": "SELECT * FROM errors"},
        {"sql": "SELEC"},
        {"sql": ""},
    ]
    refused = [
        {"sql": sql} for sql in ("COMMIT", "ATTACH 'x' AS x", "DELETE FROM notices", "DELETE FROM sites")
    ]
    calls = [
        ["status"],
        ["schema"],
        ["scripts"],
        ["source", str(hostile)],
        ["source", "constructor"],
        ["csv", {"sql": values}],
        ["query", queries],
        ["query", refused + [{"sql": "SELECT * FROM t"}]],
        ["abandon", [{"sql": ENDLESS}]],
        ["query", [{"sql": "SELECT 1"}]],
    ]
    driver = ["node", ROOT / "memq/web/ui/test/call_report.mjs", "r.html"]
    done = subprocess.run(
        driver, input=json.dumps(calls), stdout=subprocess.PIPE, text=True, check=True, timeout=120
    )
    output = json.loads(done.stdout)
    *facts, results, refusals, abandoned, [after] = output["answers"]

    assert output["complaints"] == []
    assert facts == [
        server.call("status") | {"profile": None},
        schema,
        scripts,
        {"text": MARKUP, "stale": False},
        None,
        server.fetch("/api/csv", {"sql": values}).text,
    ]
    expected = server.call("query", {"queries": queries})["results"]
    for query, result, wanted in zip(queries, results, expected, strict=True):
        assert result == wanted, query["sql"]
    assert expected[-3]["error"] == {
        "kind": "unavailable",
        "message": "this table needs a run with --collect=errors",
    }
    assert [each["error"]["kind"] for each in refusals] == ["denied"] * 4 + ["sql"]
    assert (abandoned["error"]["kind"], after["rows"]) == ("TimeoutError", [[1]])


def test_report_of_many_objects_keeps_totals(memq, habits, tmp_path, monkeypatch):
    profile = shutil.copy(habits, tmp_path / "many.memq")
    with contextlib.closing(sqlite3.connect(profile)) as db:
        db.executescript(
            f"""
            CREATE TEMP TABLE more AS {COUNTER} SELECT n + 1000000 AS id, n FROM c LIMIT 172000;
            INSERT INTO _objects(id, kind, size, site_id, freed_at)
            SELECT id, 'heap', iif(n % 9, 8, 1 + n % 7), (SELECT max(id) FROM _sites),
                   iif(n > 150000, n, NULL)
            FROM more;
            INSERT INTO _leaks(object_id, site_id, size, retained_bytes, kind, held_by)
            SELECT id, site_id, size, size, iif(id % 50, 'indirect', 'definite'),
                   iif(id % 50 > 1, id - 1, NULL)
            FROM _objects WHERE id > 1000000 AND freed_at IS NULL"""
        )
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    options = ["--alloc-fn", "checked_alloc"]
    memq("report", profile, "--format=html", "--no-source", *options, "-o", "r.html")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["many.memq", "r.html"]
    assert json.loads(block(tmp_path / "r.html", "catalog"))["sources"] == {}
    slim = tmp_path / "slim.memq"
    slim.write_bytes(block(tmp_path / "r.html", "profile"))

    for sql in [
        "SELECT function, site_id, kind, root, held_by IS NULL, count(*), sum(size) FROM leaks"
        " GROUP BY 2, 3, 4, 5",
        "SELECT dropped_objects + (SELECT count(freed_at) FROM objects) FROM process",
        "SELECT * FROM objects ORDER BY size DESC, id LIMIT 100",
        "SELECT * FROM sites",
        "SELECT * FROM findings",
    ]:
        assert memq.rows(slim, sql) == memq.rows(profile, sql, *options), sql
    for script in "holders", "retainers":
        assert memq.records("script", slim, script) == memq.records("script", *options, profile, script)
    left_out = memq.value(profile, "SELECT count(*) FROM objects") - memq.value(
        slim, "SELECT count(*) FROM objects"
    )
    assert left_out > 100000
    assert f": {left_out}." in memq.value(slim, "SELECT message FROM notices WHERE kind = 'objects_capped'")
    folded = memq.value(slim, "SELECT count(*) FROM leaks WHERE object_id IS NULL")
    assert f": {folded}." in memq.value(slim, "SELECT message FROM notices WHERE kind = 'leaks_capped'")


def test_matches_across_depths_follow_the_program(web, memq, program, shared_profile, live_habits):
    shallow = shared_profile(program("habits.c"), options=("--num-callers=2",))
    server = web(live_habits, f"--baseline={shallow}")
    counts = []
    for spelling in "site_matches", '"SITE_MATCHES"', "temp.Site_Matches":
        counts.append(memq.value(live_habits, "SELECT count(*) FROM sites"))
        assert server.query("SELECT 1 -- site_matches")["rows"] == [[1]]
        assert server.query(f"SELECT count(*) FROM {spelling} WHERE NOT is_baseline")["rows"] == [counts[-1:]]
        assert live_habits.tell("") == "grown"
    assert counts[0] < counts[1]
    live_habits.finish()
    assert server.query("SELECT count(*) FROM site_matches WHERE NOT is_baseline")["rows"] == [counts[-1:]]
