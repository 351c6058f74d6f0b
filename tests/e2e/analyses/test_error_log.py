"""The log and the XML of --collect=errors, with Memcheck's as the oracle."""

import functools
import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import PATIENCE, wait_until

FULL = "--leak-check=full"
# memq's summary does not say which blocks a heuristic found.
UNLIKE = re.compile(r"Memcheck,|memq|Copyright|LibVEX|Parent PID|via heuristic|length64 +:|newarray +:")


@pytest.fixture
def app(program):
    return program("loss_records.c", "-O2")


@functools.cache
def tool_dir():
    return subprocess.check_output(["memq", "--tool-dir"], text=True).strip()


def run(tool, command, *options):
    """The exit status and the log."""
    own = ["valgrind", "--tool=memq", "--collect=errors", "--memq-out-file=profile"]
    chosen = own if tool == "memq" else ["valgrind", "--track-origins=yes"]
    folder = {"VALGRIND_LIB": tool_dir()} if tool == "memq" else {}
    done = subprocess.run([*chosen, "--log-file=log", "--error-exitcode=9", *options, *command],
                          env=os.environ | folder, capture_output=True, timeout=PATIENCE)
    return done.returncode, Path("log").read_text()


def comparable(log):
    """Without addresses, and with only the program's own frames."""
    lines = (re.sub(r"^(==|\*\*)\d+\1|0x[0-9A-Fa-f]{5,}", "", line) for line in log.splitlines())
    return [line for line in lines if line.strip() and not UNLIKE.search(line)
            and ("loss_records.c" in line or not re.match(r" +(at|by) :", line))]


@pytest.mark.parametrize("mode, options", [
    ("", ["--leak-check=summary"]),
    ("", [FULL, "--show-reachable=yes", "--show-possibly-lost=no", "--leak-resolution=low",
          "--fullpath-after=tests/"]),
    ("", [FULL, "--show-leak-kinds=indirect,possible", "--errors-for-leak-kinds=all",
          "--leak-check-heuristics=length64", "--run-libc-freeres=no"]),
    ("ask", ["--leak-check=no"]),
    ("monitor", ["--leak-check=no"]),
    ("fork", [FULL]),
])
def test_the_log_is_memchecks(memq, app, mode, options):
    status, log = run("memq", [app, mode], *options)
    peer_status, peer_log = run("memcheck", [app, mode], *options)
    assert "overrun (" in log and "LEAK SUMMARY" in log
    assert comparable(log) == comparable(peer_log) and status == peer_status


def test_the_xml_is_memchecks(memq, app):
    def read(tool):
        run(tool, [app], "--xml=yes", "--xml-file=log.xml", "--gen-suppressions=all")
        root = ElementTree.parse("log.xml").getroot()
        paths = ("kind", "what", "xwhat/text", "xwhat/leakedbytes", "xwhat/leakedblocks",
                 "suppression/skind", "suppression/skaux")
        errors = [([error.findtext(path) for path in paths],
                   [[frame.findtext(path) for path in ("fn", "dir", "line")]
                    for frame in error.iterfind("stack/frame[file='loss_records.c']")])
                  for error in root.findall("error")]
        counts = [count.text for count in root.iterfind("errorcounts/pair/count")]
        return root.findtext("protocoltool"), root.findtext("tool"), errors, counts

    own = read("memq")
    assert own == read("memcheck") and len(own[2]) == 7


@pytest.mark.parametrize("options", [["--xml=yes", "--xml-file=log.xml"], [FULL, "--error-exitcode=9"]])
def test_the_default_mode_refuses_what_it_would_not_check(memq, app, options):
    assert "needs --collect=errors" in memq("run", *options, app, status=125).stderr


@pytest.mark.parametrize("author, reader", [("memcheck", "memq"), ("memq", "memcheck")])
def test_each_tool_accepts_the_others_suppressions(memq, app, author, reader):
    options = FULL, "--show-leak-kinds=all", "--errors-for-leak-kinds=all"
    _, log = run(author, [app], *options, "--gen-suppressions=all")
    Path("all.supp").write_text("".join(re.findall(r"^\{\n.*?^\}\n", log, re.M | re.S)))
    status, log = run(reader, [app], *options, "--suppressions=all.supp", "-s")
    assert status == 0 and "suppressed: 2,582 bytes in 10 blocks" in log
    assert "0 errors from 0 contexts (suppressed: 13 from 11)" in log
    assert sum(map(int, re.findall(r"used_suppression: +(\d+) <insert", log))) == 13


@pytest.mark.parametrize("mode, state", [("abort", "signalled"), ("kill", "killed"), ("exec", "exec")])
def test_any_ending_leaves_a_profile_without_leaks_in_errors(memq, app, mode, state):
    run("memq", [app, mode], FULL)
    wait_until(Path("profile").exists, "the profile")
    assert memq.rows("profile", "SELECT state, kind FROM process, errors") == [(state, "invalid_read")]


def test_only_a_leak_option_has_libc_free_its_blocks(memq, app):
    frees = [memq.value(memq.profile(app, options=options), "SELECT frees FROM process")
             for options in ([], ["--collect=errors"], ["--collect=errors", FULL])]
    assert frees == [1, 1, 2]


@pytest.mark.parametrize("flags, compiler",
                         [("-Wl,--compress-debug-sections=zstd", "gcc"), ("-gdwarf-5", "clang")])
def test_debug_info_that_an_older_valgrind_cannot_read(memq, program, flags, compiler):
    _, log = run("memq", [program("loss_records.c", flags, compiler=compiler)], "-q")
    assert re.match(r".*Invalid read.*\n.* overrun \(loss_records.c:\d+\)\n.* main \(loss_records", log)
