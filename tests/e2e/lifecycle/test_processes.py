"""fork, exec and daemons: each process has its own socket and profile, and sees nothing of the server."""

import contextlib
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from processes import KEPT, Client, can_unshare, limited, read, sockets


def profiles(pattern="memq.out.*"):
    return sorted(Path().glob(pattern))


def test_parent_and_child_record_apart(memq, program):
    done = memq("run", "-q", program("obey.c"), input="background\nkeep 5\nfork 100\nfork 1000\nwait\n")
    assert (done.stdout.split(), done.stderr) == (["0", "5", "0", "0", "-1"], "")
    assert sorted(read(profile, KEPT)[0][0] for profile in profiles()) == [105, 1205, 2205]
    assert all(read(profile, "SELECT 'memq.out.' || pid FROM process") == [(profile.name,)]
               for profile in profiles())
    assert not sockets()


@pytest.mark.parametrize("taken", range(3))
def test_fork_with_no_descriptor_free(memq, program, taken):
    """Valgrind keeps the last few descriptors for itself. Here some of those are inherited, too."""
    def start():
        limited(resource.RLIMIT_NOFILE, 64)()
        for fd in range(64 - taken, 64):
            os.dup2(0, fd)

    done = memq("run", "-q", "--memq-out-file=profile", program("obey.c"), preexec_fn=start, close_fds=False,
                input="open-all\nfork 20000\nspawn true\n")
    assert done.stdout.split()[1:2] == ["0"]
    assert read("profile", KEPT) == [(40000,)]
    if taken == 0 or Path("profile.1").exists():
        assert read("profile.1", KEPT) == [(20000,)]
    else:
        assert "gets no profile" in done.stderr


def test_daemon_is_listed_and_saved(memq, program):
    analysis = memq.start(program("obey.c"))
    daemon = int(analysis.tell("daemon"))
    assert analysis.tell("keep 4") == "4"
    assert analysis.process.wait() == 0
    assert [row["pid"] for row in memq.records("ps")] == [daemon]
    assert memq.value(daemon, KEPT) == 4
    analysis.finish()
    assert read(f"{analysis.profile}.1", "SELECT pid, state FROM process") == [(daemon, "exited")]


def test_children_that_exec_at_once_cost_no_profile(memq, program):
    done = memq("run", "-q", program("obey.c"), input="spawn true\nsystem exit 3\nexec missing\nkeep 2\n")
    assert (done.stdout.split(), done.stderr) == (["0", str(3 << 8), "-1", "2"], "")
    [profile] = profiles()
    assert read(profile, "SELECT state FROM process") == [("exited",)]


def test_trace_children(memq, program):
    memq("run", "-q", "--trace-children=yes", "--memq-out-file=profile", program("obey.c"),
         input="chdir /\nspawn false\nexec true\n")
    rows = [read(profile, "SELECT command, state, exit_code, pid FROM process")[0]
            for profile in profiles("profile*")]
    assert [(Path(row[0]).name, *row[1:3]) for row in rows] == [
        ("obey", "exec", None), ("false", "exited", 1), ("true", "exited", 0)]
    assert rows[0][3] == rows[2][3] != rows[1][3]
    assert not sockets()


def test_pid_finds_the_program_after_an_exec(memq, program):
    analysis = memq.start(program("obey.c"), options=["--trace-children=yes"])
    print("exec cat", file=analysis.process.stdin, flush=True)
    memq.wait_until(lambda: any(row["command"].endswith("cat") for row in memq.records("ps")), "the exec")
    assert memq.value(analysis, "SELECT command FROM process").endswith("cat")


@pytest.mark.skipif(not can_unshare("--pid", "--fork"), reason="needs namespaces")
def test_pid_1(memq, program):
    done = subprocess.run(
        ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc", "valgrind", "-q", "--tool=memq",
         program("obey.c")], input="pid\nfork 3\nwait\nexit 4\n", capture_output=True, text=True, timeout=60,
        env=os.environ | {"VALGRIND_LIB": memq("--tool-dir").stdout.strip()})
    assert (done.returncode, done.stdout.split(), done.stderr) == (4, ["1", "0", "-1"], "")
    assert [read(profile, KEPT) for profile in profiles()] in ([[(6,)], [(3,)]], [[(3,)], [(6,)]])


def test_two_runs_never_share_a_profile(memq):
    first = memq.start("cat")
    done = memq("run", "-q", f"--memq-out-file={first.profile}", "true")
    assert f"this profile will be {first.profile}.1" in done.stderr
    first.finish()
    assert read(first.profile, "SELECT command FROM process") == [("cat",)]


def test_a_subreaper_adopts_no_server(memq, program):
    done = memq("run", program("obey.c"), input="adopt-orphans\nfork 1\nwait\n")
    assert done.stdout.split() == ["0", "0", "-1"]


def test_names_from_the_environment(memq):
    memq("run", "-q", "--memq-out-file=%q{NAME}.100%%", "--trace-children=yes",
         "env", "NAME=b", "env", "-u", "NAME", "true", env=os.environ | {"NAME": "a %p"})
    assert memq.value("b.100%", "SELECT command FROM process").endswith("env -u NAME true")
    assert {path.name for path in Path().glob("*100%*")} == {"a %p.100%", "b.100%", "a %p.100%.1"}
    assert "NO_SUCH" in memq("run", "--memq-out-file=%q{NO_SUCH}", "true", status=125).stderr


def test_program_without_an_environment_is_listed(memq):
    memq.start("env", "-i", "/bin/cat", options=["--trace-children=yes"])
    memq.wait_until(lambda: any(row["command"] == "/bin/cat" for row in memq.records("ps")), "the exec")


def test_child_without_a_folder_saves_elsewhere(memq):
    memq("run", "-q", "--trace-children=yes", "-o", "%q{FOLDER}/p", "env", "FOLDER=missing", "/bin/true",
         env=os.environ | {"FOLDER": ".", "TMPDIR": str(memq.folder)})
    [saved] = profiles("memq-saved-*/*")
    assert read(saved, "SELECT command FROM process") == [("/bin/true",)]


def test_a_child_that_waits_on_a_ready_socket_does_not_hold_its_parent(memq, program):
    assert memq("run", "-q", program("lifecycle/low_water.c")).stdout == "2 bytes\n"


@pytest.mark.parametrize("has_client", [False, True])
def test_a_childs_server_is_a_fork_unless_the_parents_has_a_client(memq, program, has_client):
    """One that starts afresh maps the debug info that the first server has unpacked."""
    def server_maps(socket):
        with contextlib.closing(Client(socket)) as client:
            return Path(f"/proc/{client.server_pid()}/maps").read_text().splitlines()

    analysis = memq.start(program("obey.c"))
    assert analysis.tell("keep 3") == "3"
    with contextlib.closing(Client(analysis.socket)) as client:
        assert client.ask(KEPT) == [(3,)]
        threads = Path(f"/proc/{client.server_pid()}/task")
        parents = Path(f"/proc/{client.server_pid()}/maps").read_text().splitlines()
        if not has_client:
            count = len(os.listdir(threads))
            client.close()
            memq.wait_until(lambda: len(os.listdir(threads)) < count, "the client's thread to end")
        daemon = int(analysis.tell("daemon"))
        assert analysis.tell("keep 4") == "4"
        # `memq ps` would be a client of the parent's server.
        memq.wait_until(lambda: f"{daemon}.0.sock" in sockets(), "the child's socket")
    [row] = memq.wait_until(lambda: [row for row in memq.records("ps") if row["pid"] == daemon], "its server")
    childs = server_maps(row["socket"])
    assert any("memq-dwarf" in line for line in childs) == has_client
    assert has_client or next(line for line in parents if line.endswith("memq-server")) in childs
    assert memq.value(daemon, "SELECT file FROM sites WHERE function = 'keep'").endswith("obey.c")
    os.kill(daemon, signal.SIGKILL)
    memq.wait_until(lambda: not sockets(), "the save")
    assert read(f"{analysis.profile}.1", f"SELECT state, ({KEPT}) FROM process") == [("killed", 7)]
