"""--collect=errors, on a program with one known fault per function."""

import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import PATIENCE

ERRORS = ("--collect=errors",)

# A function of misuse.cpp, and its row: kind, count, size, object_size, byte_offset.
FAULTS = {
    "read_after": ("invalid_read", 1, 4, 20, 20),
    "read_before": ("invalid_read", 1, 1, 21, -1),
    "read_astride": ("invalid_read", 1, 4, 22, 19),
    "read_empty": ("invalid_read", 1, 1, 0, 0),
    "write_after": ("invalid_write", 1, 8, 24, 32),
    "write_astride": ("invalid_write", 1, 8, 25, 24),
    "write_after_large": ("invalid_write", 1, 1, 50000, 50015),
    "write_before_large": ("invalid_write", 1, 1, 50001, -16),
    "write_after_aligned": ("invalid_write", 1, 1, 512, 512),
    "read_freed": ("use_after_free", 1, 2, 30, 28),
    "write_freed_large": ("use_after_free", 1, 4, 3000000, 2000000),
    "read_freed_later": ("use_after_free", 1, 1, 31, 3),
    "read_reallocated": ("use_after_free", 1, 1, 33, 0),
    "read_after_in_loop": ("invalid_read", 1000, 1, 1000, 1000),
    "copy_from_short": ("invalid_read", 1, 1, 41, 41),
    "text_unterminated": ("invalid_read", 1, 1, 42, 42),
    "length_of_freed": ("use_after_free", 1, 1, 5, 0),
    "compare_unterminated": ("invalid_read", 1, 1, 9, 9),
    "wide_unterminated": ("invalid_read", 1, 4, 44, 44),
    "send_short": ("invalid_read", 1, 1, 45, 45),
    "receive_short": ("invalid_write", 1, 1, 46, 46),
    "send_unwritten": ("undefined_syscall", 1, 7, 47, 40),
    "branch_on_unwritten": ("undefined_branch", 1, None, None, None),
    "free_twice": ("double_free", 1, None, 50, 0),
    "free_large_twice": ("double_free", 1, None, 50002, 0),
    "free_inside": ("invalid_free", 1, None, 51, 16),
    "free_global": ("invalid_free", 1, None, None, None),
    "free_wild": ("invalid_free", 4, None, None, None),
    "free_mapping": ("invalid_free", 1, None, None, None),
    "realloc_freed": ("double_free", 1, None, 52, 0),
    "delete_malloced": ("mismatched_free", 1, None, 53, 0),
    "delete_array": ("mismatched_free", 1, None, 54, 0),
    "realloc_new": ("mismatched_free", 1, None, 55, 0),
}
# The widths of libc's stores depend on the processor.
COPIES = {"copy_into_short": 40, "text_into_short": 10}
SHARED_WITH_MEMCHECK = [*FAULTS, *COPIES, "behave"]
MEMCHECK_KINDS = {
    "InvalidRead": {"invalid_read", "use_after_free"},
    "InvalidWrite": {"invalid_write", "use_after_free"},
    "InvalidFree": {"invalid_free", "double_free"},
    "MismatchedFree": {"mismatched_free"},
    "UninitCondition": {"undefined_branch"},
    "SyscallParam": {"undefined_syscall", "invalid_read", "invalid_write"},
}
ROWS = "SELECT function, kind, count, size, object_size, byte_offset FROM errors ORDER BY id"


@pytest.fixture(scope="session")
def misuse(program):
    return program("analyses/misuse.cpp", "-rdynamic")


@pytest.fixture
def faults(shared_profile, misuse):
    return shared_profile(misuse, *SHARED_WITH_MEMCHECK, options=ERRORS)


@pytest.fixture(scope="session")
def memcheck_errors(misuse, tmp_path_factory):
    log = tmp_path_factory.mktemp("memcheck") / "log.xml"
    subprocess.run(["valgrind", "--xml=yes", f"--xml-file={log}", "--gen-suppressions=all", misuse,
                    *SHARED_WITH_MEMCHECK], capture_output=True, check=True, timeout=PATIENCE)
    return [error for error in ElementTree.parse(log).findall("error")
            if error.findtext("kind") in MEMCHECK_KINDS]


def test_each_fault_is_one_row(memq, faults):
    rows = memq.rows(faults, ROWS)
    assert rows[:len(FAULTS)] == [(name, *row) for name, row in FAULTS.items()]
    assert [(row[0], row[1], row[4]) for row in rows[len(FAULTS):]] == [
        (name, "invalid_write", size) for name, size in COPIES.items()]


def test_memcheck_finds_the_same_faults_on_the_same_lines(memq, faults, memcheck_errors):
    expected = {}
    for error in memcheck_errors:
        frame = next(f for f in error.find("stack") if f.findtext("file") == "misuse.cpp")
        expected.setdefault((frame.findtext("fn"), int(frame.findtext("line"))), error.findtext("kind"))
    found = {row[:2]: row[2] for row in memq.rows(faults, "SELECT function, line, kind FROM errors")}
    assert found.keys() == expected.keys()
    assert [place for place, kind in found.items() if kind not in MEMCHECK_KINDS[expected[place]]] == []


def test_memchecks_suppressions_apply(memq, misuse, memcheck_errors):
    texts = [error.findtext("suppression/rawtext") for error in memcheck_errors]
    Path("all.supp").write_text("".join(texts))
    options = [*ERRORS, "--suppressions=all.supp", "--error-exitcode=9"]
    profile = memq.profile(misuse, *SHARED_WITH_MEMCHECK, options=options)
    assert memq.rows(profile, ROWS) == []
    total = sum(row[1] for row in FAULTS.values()) + len(COPIES)
    notice = memq.value(profile, "SELECT message FROM notices WHERE kind = 'errors_suppressed'")
    assert notice.endswith(f": {total}.")


def test_a_suppression_takes_only_its_kind_size_and_parameter(memq, misuse, faults):
    line = memq.value(faults, "SELECT line FROM errors WHERE function = 'read_before'")
    bodies = ["Addr8\nfun:read_after", "Free\nfun:read_after", "Param\nread(buf)\n...\nfun:send_unwritten",
              f"Addr1\nsrc:misuse.cpp:{line}", "Leak\nmatch-leak-kinds: all\nfun:*", "Overlap\nfun:*"]
    Path("some.supp").write_text("".join(f"{{\nname\nMemcheck:{body}\n}}\n" for body in bodies))
    profile = memq.profile(misuse, "read_after", "read_before", "send_unwritten", status=9,
                           options=[*ERRORS, "--suppressions=some.supp", "--error-exitcode=9"])
    assert memq.rows(profile, "SELECT function, parameter FROM errors") == [
        ("read_after", None), ("send_unwritten", "write(buf)")]
    assert memq.value(profile, "SELECT exit_code FROM process") == 0


def test_suppressions_for_clangs_debug_info(memq, program):
    Path("other.cpp").write_text("int other() { return 1; }")
    binary = program("analyses/misuse.cpp", "-rdynamic", "-std=c++17", "-w", "-gdwarf-5",
                     Path("other.cpp").resolve(), compiler="clang++")
    Path("one.supp").write_text("{\nname\nMemcheck:Addr4\nfun:read_after\n}\n")
    profile = memq.profile(binary, "read_after", "read_before", options=[*ERRORS, "--suppressions=one.supp"])
    assert memq.rows(profile, "SELECT function FROM errors") == [("read_before",)]


def test_generated_suppressions_apply(memq, misuse):
    names = "read_freed", "send_unwritten", "free_twice", "branch_on_unwritten", "text_unterminated"
    log = memq("run", *ERRORS, "--gen-suppressions=all", "--", misuse, *names).stderr
    Path("own.supp").write_text("".join(re.findall(r"^{\n.*?^}\n", log, re.M | re.S)))
    assert "no memory errors" in memq("run", *ERRORS, "--suppressions=own.supp", "--", misuse, *names).stderr


def test_repeats_threads_and_the_cap(memq, misuse):
    names = "reread_unwritten", "increment_unwritten", "flood", "in_thread"
    profile = memq.profile(misuse, *names, options=["--collect=all"])
    rows = memq.rows(profile, """SELECT f.function, kind, count, thread_id
                                 FROM errors JOIN frames f USING (stack_id)
                                 WHERE depth = (errors.function = 'decide') ORDER BY id""")
    assert rows == [("reread_unwritten", "undefined_branch", 5000, 1),
                    ("increment_unwritten", "undefined_branch", 1, 1),
                    *[("descend", "undefined_branch", 1, 1)] * 998,
                    ("read_after", "invalid_read", 1, 2)]
    assert memq.value(profile, "SELECT message FROM notices WHERE kind = 'errors_capped'").endswith(": 26.")


def test_options_turn_checks_off(memq, misuse):
    options = [*ERRORS, "--undef-value-errors=no", "--show-mismatched-frees=no", "--freelist-vol=0"]
    names = "branch_on_unwritten", "send_unwritten", "delete_array", "read_freed_later", "read_freed"
    profile = memq.profile(misuse, *names, options=options)
    assert memq.rows(profile, "SELECT function FROM errors") == [("read_freed",)]


def test_a_wider_red_zone_changes_no_row(memq, misuse):
    options = [*ERRORS, "--redzone-size=3000", "--freelist-vol=99000000"]
    profile = memq.profile(misuse, *FAULTS, options=options)
    assert memq.rows(profile, ROWS) == [(name, *row) for name, row in FAULTS.items()]


def test_loops_are_up_to_date_at_a_pause_in_hot_code(memq, misuse):
    analysis = memq.start(misuse, "read_after_in_loop", options=["--collect=loops", "--pause-at=error"])
    memq.wait_for_pause(analysis)
    assert (memq.value(analysis, "SELECT sum(bytes) FROM context_flows")
            == memq.value(analysis, "SELECT sum(read_bytes) FROM contexts"))


def test_pause_at_the_first_error(memq, misuse):
    analysis = memq.start(misuse, "behave", "read_freed", "read_after", options=["--pause-at=error"])
    memq.wait_for_pause(analysis)
    assert memq.rows(analysis, ROWS) == [("read_freed", *FAULTS["read_freed"])]
    stacks = memq.records("script", analysis, "error")
    assert [row["event"] for row in stacks if row["place"].startswith("read_freed ")] == [
        "use_after_free", "freed", "allocated"]
    memq("shell", analysis, input=".resume\n")
    assert analysis.finish().stdout == "done\n"
    assert memq.value(analysis.profile, "SELECT count(*) FROM errors") == 2


def test_summary_and_report_tell_of_errors(memq, misuse, habits):
    log = memq("run", *ERRORS, "--memq-out-file=out", "--", misuse, "read_freed").stderr
    assert "Invalid read of size 2" in log and "memory errors: 1," in log
    for text in log, memq("report", "out").stdout:
        assert re.search(r"read_freed \(misuse.cpp:\d+\):?\s+uses 2 bytes at offset 28 of a 30-byte block "
                         r"from fresh:\d+, freed in stale:\d+", text)
    assert "Memory errors" not in memq("report", habits).stdout
    assert "--collect=errors" in memq("sql", habits, "SELECT * FROM errors", status=3).stderr


def test_a_mismatch_names_both_sides(memq, misuse):
    message = memq.value(memq.profile(misuse, "delete_array", options=ERRORS), "SELECT message FROM errors")
    assert re.fullmatch(r"calls operator delete on a 54-byte block .*, made by operator new\[\]", message)


def test_bad_frees_are_survived_without_the_analysis(memq, misuse):
    names = [name for name, row in FAULTS.items() if row[0].endswith("_free") and "use" not in row[0]]
    profile = memq.profile(misuse, *names)
    assert memq.value(profile, "SELECT count(*) FROM notices WHERE kind = 'bad_free'") == 1


def test_a_libc_without_symbols(memq, misuse, tmp_path, monkeypatch):
    libc = subprocess.check_output(["gcc", "-print-file-name=libc.so.6"], text=True).strip()
    subprocess.run(["objcopy", "--strip-all", "-R", ".gnu_debuglink", "-R", ".note.gnu.build-id", libc,
                    tmp_path / "libc.so.6"], check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    names = "text_unterminated", "copy_from_short"
    profile = memq.profile(misuse, "behave", *names, options=ERRORS)
    assert memq.value(profile, f"SELECT count(*) FROM modules WHERE path = '{tmp_path}/libc.so.6'") == 1
    assert memq.rows(profile, ROWS) == [(name, *FAULTS[name]) for name in names]


@pytest.mark.parametrize("command", [
    ["sort", "-S", "1M", __file__],
    ["sqlite3", ":memory:", "SELECT group_concat(value) FROM generate_series(1, 999)"]])
def test_real_programs_are_clean(memq, command):
    profile = memq.profile(*command, options=ERRORS)
    assert memq.rows(profile, "SELECT kind, function FROM errors") == []
