"""`memq run`: the program's status, signals and descriptors come through, and the profile is awaited."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest


def test_summary_goes_to_standard_error(memq, program):
    done = memq("run", program("habits.c"))
    [profile] = Path().glob("memq.out.*")
    assert done.stdout == "ready\n"
    lines = done.stderr.splitlines()
    assert f"{memq.value(profile, 'SELECT allocs FROM process'):,} allocations" in lines[0]
    assert "oversize (habits.c:" in done.stderr
    assert f"saved {profile};" in lines[-1]
    assert len(lines) <= 8


def test_status_is_the_programs(memq):
    assert memq("run", "-q", "--", "sh", "-c", "exit 7", status=7).stderr == ""


def test_a_fatal_signal_is_named(memq):
    assert "died of signal 6 (Aborted)" in memq("run", "sh", "-c", "kill -ABRT $$", status=134).stderr


def test_a_value_may_be_a_word_of_its_own_as_in_other_commands(memq):
    assert memq("run", "-o", "out", "--collect", "cache", "echo", "-o", "x").stdout == "-o x\n"
    assert memq.rows("out", "SELECT name FROM analyses WHERE enabled") == [("cache",)]
    assert "saved joined;" in memq("run", "-ojoined", "true").stderr


@pytest.mark.parametrize("arguments, message", [
    (["--", "./missing"], "No such file"),
    (["--no-such-option", "--", "true"], "--no-such-option"),
    (["--memq-out-file=nowhere/profile", "--", "echo", "ran"], "nowhere/profile"),
])
def test_failure_to_start(memq, arguments, message):
    done = memq("run", *arguments, status=125)
    assert message in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("number, send, state", [
    (signal.SIGINT, lambda analysis, number: os.killpg(analysis.process.pid, number), "signalled"),
    (signal.SIGTERM, lambda analysis, number: analysis.process.send_signal(number), "signalled"),
    (signal.SIGHUP, lambda analysis, number: analysis.process.send_signal(number), "signalled"),
    (signal.SIGKILL, lambda analysis, number: os.kill(analysis.pid, number), "killed"),
], ids=["ctrl-c", "term", "hup", "kill"])
def test_signals_reach_the_program_and_the_profile_is_awaited(memq, number, send, state):
    def default_signals():
        for each in (signal.SIGINT, signal.SIGHUP):
            signal.signal(each, signal.SIG_DFL)

    analysis = memq.start("cat", preexec_fn=default_signals)
    assert analysis.tell("there?") == "there?"
    send(analysis, number)
    assert analysis.process.wait() == 128 + number
    assert memq.value(analysis.profile, "SELECT state FROM process") == state


def test_program_inherits_what_it_would_under_valgrind(memq):
    def unusual_start():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})

    probe = ["env", "--list-signal-handling", "ls", "/proc/self/fd"]
    plain = subprocess.run(["valgrind", "-q", "--tool=none", *probe], preexec_fn=unusual_start,
                           capture_output=True, text=True)
    done = memq("run", "-q", "--", *probe, preexec_fn=unusual_start)
    assert "USR1" in plain.stderr
    assert (done.stdout, done.stderr) == (plain.stdout, plain.stderr)


def test_moved_prefix(memq, prefix):
    moved = Path(shutil.copytree(prefix, "moved", symlinks=True)).resolve()
    assert subprocess.check_output([moved / "bin/memq", "--tool-dir"], text=True) == f"{moved}/libexec/memq\n"
    subprocess.run([moved / "bin/memq", "run", "-q", "--memq-out-file=profile", "ls"], check=True)
    assert memq.value("profile", "SELECT allocs FROM process") > 0

    spaced = moved.rename("with space")
    done = subprocess.run([spaced / "bin/memq", "run", "true"], capture_output=True, text=True)
    assert done.returncode == 125
    assert "space or colon" in done.stderr
