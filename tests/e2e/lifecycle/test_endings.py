"""However the program, its server or the disk ends, the profile is whole or the user is told why not."""

import contextlib
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import PATIENCE
from processes import BALANCE, KEPT, Client, can_unshare, limited, process_state, read, server_of, sockets

MIB = 1 << 20


@pytest.fixture
def obey(memq, program):
    """obey.c with 5 blocks, waiting for input."""
    analysis = memq.start(program("obey.c"))
    assert analysis.tell("keep 5") == "5"
    return analysis


@contextlib.contextmanager
def stopped(memq, pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        memq.wait_until(lambda: process_state(pid) == "T", "the stop")
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def assert_nothing_is_left(memq, server):
    memq.wait_until(lambda: process_state(server) == "Z", "the server to end")
    assert not sockets()
    assert not list(Path().glob(".saving*"))


@pytest.mark.parametrize("line, status, ending", [
    ("exit 3", 3, ("exited", 3, None)),
    ("_exit 4", 4, ("exited", 4, None)),
    ("crash 8", 128 + signal.SIGSEGV, ("signalled", None, signal.SIGSEGV)),
    ("abort", 128 + signal.SIGABRT, ("signalled", None, signal.SIGABRT)),
    ("exec true", 0, ("exec", None, None)),
])
def test_ending(memq, obey, line, status, ending):
    server = server_of(obey)
    obey.tell("background")
    obey.tell(line)
    assert obey.finish().returncode == status
    assert read(obey.profile, "SELECT state, exit_code, signal FROM process") == [ending]
    assert read(obey.profile, KEPT) == [(5,)]
    assert_nothing_is_left(memq, server)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1])
def test_signal_from_outside(memq, obey, number):
    assert memq.value(obey, "SELECT signal FROM process") is None
    os.kill(obey.pid, number)
    obey.process.wait()
    assert f"died of signal {number:d}" in obey.finish().stderr
    assert read(obey.profile, "SELECT state, signal FROM process") == [("signalled", number)]
    assert re.search(rf"(?im)^ *signal +{number:d}$", memq("report", obey.profile).stdout)


@pytest.mark.parametrize("seed", [
    seed if seed < 6 else pytest.param(seed, marks=pytest.mark.soak) for seed in range(206)])
def test_kill_at_any_instant(memq, program, seed):
    choose = random.Random(seed)
    options = [f"--keep-freed={choose.choice([0, 100, 5000])}", *(["--collect=all"] if seed % 3 == 1 else [])]
    analysis = memq.start(program("lifecycle/churn.c"), options=options)
    server = server_of(analysis)
    if seed % 4:
        analysis.read_line()
    time.sleep(choose.uniform(0, 0.3))
    os.kill(analysis.pid, signal.SIGKILL)
    done = analysis.finish()
    assert done.returncode == 128 + signal.SIGKILL, done.stderr
    assert read(analysis.profile, "PRAGMA integrity_check") == [("ok",)]
    assert read(analysis.profile, "SELECT state, signal FROM process") == [("killed", signal.SIGKILL)]
    for table, columns in ("sites", "live_bytes, live_objects"), ("functions", "total_instructions, calls"):
        assert not read(analysis.profile, f"SELECT * FROM {table} WHERE min({columns}) < 0")
    assert not read(analysis.profile, "SELECT name FROM functions "
                                      "WHERE total_instructions > (SELECT instructions FROM process)")
    assert_nothing_is_left(memq, server)


@pytest.mark.parametrize("options, pipes", [([], 0), (["--vgdb=yes"], 3)])
def test_gdbserver_has_files_only_on_request(memq, options, pipes):
    done = memq("run", *options, "ls", env=os.environ | {"TMPDIR": str(memq.folder)})
    assert done.stdout.count("vgdb-pipe") == pipes


def test_save_every_covers_the_loss_of_everything(memq, program):
    analysis = memq.start(program("obey.c"), options=["--save-every=1"])
    analysis.tell("keep 5")
    memq.wait_until(lambda: analysis.profile.exists() and read(analysis.profile, KEPT) == [(5,)], "a save")
    os.kill(server_of(analysis), signal.SIGKILL)
    os.kill(analysis.pid, signal.SIGKILL)
    analysis.finish()
    assert read(analysis.profile, "SELECT state FROM process") == [("running",)]


@pytest.mark.parametrize("requests", [[], [{"command": "pause"}], [{"sql": "BEGIN"}, {"sql": KEPT}]],
                         ids=["idle", "pausing", "holding"])
def test_killed_server(memq, obey, requests):
    client = Client(obey.socket)
    for request in requests:
        client.ask(**request)
    os.kill(client.server_pid(), signal.SIGKILL)
    assert obey.tell("load libresolv.so.2") == "1"
    assert obey.tell("keep 7") == "7"
    done = obey.finish()
    assert done.returncode == 0 and "the server has died; starting another" in done.stderr
    assert read(obey.profile, KEPT) == [(12,)]
    assert read(obey.profile, "SELECT count(*) FROM modules WHERE path GLOB '*libresolv*'") == [(1,)]
    assert memq.records("ps") == [] and not sockets()


def test_server_that_keeps_dying(memq, obey):
    for library in "libresolv.so.2", "libm.so.6", "libanl.so.1", "libutil.so.1":
        [row] = memq.records("ps")
        server = Client(row["socket"]).server_pid()
        os.kill(server, signal.SIGKILL)
        memq.wait_until(lambda: process_state(server) == "Z", "the kill")
        assert obey.tell(f"load {library}") == "1"
    done = obey.finish()
    assert "its profile is lost" in done.stderr and "exit status was 0" in done.stderr


def test_small_stack_limit(memq, program):
    profile = memq.profile(program("obey.c"), input="keep 1\n",
                           preexec_fn=limited(resource.RLIMIT_STACK, 1 << 17))
    assert read(profile, KEPT) == [(1,)]


def test_server_stopped_in_a_transaction_keeps_its_instant_and_loses_nothing(memq, obey):
    client = Client(obey.socket)
    client.ask("BEGIN")
    assert client.ask(KEPT) == [(5,)]
    with stopped(memq, client.server_pid()):
        assert obey.tell("keep 50000") == "50000"
    assert client.ask("SELECT count(*) FROM objects WHERE size = 1000") == [(5,)]
    client.ask("COMMIT")
    assert client.ask(KEPT) == [(50005,)]
    assert obey.tell("keep 1") == "1"
    assert "the server is stopped" in obey.finish().stderr
    assert read(obey.profile, KEPT) == [(50006,)]


@pytest.mark.soak
def test_server_stopped_in_mid_statement(memq, program):
    analysis = memq.start(program("lifecycle/churn.c"))
    analysis.read_line()
    client = Client(analysis.socket)
    for number in range(10):
        if number % 2:
            client.send(command="save", arguments={"path": str(Path("snapshot").resolve())})
        else:
            client.send(sql=f"{BALANCE} WHERE (SELECT count(*) FROM shadow) >= 0")
        time.sleep(0.01 * number)
        with stopped(memq, client.server_pid()):
            time.sleep(3.6)
        for *totals, _ in client.receive() or read("snapshot", BALANCE):
            assert len(set(totals)) == 1


def test_server_stopped_until_after_the_end(memq, obey):
    server = server_of(obey)
    with stopped(memq, server):
        obey.tell("keep 2")
        print("exit 3", file=obey.process.stdin, flush=True)
        assert f"kill -CONT {server}" in obey.finish().stderr
    assert_nothing_is_left(memq, server)
    assert read(obey.profile, f"SELECT exit_code, ({KEPT}) FROM process") == [(3, 7)]


@pytest.mark.skipif(not can_unshare("--mount"), reason="needs namespaces")
def test_full_disk_and_rescue(memq, program):
    script = """mkdir small && mount -t tmpfs -o size=64k tmpfs small
        echo pid | memq run --memq-out-file=small/profile "$0" >pid
        echo "status $?, files: $(ls -A small)"
        memq save "$(cat pid)" small/again || memq save "$(cat pid)" rescued"""
    done = subprocess.run(["unshare", "--map-root-user", "--mount", "sh", "-c", script, program("obey.c")],
                          capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "status 125, files: ")
    assert done.stderr.count("No space left on device") == 2
    assert f"memq save {Path('pid').read_text().strip()} FILE" in done.stderr
    assert read("rescued", "SELECT state FROM process") == [("exited",)]
    assert read("rescued", "SELECT DISTINCT kind FROM leaks") == [("reachable",)]
    memq.wait_until(lambda: not sockets(), "the server to end")


@pytest.mark.parametrize("is_killed", [False, True])
def test_folder_that_is_deleted(memq, program, is_killed):
    Path("out").mkdir()
    analysis = memq.start(program("obey.c"), options=["-o", "out/profile"])
    analysis.tell("keep 5")
    shutil.rmtree("out")
    if is_killed:
        os.kill(analysis.pid, signal.SIGKILL)
    done = analysis.finish()
    assert done.returncode == 125 and f"memq save {analysis.pid} FILE" in done.stderr
    memq("export", "--format=csv", "-o", "tables", analysis)  # Its snapshot is no rescue.
    memq("diff", analysis, analysis)
    memq("save", analysis, "rescued")
    assert read("rescued", KEPT) == [(5,)]


def test_folder_and_socket_that_are_deleted(memq, program):
    Path("out").mkdir()
    analysis = memq.start(program("obey.c"), options=["-o", "out/profile"],
                          env=os.environ | {"TMPDIR": str(memq.folder)})
    server = server_of(analysis)
    analysis.tell("keep 5")
    shutil.rmtree("out")
    analysis.socket.unlink()
    done = analysis.finish()
    assert done.returncode == 0 and "memq save" not in done.stderr
    [saved] = re.findall(r"saved it as (.*) instead", done.stderr)
    assert read(saved, KEPT) == [(5,)]
    assert_nothing_is_left(memq, server)


def test_file_size_limit(memq, program):
    def run(limit, **options):
        return memq("run", "-q", "--memq-out-file=profile", "--keep-freed=0", program("obey.c"),
                    preexec_fn=limited(resource.RLIMIT_FSIZE, limit), **options)

    refused = run(MIB, input="pid\n", status=125)
    assert "`ulimit -f` must allow" in refused.stderr and refused.stdout == ""
    cut = run(48 * MIB, input="keep 100000\n")
    assert "outgrown `ulimit -f`" in cut.stderr and cut.stdout == "100000\n"
    assert ("recording_cut",) in read("profile", "SELECT kind FROM notices")
    assert 0 < read("profile", KEPT)[0][0] < 100000


@pytest.mark.parametrize("mebibytes", [40, 150, 1000])
def test_address_space_limit(memq, program, prefix, mebibytes):
    if b"__asan_init" in (prefix / "bin/memq").read_bytes():
        pytest.skip("AddressSanitizer cannot run under ulimit -v")
    done = memq("run", "-q", "--memq-out-file=profile", program("obey.c"), input="keep 1000\n", status=None,
                preexec_fn=limited(resource.RLIMIT_AS, mebibytes * MIB))
    if mebibytes > 40:
        assert read("profile", KEPT) == [(1000,)], done.stderr
    else:
        assert "ulimit -v" in done.stderr


@pytest.mark.parametrize("option, message", [
    ("--memq-out-file=.", "is a directory"),
    ("--memq-out-file=/proc/profile", "/proc/profile"),
    ("--memq-socket=missing/socket", "missing/socket"),
    pytest.param("--memq-socket=" + "long" * 30, "107 bytes", id="long"),
    ("--xtree-memory=full", "no xtree"),
    ("--save-every=0", "--save-every"),
    ("--pause-at=", "start, exit, error, traced-write or a function"),
])
def test_errors_come_before_the_program_starts(memq, option, message):
    done = memq("run", option, "echo", "ran", status=125)
    assert message in done.stderr and done.stdout == ""
    assert not sockets()


def test_valgrind_unwinds_a_crash_in_a_deleted_program(memq, program):
    """It reads the unwind tables only then."""
    shutil.copy(program("lifecycle/deep_crash.c", "-O2"), "app")
    done = memq("run", "./app", "app", status=128 + signal.SIGSEGV)
    names = re.findall(r"(?:at|by) 0x[0-9A-F]+: (\w+)", done.stderr)
    assert names[0] == "compare" and names[-2:] == ["least", "main"]
