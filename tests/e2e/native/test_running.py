"""A native run while it lasts, and each way in which it can end."""

import contextlib
import os
import random
import select
import signal
import time
from pathlib import Path

import pytest
from processes import BALANCE, KEPT, Client, read, server_of

NATIVE = ["--native"]
ENDING = "SELECT state, exit_code, signal FROM process"
KINDS = "SELECT size, kind, count(*) FROM leaks WHERE size > 999 OR kind <> 'reachable' GROUP BY 1, 2"


def collector_of(analysis):
    """It has adopted the server."""
    pid = int(Path(f"/proc/{server_of(analysis)}/stat").read_text().rpartition(")")[2].split()[1])
    assert Path(f"/proc/{pid}/comm").read_text() == "memq-collector\n"
    return pid


@pytest.fixture
def holders(memq, program):
    analysis = memq.start(program("native/holders.c", "-O2"), options=NATIVE)
    assert analysis.read_line() == "ok"
    return analysis


def test_leaks_are_found_live_and_at_exit_without_disturbing_threads(memq, holders):
    held = [(1001, "reachable", 1), (1002, "reachable", 1)]
    assert memq.rows(holders, KINDS) == held
    assert holders.tell("") == "ok"
    assert memq.rows(holders, KINDS) == [(1000, "definite", 1), *held]
    root = memq.value(holders, "SELECT root FROM leaks WHERE size = 1002")
    assert root == "thread-local storage of thread 2"
    assert holders.finish().returncode == 0
    assert memq.rows(holders.profile, KINDS) == [(1000, "definite", 1), *held]
    assert memq.rows(holders.profile, "SELECT name, ended_at IS NOT NULL FROM threads") == [
        ("holders", 0), (None, 0), ("poller", 0), (None, 1)]


def test_queries_cut_no_call_short_and_put_off_no_timeout(memq, program):
    analysis = memq.start(program("native/waits.c", "-O2"), options=NATIVE)
    assert analysis.read_line() == "tick"
    with contextlib.closing(Client(analysis.socket)) as client:
        def has_ticked():
            assert client.ask("SELECT kind FROM leaks WHERE size = 1001") == [("reachable",)]
            return select.select([analysis.process.stdout], [], [], 0)[0]
        memq.wait_until(has_ticked, "the timeout")
    assert analysis.finish().stdout.splitlines()[-1] == f"{1 << 22} 6"


def test_a_transaction_can_ask_for_leaks_after_other_tables(holders):
    with contextlib.closing(Client(holders.socket)) as client:
        assert client.ask("BEGIN") == [] and client.ask("SELECT recorder FROM process") == [("native",)]
        assert client.ask("SELECT kind FROM leaks WHERE size = 1001") == [("reachable",)]


def test_each_statement_sees_one_instant_of_busy_threads(memq, program):
    analysis = memq.start(program("native/stress.c"), 0, options=NATIVE)
    with contextlib.closing(Client(analysis.socket)) as client:
        for _ in range(10):
            [(live, of_objects, of_sites, _)] = client.ask(BALANCE)
            assert live == (of_objects or 0) == (of_sites or 0)
            assert client.ask("SELECT count(*) FROM leaks WHERE kind IN ('definite', 'indirect')") == [(0,)]


def test_a_pause_stops_all_threads(memq, program):
    analysis = memq.start(program("native/stress.c"), 0, options=NATIVE)
    allocs = "SELECT allocs FROM process"
    with contextlib.closing(Client(analysis.socket)) as client:
        client.ask(command="pause")
        before = client.ask(allocs)
        memq.wait_until(lambda: all(task.joinpath("stat").read_text().rpartition(")")[2].split()[0] == "t"
                                    for task in Path(f"/proc/{analysis.pid}/task").iterdir()), "the stop")
        assert client.ask(allocs) == before
        client.ask(command="resume")
        memq.wait_until(lambda: client.ask(allocs) > before, "more allocations")


@pytest.mark.parametrize("where", ["start", "exit"])
def test_pause_at(memq, where):
    analysis = memq.start("true", options=[*NATIVE, f"--pause-at={where}"])
    memq.wait_for_pause(analysis)
    memq("shell", analysis, input=".resume\n")
    done = analysis.finish()
    assert done.returncode == 0 and f"{where}; to go on: memq shell {analysis.pid}" in done.stderr


def test_sigterm_ends_a_pause_and_reaches_the_program(memq):
    analysis = memq.start("cat", options=[*NATIVE, "--pause-at=start"])
    memq.wait_for_pause(analysis)
    os.kill(analysis.pid, signal.SIGTERM)
    assert analysis.process.wait(60) == 128 + signal.SIGTERM
    assert memq.rows(analysis.profile, ENDING) == [("signalled", None, signal.SIGTERM)]


@pytest.mark.parametrize("script, status, ending", [
    ("exit 3", 3, ("exited", 3, None)),
    ("kill -SEGV $$", 139, ("signalled", None, 11)),
    ("kill -KILL $$", 137, ("killed", None, 9)),
    ("exec true", 0, ("exec", None, None)),
])
def test_endings(memq, script, status, ending):
    assert memq.rows(memq.profile("bash", "-c", script, options=NATIVE, status=status), ENDING) == [ending]


@pytest.mark.parametrize("kills", [4, pytest.param(200, marks=pytest.mark.soak)])
def test_a_kill_at_any_moment_leaves_a_sound_profile(memq, program, kills):
    delays = random.Random(kills)
    for _ in range(kills):
        analysis = memq.start(program("native/stress.c"), 0, options=[*NATIVE, "--keep-freed=1000"])
        time.sleep(delays.uniform(0, 0.1))
        os.kill(analysis.pid, signal.SIGKILL)
        assert analysis.finish().returncode == 137
        assert read(analysis.profile, "PRAGMA integrity_check") == [("ok",)]
        [(live, of_objects, of_sites, _)] = read(analysis.profile, BALANCE)
        assert live == (of_objects or 0) == (of_sites or 0)
        assert read(analysis.profile, """SELECT state, allocs = (SELECT total(allocs) FROM threads),
            live_objects < 400 FROM process""") == [("killed", 1, 1)]
        analysis.profile.unlink()


def test_the_program_outlives_its_collector(memq, program):
    analysis = memq.start(program("native/stress.c"), 30, options=[*NATIVE, "--pause-at=start"])
    memq.wait_for_pause(analysis)
    os.kill(collector_of(analysis), signal.SIGKILL)
    assert analysis.finish().stdout.split()[0] == str(30 * 12 * 4000)


def test_a_dead_server_is_replaced(memq, holders):
    os.kill(server_of(holders), signal.SIGKILL)
    assert holders.tell("") == "ok"
    assert holders.finish().returncode == 0
    assert memq.value(holders.profile, "SELECT allocs FROM sites WHERE function = 'lose'") == 1


@pytest.mark.parametrize("traces, commands", [("no", ["bash", "bash"]), ("yes", ["bash", "bash", "ls"])])
def test_children(memq, traces, commands):
    """The subshell stays, and the child that becomes ls does not."""
    memq("run", "-q", *NATIVE, f"--trace-children={traces}", "-o", "p %p",
         "bash", "-c", "(cd /); ls; exit 0")
    profiles = list(Path().glob("p *"))
    found = [memq.value(each, "SELECT command FROM process").split()[0] for each in profiles]
    assert sorted(found) == commands
    memq("merge", "-o", "all", *profiles)
    assert memq.value("all", "SELECT children FROM process") == 2


def test_a_busy_server_forks_and_becomes_a_daemon(memq, program):
    analysis = memq.start(program("obey.c"), options=NATIVE)
    for line, answer in [("close-all", 0), ("threads 300", 300), ("background", 0), ("keep 5", 5),
                         ("fork 7", 0), ("system true", 0), ("generate", 15), ("wait", -1)]:
        assert analysis.tell(line) == str(answer)
    daemon = analysis.tell("daemon")
    assert analysis.tell("keep 1") == "1"
    memq.wait_until(lambda: int(daemon) in [row["pid"] for row in memq.records("ps")], "the daemon's server")
    assert memq.value(daemon, KEPT) == 20
    assert memq.rows(daemon, "SELECT * FROM leaks WHERE function = 'keep' AND kind <> 'reachable'") == []
    analysis.finish()
    memq.wait_until(lambda: not memq.records("ps"), "the daemon's profile")
    assert sorted(memq.value(path, KEPT) for path in Path().glob("profile1*")) == [12, 19, 20]


def test_sampling_keeps_memory_flat(memq, program):
    """The program starts a thread and a phase for each request, without end."""
    options = [*NATIVE, "--sample=4096", "--keep-freed=100"]
    analysis = memq.start(program("native/requests.c"), options=options)
    shared = [Path(f"/proc/{pid}/fd/4") for pid in (server_of(analysis), collector_of(analysis))]

    def bytes_after(threads):
        memq.wait_until(lambda: int(analysis.tell("")) > threads, "more threads")
        assert memq.value(analysis, "SELECT count(*) FROM threads") < 1100
        return [file.stat().st_blocks * 512 for file in shared]

    arena, channel = bytes_after(2000)
    timeline = 2 * 513 * 3000  # It fills both halves of its region in time.
    later_arena, later_channel = bytes_after(4 * int(analysis.tell("")))
    assert later_arena < arena + timeline + 200000 and later_channel < 11 << 20
    assert analysis.finish().returncode == 0
    assert memq.rows(analysis.profile, """SELECT allocs = (SELECT sum(allocs) FROM threads),
        (SELECT allocs > 0 FROM threads WHERE name = '(later threads)'), (SELECT count(*) FROM phases)
        FROM process""") == [(1, 1, 1000)]
