"""A new profile replaces an earlier run's files, and nothing else."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from processes import KEPT, read, server_of

COMMAND = "SELECT command FROM process"


def names():
    return sorted(path.name for path in Path().glob("p*"))


def run_tree(memq, children):
    memq("run", "-q", "--trace-children=yes", "-o", "p", "sh", "-c", "/bin/true;" * children + "exit")


def leave_log(profile, kind):
    """As a viewer does that ends without closing the file."""
    change = "CREATE TABLE notes AS SELECT zeroblob(1000000)"
    steps = ["PRAGMA journal_mode = wal"] if kind == "wal" else ["PRAGMA cache_size = 1", "BEGIN"]
    subprocess.run(["sqlite3", profile, *steps, change, ".shell kill -9 $PPID"], capture_output=True)
    assert Path(f"{profile}-{kind}").stat().st_size


def test_rerun_removes_only_the_earlier_runs_children(memq):
    run_tree(memq, 4)
    shutil.copy2("p.1", "p.7")
    os.rename("p.4", "p.8")
    memq("run", "-q", "-o", "p.9", "true")
    Path("p.2").unlink()
    Path("p.2").write_text("notes")
    subprocess.run(["sqlite3", "p.3", "CREATE TABLE notes(text)"], check=True)
    Path("p-wal").write_text("no log")
    run_tree(memq, 0)
    assert names() == ["p", "p-wal", "p.2", "p.3", "p.7", "p.8", "p.9"]
    run_tree(memq, 2)
    assert [read(name, COMMAND) for name in ("p.1", "p.4")] == [[("/bin/true",)]] * 2
    assert Path("p.2").read_text() == "notes" and read("p.3", "SELECT * FROM notes") == []


def test_profiles_of_a_run_that_is_still_going_stay(memq, program):
    daemon = memq.start(program("obey.c"), options=["-o", "p"])
    daemon.tell("fork 3")
    memq("run", "-q", "-o", "p", "true")
    assert read("p.2", COMMAND) == [("true",)]
    daemon.tell("daemon")
    daemon.process.wait()
    assert "still going" in memq("run", "-q", "-o", "p", "true").stderr
    assert read("p", COMMAND) == [("true",)] and read("p.1", KEPT) == [(3,)]
    daemon.finish()


def test_rerun_waits_for_the_save_of_a_killed_run(memq, program):
    first = memq.start(program("obey.c"), options=["-o", "p", "--save=shadow,pointers"])
    first.tell("keep 100000")
    server = server_of(first)
    os.kill(first.pid, signal.SIGKILL)
    memq.wait_until(lambda: list(Path().glob(".saving*")) or Path("p").exists(), f"server {server} to save")
    memq("run", "-q", "-o", "p", "true")
    assert names() == ["p"] and read("p", COMMAND) == [("true",)]


@pytest.mark.parametrize("options", [[], ["--save-every=1"]])
def test_file_that_appears_during_the_run_stays(memq, program, options):
    analysis = memq.start(program("obey.c"), options=["-q", "-o", "p", *options])
    Path("p").write_text("results")
    analysis.tell("keep 5")
    if options:
        memq.wait_until(Path("p.1").exists, "a save")
    done = analysis.finish()
    assert done.returncode == 0 and "p.1" in done.stderr
    assert names() == ["p", "p.1"] and Path("p").read_text() == "results" and read("p.1", KEPT) == [(5,)]


def test_child_spares_a_file_of_its_name(memq):
    Path("p.b").write_text("notes")
    memq("run", "-q", "--trace-children=yes", "-o", "p.%q{NAME}", "env", "NAME=b", "/bin/true",
         env=os.environ | {"NAME": "a"})
    assert Path("p.b").read_text() == "notes" and read("p.b.1", COMMAND) == [("/bin/true",)]


@pytest.mark.parametrize("way", ["run", "save", "copy", "watch", "merge", "request"])
def test_every_way_to_write_a_profile(memq, program, way):
    source = memq.profile("true")
    live = memq.start("cat")

    def write(path, **options):
        return memq(*{
            "run": ["run", "-q", "-o", path, "true"],
            "save": ["save", live, path],
            "copy": ["save", source, path],
            "watch": ["watch", live, "--when", "1", "--save", path],
            "merge": ["merge", "-o", path, source],
            "request": ["run", "-q", "-o", "/dev/null", program("lifecycle/worker.c"), f"save={path}"],
        }[way], **options)

    subprocess.run(["sqlite3", "database", "CREATE TABLE notes(text)"], check=True)
    before = Path("database").read_bytes()
    Path("link").symlink_to("database")
    assert "no profile" in write("link", status=None).stderr
    assert Path("database").read_bytes() == before and Path("link").is_symlink()

    Path("out").touch()
    write("out")
    for kind in "wal", "journal":
        leave_log("out", kind)
        write("out")
        assert not list(Path().glob("out?*")) and not list(Path().glob(".saving*"))
        assert read("out", "PRAGMA integrity_check") == [("ok",)]
