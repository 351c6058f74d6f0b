"""`memq shell`, reading a pipe and on a terminal."""

import os
import signal
import socket
import struct
from pathlib import Path

import pexpect
import pytest

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n;"


class Terminal:
    def __init__(self, *arguments):
        plain = os.environ | {"TERM": "dumb", "INPUTRC": os.devnull}
        self.child = pexpect.spawn("memq", ["shell", "--list", *map(str, arguments)], encoding="utf-8",
                                   timeout=120, dimensions=(50, 200), env=plain)
        self.read()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    def read(self):
        self.child.expect_exact("memq> ")
        return self.child.before.splitlines()[1:]

    def ask(self, keys):
        """Type a line; return the lines printed before the next prompt."""
        self.child.sendline(keys)
        return self.read()


def test_lines_from_a_pipe(memq, habits):
    script = "\ufeff-- x\r\n.mode list\r\nSELECT 1,\r\n'a;\n.b'; SELECT 2;\n/* x;\n.help */\n.nope\nSELECT 3"
    done = memq("shell", habits, input=script, status=3)
    assert done.stdout == "1|a;\n.b\n2\n3\n"
    assert done.stderr == "memq: <stdin>:8: unknown command .nope; see .help\n"


def test_tables_and_schema_give_meanings(memq, habits):
    doc = memq.value(habits, "SELECT doc FROM _columns WHERE table_name = 'sites' AND name = 'live_bytes'")
    [line] = [line for line in memq("shell", habits, input=".schema sites").stdout.splitlines()
              if line.startswith("  live_bytes INTEGER")]
    assert line.endswith(f"-- {doc}")
    listed = memq("shell", habits, input="CREATE TEMP TABLE mine(x);\n.tables").stdout.splitlines()
    names = {line.split()[0] for line in listed}
    assert {"process", "sites", "mine"} <= names
    assert not any(name.startswith("_") for name in names)


def test_output_once_read_and_run(memq, habits):
    Path("my file.sql").write_text(".mode list\nSELECT 'read';")
    script = """.once one
        .read "my file.sql"
        SELECT 'shown';
        .output two
        .run sizes limit=1
        SELECT 'kept';
        .output
        .timer on
        SELECT 'timed';
        .quit
        SELECT 'too late';"""
    lines = memq("shell", habits, input=script).stdout.splitlines()
    assert [line.split(":")[0] for line in lines] == ["shown", "timed", "Run time"]
    assert Path("one").read_text() == "read\n"
    assert Path("two").read_text() == "64|64|5000|1\nkept\n"


@pytest.mark.parametrize("line, message", [
    (".s", "could be"),
    (".mode tsv", "unknown mode"),
    (".save", "usage: .save FILE"),
    (".read 'open", "not closed"),
    (".read loop", "nested more than 16"),
    (".output nowhere/file", "cannot write"),
    (".schema nothing", "no table matches"),
    (".since never", "no such mark"),
    (".watch 0 SELECT 1", "not a number of seconds"),
    (".pause", "not a running program"),
])
def test_command_errors(memq, habits, line, message):
    Path("loop").write_text(".read loop\n")
    assert message in memq("shell", habits, input=line, status=3).stderr


def test_without_a_target_there_must_be_one_analysis(memq):
    assert "no analysis is running" in memq("shell", status=3).stderr
    first = memq.start("cat")
    assert memq("shell", "--list", input="SELECT pid FROM process;").stdout == f"{first.pid}\n"
    memq.start("cat")
    assert "2 analyses are running" in memq("shell", status=3).stderr


def test_pause_ends_with_the_shell(memq, live_habits):
    state = "SELECT state FROM process;\n"
    done = memq("shell", "--list", live_habits, input=f".pause\n{state}.resume\n{state}.pause\n")
    assert done.stdout == "paused\nrunning\n"
    assert live_habits.tell("grow") == "grown"


def test_marks_and_options_outlast_the_program(memq, live_habits):
    live_habits.tell("grow")
    with Terminal("--alloc-fn=checked_alloc", live_habits) as terminal:
        terminal.ask(".mark start")
        live_habits.tell("grow")
        assert terminal.ask(".since start")[0].endswith("|100000|100|200000")
        live_habits.tell("grow")
        live_habits.finish()
        memq.wait_until(lambda: not live_habits.socket.exists(), "the server to end")
        notice, first, *_ = terminal.ask(".since start")
        assert "recording has ended" in notice
        assert "|new_payload (" in first and first.endswith("|200000|200|300000")


def test_watch_repeats_until_the_program_ends(live_habits):
    with Terminal(live_habits) as terminal:
        terminal.child.sendline(".watch 0.01 SELECT upper(state) FROM process")
        terminal.child.expect("RUNNING.*RUNNING")
        live_habits.finish()
        assert terminal.read()[-1] == "EXITED"


def test_killed_server_is_not_replaced_by_an_old_profile(habits, live_habits):
    live_habits.profile.write_bytes(habits.read_bytes())
    with socket.socket(socket.AF_UNIX) as client, Terminal(live_habits) as terminal:
        client.connect(str(live_habits.socket))
        server, _, _ = struct.unpack("3i", client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        os.kill(server, signal.SIGKILL)
        assert "is gone, and did not save" in terminal.ask("SELECT pid FROM process;")[0]
    assert live_habits.finish().returncode == 0


@pytest.mark.parametrize("kind", ["habits", "live_habits"])
def test_ctrl_c_cancels_the_query_or_the_line(memq, request, kind):
    with Terminal(request.getfixturevalue(kind)) as terminal:
        terminal.child.sendline(ENDLESS)
        terminal.child.expect_exact("querying, ")
        terminal.child.sendintr()
        terminal.child.expect_exact("cancelled")
        terminal.read()
        terminal.child.sendline("SELECT 'unfinished")
        terminal.child.expect_exact("...> ")
        terminal.child.sendintr()
        terminal.read()
        assert terminal.ask("SELECT 6 * 7;") == ["42"]


def test_completion_and_history(memq, habits):
    with Terminal(habits) as terminal:
        assert terminal.ask(".mod\tlis\t") == []
        assert terminal.ask("SELECT max(realloc_cop\t) FROM site_tim\t, sites;") == ["4500"]
        assert terminal.ask(".run tempo\tlimit=1")[0].split("|")[2] == "5000"
        terminal.child.sendline("SELECT 6 *")
        assert terminal.ask("7;")[-1] == "42"
        terminal.child.sendeof()
        terminal.child.expect(pexpect.EOF)
    with Terminal(habits) as terminal:
        assert terminal.ask("\x10")[-1] == "42"  # Ctrl-P recalls both lines.


def test_completion_of_types_and_fields(memq, program):
    live = memq.start(program("data/library.cpp"), options=["--collect=variables"])
    assert live.read_line() == "ready"
    with Terminal(live) as terminal:
        assert terminal.ask(".inst\tstruct shop::Ca\t")[-1] == "memq: the table `cart` has the 2 instances"
        assert terminal.ask('SELECT DISTINCT visi\t, "items.cap\t FROM cart;') == ["3|10"]
        assert terminal.ask("CREATE VIRTUAL TABLE temp.i USING instances('shop::It\t);") == []
        assert terminal.ask("SELECT max(price) FROM i;") == ["99"]


def test_a_terminal_is_told_of_an_empty_result(memq, habits):
    with Terminal(habits) as terminal:
        terminal.ask(".mode box")
        assert terminal.ask("SELECT 1 WHERE 0;") == ["memq: no rows"]
        assert terminal.ask("CREATE TEMP TABLE t(a);") == []
    assert memq("sql", habits, "SELECT 1 WHERE 0").stderr == ""


def test_help_and_quit_need_no_dot(memq, habits):
    shown = memq("shell", "--list", habits, input="help\nSELECT 1 AS\nquit;\nquit;\nSELECT 'late';\n").stdout
    assert ".tables" in shown and shown.endswith("\n1\n")
