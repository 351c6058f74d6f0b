"""A program that gives up root or calls chroot keeps its profile and socket, and gains nothing by them."""

import contextlib
import os
import shutil
import signal
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest
from processes import KEPT, NOBODY, Client, process_state, read, sockets

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")

LOST = "SELECT count(*) FROM leaks WHERE kind = 'definite' AND size = 100"


@pytest.fixture
def worker(memq, program):
    """The program and its profiles are in a folder that only root may enter."""
    Path("jail").mkdir()
    memq.folder.chmod(0o700)
    return shutil.copy(program("lifecycle/worker.c"), memq.folder)


@pytest.fixture
def open_folder():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {name: value.split() for name, _, value in (line.partition(":") for line in lines)}


def can_trace():
    return int(status_of("self")["CapEff"][0], 16) >> 19 & 1  # CAP_SYS_PTRACE


def helpers_in(folder):
    """The monitors and launchers, which stay in the profiles' folder."""
    found = subprocess.run(["find", "/proc", "-maxdepth", "2", "-name", "cwd", "-lname", folder],
                           capture_output=True, text=True).stdout.split()
    names = "".join(f" {Path(link).with_name('comm')}" for link in found)
    return subprocess.getoutput(f"grep -s ^memq- /dev/null{names}")


def holders_of_recordings(pid):
    """The effective users of the processes that map the same arena or channel as this one."""
    def recordings(folder):
        with contextlib.suppress(OSError):
            lines = (folder / "maps").read_text().splitlines()
            return {line.split()[4] for line in lines if "/memfd:memq" in line and " rw-s " in line}
        return set()

    mapped = {folder.name: recordings(folder) for folder in Path("/proc").glob("[0-9]*")}
    files = set().union(*(each for each in mapped.values() if each & mapped[str(pid)]))
    return [int(status_of(other)["Uid"][1]) for other, each in mapped.items() if each & files]


each_recorder = pytest.mark.parametrize("recorder", [[], ["--native"]], ids=["valgrind", "native"])


@each_recorder
@pytest.mark.parametrize("steps", [
    "drop", "fork drop", "fork drop fork", "drop fork fork", "chroot=jail fork", "fork chroot=jail drop fork",
    f"seteuid={NOBODY} fork", f"seteuid={NOBODY} seteuid=0 drop fork", f"setruid={NOBODY} drop"])
def test_profile_and_live_queries(memq, worker, steps, recorder):
    analysis = memq.start(worker, *steps.split(), "keep=50", "wait", options=["-q", "-o", "p.%p", *recorder])
    pid = int(analysis.read_line())
    [row] = memq.wait_until(lambda: [row for row in memq.records("ps") if row["pid"] == pid], "its server")
    assert memq.value(pid, KEPT) == 50
    memq("save", pid, "snapshot")
    assert read("snapshot", KEPT) == [(50,)]

    server = status_of(Client(row["socket"]).server_pid())
    user = str(NOBODY if "drop" in steps else 0)
    assert server["Uid"] == server["Gid"] == [user] * 4
    assert user == "0" or (server["Groups"], int(server["CapPrm"][0], 16)) == ([], 0)
    if user != "0" and can_trace():
        assert set(holders_of_recordings(pid)) == {NOBODY}
        assert memq.value(pid, LOST) >= 48

    done = analysis.finish()
    assert (done.returncode, done.stderr) == (0, "")
    assert len(list(Path().glob("p.*"))) == 1 + steps.count("fork")
    assert read(f"p.{pid}", f"SELECT state, ({KEPT}) FROM process") == [("exited", 50)]
    assert Path(f"p.{pid}").stat().st_uid == Path(f"p.{pid}").stat().st_gid == 0
    if can_trace():
        assert read(f"p.{pid}", LOST)[0][0] >= 48
    assert not sockets()
    memq.wait_until(lambda: not helpers_in(memq.folder), "the helpers to end")


@each_recorder
def test_request_to_save_has_the_programs_rights_and_root(memq, worker, open_folder, recorder):
    (open_folder / "own").mkdir()
    os.chown(open_folder / "own", NOBODY, NOBODY)
    done = memq("run", "-q", *recorder, worker, f"chroot={open_folder}", "drop", "save=/roots",
                "save=own/first", "fork", "save=/roots", "save=/own/second")
    assert done.stderr.count("Permission denied") == 2 and not (open_folder / "roots").exists()
    assert {path.name: path.stat().st_uid for path in (open_folder / "own").iterdir()} == {
        "first": NOBODY, "second": NOBODY}


def test_traced_exec_after_the_drop(memq, worker, prefix, open_folder):
    if not all(folder.stat().st_mode & stat.S_IXOTH for folder in (prefix, *prefix.parents)):
        pytest.skip("Valgrind cannot start as a user who cannot read the tool")
    other = shutil.copy(worker, open_folder)
    done = memq("run", "-q", "--trace-children=yes", "-o", "p", worker, "drop", "exec", other,
                "fork", "keep=7")
    assert done.stderr == ""
    memq.wait_until(lambda: not sockets(), "the last save")
    assert [read(name, f"SELECT state, ({KEPT}) FROM process") for name in ("p", "p.1", "p.2")] == [
        [("exec", 0)], [("exited", 0)], [("exited", 7)]]


@each_recorder
@pytest.mark.parametrize("victim", ["program", "server"])
def test_kill_after_the_drop(memq, worker, victim, recorder):
    analysis = memq.start(worker, "drop", "keep=5", "wait", options=recorder)
    analysis.read_line()
    pid = analysis.pid if victim == "program" else Client(analysis.socket).server_pid()
    os.kill(pid, signal.SIGKILL)
    memq.wait_until(lambda: process_state(pid) == "Z", "the kill")
    analysis.finish()
    assert read(analysis.profile, KEPT) == [(5,)]
    assert not sockets()


def test_file_that_appears_after_the_drop(memq, worker):
    analysis = memq.start(worker, "drop", "keep=5", "wait")
    analysis.read_line()
    analysis.profile.write_text("notes")
    assert f"{analysis.profile}.1" in analysis.finish().stderr
    assert analysis.profile.read_text() == "notes"
    assert read(f"{analysis.profile}.1", KEPT) == [(5,)]


def test_chosen_socket_stays_roots_and_is_removed(memq, worker, open_folder):
    path = open_folder / "socket"
    analysis = memq.start(worker, "drop", "keep=5", "wait", options=[f"--memq-socket={path}"])
    analysis.read_line()
    assert memq.value(path, KEPT) == 5
    path.chmod(0o666)
    listen = "from socket import *; s = socket(AF_UNIX); s.connect('socket'); print(s.recv(999))"
    heard = subprocess.check_output(["/usr/bin/python3", "-c", listen], cwd=open_folder, user=NOBODY,
                                    timeout=60)
    assert b"another user" in heard
    assert analysis.finish().returncode == 0
    assert not path.exists() and not sockets()
