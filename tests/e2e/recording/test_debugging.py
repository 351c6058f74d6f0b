"""Threads' stacks, traced writes, and GDB beside SQL."""

import subprocess
from pathlib import Path

import pytest
from conftest import PATIENCE, ROOT, wait_until

VALUES = "SELECT old_value, new_value FROM traced_writes ORDER BY id"
OWN_FRAMES = "SELECT function FROM threads JOIN frames USING (stack_id) WHERE NOT in_runtime ORDER BY depth"


@pytest.fixture
def counter(program):
    return program("debugging/counter.c", "-O0")


def shell(memq, target, *lines, status=0):
    return memq("shell", "--list", target, input="\n".join(lines) + "\n", status=status)


def gdb(memq, analysis, *commands):
    """Attach as `.gdb` says, and return what GDB prints."""
    attach = shell(memq, analysis, ".gdb").stdout.strip()
    Path("commands").write_text("\n".join(commands) + "\n")
    done = subprocess.run(f"exec {attach} -nx -q -batch -x commands 2>&1", shell=True, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, timeout=PATIENCE)
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_the_stack_of_a_waiting_thread_is_live_and_in_a_snapshot(memq, counter):
    analysis = memq.start(counter)
    analysis.tell("2")
    wait_until(lambda: "read" in shell(memq, analysis, ".bt 1").stdout, "the next read")
    memq("save", analysis, "snapshot")
    assert shell(memq, "snapshot", ".bt").stdout.endswith("counter.c|20\n")
    assert "has ended" in shell(memq, analysis, ".bt 2", status=None).stderr
    analysis.finish()
    assert memq.rows(analysis.profile, "SELECT stack_id FROM threads") == [(None,)]
    memq("merge", "-o", "merged", "snapshot")
    assert memq.rows("merged", OWN_FRAMES) == [("main",)]


@pytest.mark.parametrize("collect", ["errors", "all"])
def test_analyses_hide_no_store(memq, collect):
    case = (ROOT / "tests/cases/data/trace_every_store.c").read_text()
    case = case.replace("// memq: ", f"// memq: --collect={collect} ").replace("// cc: -O2 -static\n", "")
    Path("trace_every_store.c").write_text(case.replace("// cc: -O0\n", ""))
    subprocess.run([ROOT / "tests/cases/run", "trace_every_store.c"], check=True, timeout=PATIENCE)


def test_a_trace_begins_and_ends_in_code_that_has_run(memq, counter):
    analysis = memq.start(counter)
    analysis.tell("1")
    assert "--trace-writes" in memq("sql", analysis, VALUES, status=3).stderr
    address = memq.value(analysis, "SELECT address FROM objects WHERE function = 'main' AND size = 16")
    shell(memq, analysis, ".trace job->state", f".trace '{address + 8:#x} + 1'")
    analysis.tell("-1")
    shell(memq, analysis, ".untrace job->state")
    analysis.tell("3")
    listed = shell(memq, analysis, ".untrace", ".trace").stdout.splitlines()
    assert [line.split("|")[-3:] for line in listed] == [["0", "0", "1"], ["0", "0", "2"]]
    analysis.tell("4")
    analysis.finish()
    assert memq.rows(analysis.profile, VALUES) == [(1, -1), (1, 255), (255, 3)]
    assert "job->state" in memq("report", analysis.profile).stdout.partition("Traced writes")[2]


def test_a_trace_begins_within_the_paused_function_and_pauses_at_each_write(memq, counter):
    analysis = memq.start(counter, options=["--pause-at=add"])
    memq.wait_for_pause(analysis)
    shell(memq, analysis, ".trace --pause total", ".resume")
    wait_until(lambda: memq.rows(analysis, VALUES), "the write")
    memq.wait_for_pause(analysis)
    assert memq.rows(analysis, VALUES) == [(0, 1)]
    assert memq.rows(analysis, OWN_FRAMES) == [("add",), ("main",)]
    shell(memq, analysis, ".untrace", ".resume")
    assert analysis.tell("2") == "3"


def test_bad_targets_are_refused_by_cause(memq, counter):
    analysis = memq.start(counter)
    analysis.tell("0")
    for target, cause in [("totl", "totl"), ("job->stat", "stat"), ("struct job.stat", "stat"),
                          ("0x10", "SIZE"), ("16+0", "1 to 65536"), ("16+65537", "1 to 65536"),
                          ("--pause", "usage"), ("x" * 501, "500 characters")]:
        assert cause in shell(memq, analysis, f".trace {target}", status=None).stderr
    assert "not traced" in shell(memq, analysis, ".untrace total", status=None).stderr
    assert "use .trace" in memq("run", "--trace-writes=job->state", "--", counter, status=1).stderr
    assert "needs --trace-writes" in memq("run", "--pause-at=traced-write", "--", counter, status=125).stderr
    assert "totl was not traced" in memq("run", "-o", "typo", "--trace-writes=totl", "--", counter).stderr
    assert memq.rows("typo", "SELECT kind FROM notices WHERE kind GLOB 'trace*'") == [("trace_missed",)]


def test_only_the_latest_writes_are_kept(memq, counter):
    profile = memq.profile(counter, options=["--trace-writes=total"], input="m\n")
    kept = memq.rows(profile, "SELECT count(*), min(id), min(new_value) FROM traced_writes")
    assert kept == [(100000, 13, 22)]
    assert memq.value(profile, "SELECT writes FROM traces") == 100012
    assert "traced_writes_capped" in memq.value(profile, "SELECT group_concat(kind) FROM notices")


def test_a_child_has_only_its_own_writes_and_a_merge_has_each_once(memq, counter):
    memq("run", "-q", "-o", "fork.%p", "--trace-writes=total", "--", counter, input="f\n")
    wait_until(lambda: len(list(Path().glob("fork.*"))) == 2, "both profiles")
    memq("merge", "-o", "merged", *Path().glob("fork.*"))
    assert sorted(memq.rows("merged", "SELECT old_value, new_value, function FROM traced_writes")) == [
        (0, 1, "add"), (1, 1, "add"), (1, 1001, "add")]


@pytest.mark.parametrize("collect", ["none", "errors"])
def test_gdb_attaches_to_a_paused_program(memq, counter, collect):
    Path("input").write_text("5\n7\n")
    with open("input") as stdin:
        analysis = memq.start(counter, options=["--pause-at=add", f"--collect={collect}"], stdin=stdin)
    memq.wait_for_pause(analysis)
    assert "main ()" in gdb(memq, analysis, "backtrace", "detach")
    assert memq.value(analysis, "SELECT state FROM process") == "paused"
    said = gdb(
        memq, analysis, "print twice(21)", "monitor sql SELECT 'live ' || live_objects FROM process",
        "monitor sql SELECT none", "watch total", "continue", "continue", "delete",
        f"shell echo .bt | memq shell --list {analysis}",
        "rwatch total", "continue", "delete", "break add", "continue", "continue")
    for text in ("$1 = 42", "live 1", "no such column: none", "New value = 1\n", "New value = 6\n",
                 "|add|", "Value = 6\n", "add (amount=7)", "exited normally"):
        assert text in said, said
    assert analysis.finish().stdout == "6\n13\n"


def test_gdb_attaches_at_a_traced_write(memq, counter):
    analysis = memq.start(counter, options=["--trace-writes=total", "--pause-at=traced-write"])
    memq.wait_for_pause(analysis)
    shell(memq, analysis, ".untrace")
    assert "$2 = 1\n" in gdb(memq, analysis, "print twice(2)", "print total", "detach")
    shell(memq, analysis, ".resume")
    assert analysis.tell("2") == "3"


def test_gdb_sees_the_flags_in_mid_block(memq, program):
    analysis = memq.start(program("debugging/flags.c", "-O0"), options=["--pause-at=main"])
    memq.wait_for_pause(analysis)
    stop = "continue", "print $eflags"
    said = gdb(memq, analysis, "break *&compared", *stop, *stop, "continue")
    assert "$1 = [ PF ZF ]" in said and "$2 = [ CF PF AF SF ]" in said, said
    assert analysis.finish().stdout == "1\n0\n"
