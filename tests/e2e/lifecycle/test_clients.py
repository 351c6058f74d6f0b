"""Whatever a client does, the program goes on and the other clients are served."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import PATIENCE, ROOT
from processes import BALANCE, FOREVER, KEPT, NOBODY, Client, read

STATE = "SELECT state FROM process"


def test_32_clients_each_see_one_instant_while_the_program_goes_on(memq, program):
    analysis = memq.start(program("lifecycle/churn.c"), options=["--keep-freed=100"])
    analysis.read_line()
    clients = [Client(analysis.socket) for _ in range(32)]
    instants = set()
    with ThreadPoolExecutor(len(clients)) as pool:
        while len(instants) < 5:
            for [(*totals, instant)] in pool.map(lambda client: client.ask(BALANCE), clients):
                assert len(set(totals)) == 1
                instants.add(instant)


def test_deadline_cancel_and_a_runaway_whose_client_dies(memq, live_habits):
    runaway, other = Client(live_habits.socket), Client(live_habits.socket)
    assert runaway.ask(FOREVER, timeout=0.1)["kind"] == "timeout"
    runaway.send(sql=FOREVER)
    assert other.ask(STATE) == [("running",)]
    assert runaway.ask(cancel=True)["kind"] == "cancelled"
    runaway.send(sql=FOREVER)
    runaway.close()
    assert live_habits.tell("")


def test_clients_that_stop_reading_or_send_garbage(memq, live_habits):
    deaf, noisy = Client(live_habits.socket), Client(live_habits.socket)
    deaf.send(sql="SELECT a.*, b.* FROM objects a, objects b LIMIT 20000")
    noisy.socket.sendall(b"\xff\x00{[\n" + b"[" * 100000 + b"\n")
    assert [noisy.receive()["kind"] for _ in range(2)] == ["protocol"] * 2
    assert live_habits.tell("")
    assert noisy.ask(STATE) == [("running",)]
    assert live_habits.finish().returncode == 0


@pytest.mark.parametrize("requests", [[{"command": "pause"}], [{"sql": "BEGIN"}, {"sql": STATE}]])
def test_client_dies_while_it_holds_the_program(memq, live_habits, requests):
    client = Client(live_habits.socket)
    for request in requests:
        client.ask(**request)
    client.close()
    assert live_habits.tell("")


def test_limits_and_refusals(memq, live_habits, tmp_path):
    client = Client(live_habits.socket)
    assert client.ask("SELECT 1" + " " * (1 << 20))["kind"] == "limit"
    assert client.ask("SELECT zeroblob(2000000000)")["kind"] == "limit"
    for sql in (f"ATTACH '{tmp_path}/made' AS other", f"VACUUM INTO '{tmp_path}/made'",
                "SELECT load_extension('x')", "PRAGMA writable_schema = ON", "CREATE TABLE t (a)"):
        assert client.ask(sql)["kind"] == "denied", sql
    assert "kind" in client.ask("DELETE FROM objects")
    assert not (tmp_path / "made").exists()
    client.ask("CREATE TEMP TABLE mark AS SELECT state FROM process")
    assert client.ask("SELECT * FROM mark") == [("running",)]
    others = [Client(live_habits.socket) for _ in range(64)]
    assert others[-1].receive()["kind"] == "limit"
    assert others[-2].ask(STATE) == [("running",)]


def test_the_documented_client(memq, live_habits):
    text = (ROOT / "docs/reference/protocol.md").read_text()
    code = re.search(r"```python\n(.*?)```", text, re.DOTALL)[1]
    assert len(code.splitlines()) <= 10
    output = subprocess.check_output([sys.executable, "-c", code, live_habits.socket, STATE], text=True)
    assert output == "{'state': 'running'}\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to act as another user")
def test_another_user(memq, program, prefix):
    with tempfile.TemporaryDirectory() as name:
        shared = Path(name)
        shared.chmod(0o1777)
        command = shutil.copytree(prefix, shared / "prefix", symlinks=True) / "bin/memq"

        def as_nobody(*arguments):
            return subprocess.run([command, *arguments], user=NOBODY, group=NOBODY, extra_groups=[],
                                  cwd=shared, env=os.environ | {"MEMQ_RUNTIME_DIR": f"{shared}/theirs"},
                                  capture_output=True, text=True)

        memq.start("cat", options=[f"--memq-socket={shared}/socket"], umask=0)
        assert "Permission denied" in as_nobody("sql", "socket", STATE).stderr
        (shared / "socket").chmod(0o666)
        assert "another user" in as_nobody("sql", "socket", STATE).stderr

        done = as_nobody("run", "--memq-out-file=profile", "ls")
        assert done.returncode == 0, done.stderr
        assert read(shared / "profile", "SELECT count(*) > 0, count(*) - count(kind) FROM leaks") == [(1, 0)]
        planted = memq("run", "true", env=os.environ | {"MEMQ_RUNTIME_DIR": f"{shared}/theirs"})
        assert "belongs to another user" in planted.stderr


@pytest.mark.parametrize("where, kept", [("start", 0), ("keep", 0), ("exit", 3)])
def test_pause_at(memq, program, where, kept):
    analysis = memq.start(program("obey.c"), options=[f"--pause-at={where}"])
    print("keep 3\nexit 0", file=analysis.process.stdin, flush=True)
    assert "paused" in analysis.process.stderr.readline()
    assert memq.rows(analysis, f"SELECT state, ({KEPT}) FROM process") == [("paused", kept)]
    memq("shell", analysis, input=".resume\n")
    assert analysis.finish().stdout == "3\n"
    assert read(analysis.profile, KEPT) == [(3,)]


@pytest.mark.parametrize("threads", ["", "background\n"])
def test_sigterm_ends_a_pause(memq, program, threads):
    analysis = memq.start(program("obey.c"), options=["--pause-at=keep"])
    print(f"{threads}keep 3", file=analysis.process.stdin, flush=True)
    assert "paused" in analysis.process.stderr.readline()
    os.kill(analysis.pid, signal.SIGTERM)
    assert analysis.process.wait(PATIENCE) == 128 + signal.SIGTERM
    assert read(analysis.profile, STATE) == [("signalled",)]
