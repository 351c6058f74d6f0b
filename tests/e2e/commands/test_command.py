"""What all commands share: help, usage errors, targets, formats and the socket directory."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

COMMANDS = "run ps shell sql script save report check export diff merge watch web".split()


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(memq, command):
    assert f"\n  {command} " in memq("--help").stdout
    text = memq(command, "--help").stdout
    assert text.startswith(f"Usage: memq {command} ")
    assert f"memq {command}" in text.partition("Examples:")[2]
    assert max(map(len, text.splitlines())) <= 100


def test_version(memq):
    assert memq("--version").stdout.startswith("memq 0.")


@pytest.mark.parametrize("arguments, message", [
    ([], "Usage: memq COMMAND"),
    (["frob"], "unknown command 'frob'"),
    (["sql"], "too few arguments"),
    (["sql", "a", "b", "c"], "unexpected argument 'c'"),
    (["sql", "--tsv", "a"], "unknown option --tsv"),
    (["sql", "a", "--baseline"], "--baseline needs a value"),
    (["sql", "--js", "a"], "unknown option --js; did you mean --json?"),
    (["sql", "a", "--base", "b"], "unknown option --base;"),
    (["sql", "--base=b", "a"], "unknown option --base=b;"),
    (["sql", "--format=tsv", "a"], "unknown format 'tsv'"),
    (["diff", "--baseline=a", "b", "c"], "unknown option --baseline"),
    (["sql", "a", ".resume"], "echo '.resume' | memq shell a"),
    (["script", "leaks", "a"], "the target comes first"),
    (["run", "-o", "--", "true"], "-o needs a value"),
    (["run"], "name the program"),
    (["run", "--tool=massif", "true"], "another tool"),
    (["report", "a", "--format=pdf"], "unknown format 'pdf'"),
    (["watch", "a", "--pause"], "--when"),
    (["watch", "a", "--when", "1"], "--save or --pause"),
    (["watch", "a", "--when", "1", "--pause", "--every", "soon"], "not a number of seconds"),
])
def test_wrong_usage(memq, arguments, message):
    assert message in memq(*arguments, status=2).stderr


def test_targets_that_are_no_profile(memq, habits):
    Path("notes").write_text("no database\n" * 100)
    Path("cut").write_bytes(habits.read_bytes()[:20000])
    Path("memq.out.4194303").touch()
    sqlite3.connect("foreign").executescript("CREATE TABLE t(x)").connection.close()
    sqlite3.connect(shutil.copy(habits, "newer")).executescript("PRAGMA user_version = 99").connection.close()
    expected = {"missing": "No such file", "notes": "not a memq profile", "cut": "truncated",
                "foreign": "not a memq profile", "newer": "newer", "4194302": "no running analysis has pid",
                "4194303": "did you mean its profile, memq.out.4194303"}
    for target, message in expected.items():
        assert message in memq("sql", target, "SELECT 1", status=3).stderr


def test_pid_socket_and_profile_are_all_targets(memq, live_habits):
    memq("save", live_habits, "42")
    for target in (live_habits.pid, live_habits.socket, "42"):
        assert memq.value(target, "SELECT pid FROM process") == live_habits.pid
    memq("save", "42", "copy")
    assert Path("copy").read_bytes() == Path("42").read_bytes()
    assert "No such file" in memq("save", live_habits, "nowhere/file", status=3).stderr


@pytest.mark.parametrize("option, text", [
    ("--list", "1|x,y|\n"),
    ("--csv", 'a,b,c\n1,"x,y",\n'),
    ("--format=list", "1|x,y|\n"),
    ("--box", "│ 1 │ x,y │"),
    ("--markdown", "| x,y |"),
    ("--line", "b = x,y\n"),
])
def test_formats(memq, habits, option, text):
    assert text in memq("sql", option, habits, "SELECT 1 AS a, 'x,y' AS b, NULL AS c").stdout


def test_sql_from_input_stops_at_an_error_and_points_at_it(memq, habits):
    sql = "\ufeffSELECT 1;\r\nSELECT live_byte FROM sites;\nSELECT 3"
    done = memq("sql", "--list", habits, input=sql, status=3)
    assert done.stdout == "1\n"
    assert done.stderr.splitlines() == [
        "memq: <stdin>:2: no such column: live_byte",
        "  SELECT live_byte FROM sites;",
        "         ^",
        "  Did you mean live_bytes?",
    ]


@pytest.mark.parametrize("call, value", [
    ("hex_address(255)", "0xff"),
    ("hex_address(-1)", "0xffffffffffffffff"),
    ("human_size(1023)", "1023 B"),
    ("human_size(1048575)", "1.0 MiB"),
    ("human_size(-3600136)", "-3.4 MiB"),
    ("human_size(NULL)", None),
    ("percent(1, 8)", "12.5%"),
    ("percent(1, 0)", None),
    ("place('f', '/a/b.c', 7)", "f (b.c:7)"),
    ("place('f', NULL, NULL)", "f"),
    ("short_path('/a/b.c')", "b.c"),
])
def test_sql_functions(memq, habits, call, value):
    assert memq.value(habits, f"SELECT {call}") == value


@pytest.mark.parametrize("disposition", [signal.SIG_DFL, signal.SIG_IGN])
def test_closed_pipe_ends_quietly(habits, disposition):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(["memq", "sql", habits, "SELECT * FROM objects"], stdout=writer,
                          stderr=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(signal.SIGPIPE, disposition))
    os.close(writer)
    assert done.stderr == b""


def test_full_disk_is_an_error(habits):
    with open("/dev/full", "w") as full:
        done = subprocess.run(["memq", "sql", habits, "SELECT 1"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 3
    assert b"No space left" in done.stderr


def test_ps_lists_an_analysis_until_it_ends(memq, live_habits):
    [row] = memq.records("ps")
    assert row["command"].endswith("habits")
    assert (row["state"], row["profile"]) == ("running", str(live_habits.profile))
    assert row["live_bytes"] == memq.value(live_habits, "SELECT live_bytes FROM process")
    live_habits.finish()
    memq.wait_until(lambda: memq.records("ps") == [], "the server to end")


def test_the_pid_of_memq_run_stands_for_its_program(memq, live_habits):
    [row] = memq.records("ps")
    assert memq.value(str(row["parent_pid"]), "SELECT pid FROM process") == row["pid"]


def test_stale_sockets_are_cleared_but_not_one_about_to_listen(memq):
    folder = Path(os.environ["MEMQ_RUNTIME_DIR"])
    starting, old = f"{os.getpid()}.0.sock", f"{os.getpid()}.1.sock"
    for name in ("4194303.0.sock", starting, old):
        with socket.socket(socket.AF_UNIX) as bound:
            bound.bind(str(folder / name))
    os.utime(folder / old, (0, 0))
    os.utime(folder / starting, (2**32, 2**32))
    (folder / "4194303.1.sock").symlink_to("gone")
    (folder / "notes").touch()
    assert memq.records("ps") == []
    assert {path.name for path in folder.iterdir()} == {starting, "notes"}


def test_socket_directory_must_be_private(memq, monkeypatch):
    folder = Path(os.environ["MEMQ_RUNTIME_DIR"])
    (folder / "open").mkdir()
    (folder / "open").chmod(0o755)
    (folder / "link").symlink_to(folder)
    expected = {"open": "open to other users", "link": "symbolic link", "link/": "symbolic link",
                "x" * 100: "too long"}
    for name, message in expected.items():
        monkeypatch.setenv("MEMQ_RUNTIME_DIR", f"{folder}/{name}")
        assert message in memq("ps", status=3).stderr


def test_demo_finds_the_holder(memq):
    demo = ROOT / "examples/demo/run"
    shown = subprocess.run([demo], check=True, stdout=subprocess.PIPE, text=True, timeout=120).stdout
    assert "open_sessions" in shown.partition("holders")[2]


def test_output_to_the_file_that_is_standard_output_keeps_what_is_there(memq, habits):
    with open("log", "w") as log:
        print("before", file=log, flush=True)
        subprocess.run(["memq", "report", habits, "-o", "/dev/stdout"], stdout=log, check=True)
        print("after", file=log)
    assert Path("log").read_text() == f"before\n{memq('report', habits).stdout}after\n"
